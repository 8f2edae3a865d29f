package event_test

import (
	"testing"

	"buzz/core/event"
)

func TestTheSameWordsSaidAtOnceAreDistinctAndInOrder(t *testing.T) {
	notes := make([]*event.Event, 10_000)
	for i := range notes {
		notes[i] = event.Note("same", "")
	}
	for i, e := range notes[1:] {
		if !e.Time().After(notes[i].Time()) {
			t.Fatalf("note %d is dated %v, and the one before %v", i+1, e.Time(), notes[i].Time())
		}
	}
}
