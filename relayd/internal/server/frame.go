package server

import (
	"encoding/json"
	"strconv"
)

// A frame is one message to a client. An event's body is shared by all who get
// it, and joined to the rest only as it is written.
type frame struct {
	head []byte // all but the closing bracket, and for an event its body and number
	body []byte
	seq  int64 // 0 for none
}

// newFrame returns the frame of the given items, which are strings, numbers,
// booleans or structs of those.
func newFrame(items ...any) frame {
	b, _ := json.Marshal(items) // such items always marshal
	return frame{head: b[:len(b)-1]}
}

// cost is about the memory that f holds while it is queued.
func (f frame) cost() int { return len(f.head) + len(f.body) + 64 }

func (f frame) appendTo(b []byte) []byte {
	b = append(b, f.head...)
	if f.body != nil {
		b = append(append(b, ','), f.body...)
	}
	if f.seq != 0 {
		b = strconv.AppendInt(append(b, ','), f.seq, 10)
	}
	return append(b, ']')
}
