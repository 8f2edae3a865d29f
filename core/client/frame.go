package client

import (
	"encoding/json"
	"errors"
	"fmt"

	"buzz/core/event"
)

// A frame is one message from a relay, with the fields that its label has.
type frame struct {
	label   string
	subject string // the subscription, the event id of an OK, or the challenge
	event   *event.Event
	seq     int64 // of an EVENT or EOSE in a resumed subscription
	ok      bool
	text    string
}

func parseFrame(data []byte) (frame, error) {
	var (
		items []json.RawMessage
		f     frame
	)
	if err := json.Unmarshal(data, &items); err != nil {
		return f, fmt.Errorf("malformed frame: %w", err)
	}
	err := item(items, 0, &f.label)
	switch f.label {
	case "EVENT":
		err = errors.Join(item(items, 1, &f.subject), item(items, 2, &f.event), item(items, 3, &f.seq))
	case "EOSE":
		err = errors.Join(item(items, 1, &f.subject), item(items, 2, &f.seq))
	case "OK":
		err = errors.Join(item(items, 1, &f.subject), item(items, 2, &f.ok), item(items, 3, &f.text))
	case "CLOSED", "AUTH":
		err = errors.Join(item(items, 1, &f.subject), item(items, 2, &f.text))
	}
	if err != nil {
		return f, fmt.Errorf("malformed %s frame: %w", f.label, err)
	}
	return f, nil
}

// item reads items[i], if there is one, into v.
func item[T any](items []json.RawMessage, i int, v *T) error {
	if i >= len(items) {
		return nil
	}
	return json.Unmarshal(items[i], v)
}
