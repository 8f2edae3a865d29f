package runtime

import (
	"errors"
	"fmt"
	"io"
)

// input remembers how the client's stream ended, which the SDK does not tell.
type input struct {
	from io.Reader
	err  error
}

func (in *input) Read(p []byte) (n int, err error) {
	n, in.err = in.from.Read(p)
	return n, in.err
}

// failure returns why the SDK stopped reading, or nil if the stream just ended.
func (in *input) failure() error {
	switch {
	case in.err == nil:
		return errors.New("the client sent a message over 10 MiB, or notifications faster than they could be handled")
	case errors.Is(in.err, io.EOF):
		return nil
	}
	return fmt.Errorf("read from the client: %w", in.err)
}
