package event

import (
	"math"

	"buzz/core/kind"
)

// A Checkpoint is a relay's word that its audit chain had an entry.
type Checkpoint struct {
	Entry int64
	Hash  string // in hex
}

// Event builds c.
func (c Checkpoint) Event() *Event {
	return New(kind.Checkpoint, "", Tag{"entry", digits(c.Entry)}, Tag{"hash", c.Hash})
}

// ReadCheckpoint reads a kind.Checkpoint event.
func ReadCheckpoint(e *Event) (Checkpoint, error) {
	n, err := e.Tags.whole("entry", math.MaxInt64)
	return Checkpoint{Entry: n, Hash: e.Tags.Value("hash")}, err
}
