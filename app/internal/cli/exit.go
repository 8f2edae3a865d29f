package cli

import (
	"fmt"
	"io"
)

// report writes err and returns its exit code.
func report(w io.Writer, err error) int {
	fmt.Fprintln(w, "error:", err)
	return 1
}
