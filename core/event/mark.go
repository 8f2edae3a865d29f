package event

import (
	"fmt"
	"unicode/utf8"

	"buzz/core/kind"
)

// A ThreadMark changes those things about a thread for which it is not nil.
// For each, the newest mark stands.
type ThreadMark struct {
	Channel  ChannelID `json:"-"`
	Root     ID        `json:"-"`
	Name     *string   `json:"name,omitempty"`
	Resolved *bool     `json:"resolved,omitempty"`
	Answer   *ID       `json:"answer,omitempty"` // the reply that settles it, or ""
}

// Event builds m.
func (m ThreadMark) Event() *Event {
	return newOrdered(kind.ThreadMark, encode(m), channelTag(m.Channel), eventTag(m.Root))
}

// ReadThreadMark reads a kind.ThreadMark event.
func ReadThreadMark(e *Event) (ThreadMark, error) {
	m := ThreadMark{Channel: e.Channel(), Root: e.Target()}
	switch err := decode(e, &m); {
	case err != nil:
		return ThreadMark{}, err
	case m.Name != nil && utf8.RuneCountInString(*m.Name) > MaxName:
		return ThreadMark{}, invalid(fmt.Sprintf("a thread's name has at most %d characters", MaxName))
	case m.Answer != nil && *m.Answer != "" && !m.Answer.Valid():
		return ThreadMark{}, invalid("a thread's answer is an event id")
	}
	return m, nil
}
