package event

import (
	"time"

	"buzz/core/kind"
)

// NoCanvas is the revision of a channel that has no canvas yet.
const NoCanvas ID = "none"

const revisionTag = "expected-revision"

// A Canvas is one revision of a channel's document. The newest is the
// document, and the others are its history.
type Canvas struct {
	Channel ChannelID
	Text    string
	// Expected makes the relay refuse the save unless this is still the newest
	// revision: an id, or NoCanvas. If it is "", the save always goes through.
	Expected ID
}

// Event builds c, dated so that it follows head. That is the newest revision
// known, or nil.
func (c Canvas) Event(head *Event) *Event {
	return New(kind.Canvas, c.Text, Tags{channelTag(c.Channel)}.with(revisionTag, string(c.Expected))...).Succeeding(head)
}

// ReadCanvas reads a kind.Canvas event.
func ReadCanvas(e *Event) (Canvas, error) {
	c := Canvas{Channel: e.Channel(), Text: e.Content, Expected: ID(e.Tags.Value(revisionTag))}
	if n := e.Tags.count(revisionTag); n > 1 || n == 1 && c.Expected != NoCanvas && !c.Expected.Valid() {
		return Canvas{}, invalid("bad expected canvas revision")
	}
	return c, nil
}

// Succeeding returns an unsigned copy of e that supersedes old, which may be
// nil. It is dated now, or in the second after old if that is later.
func (e *Event) Succeeding(old *Event) *Event {
	at := tick()
	if old != nil && at.Unix() <= old.CreatedAt {
		at = time.Unix(old.CreatedAt+1, int64(at.Nanosecond()))
	}
	return e.At(at)
}
