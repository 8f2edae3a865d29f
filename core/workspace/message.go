package workspace

import (
	"time"

	"buzz/core/event"
)

// A Place is where messages are shown and written: a channel's timeline, or
// the thread under Root.
type Place struct {
	Channel event.ChannelID
	Root    event.ID
}

// A Message is a message with all that is shown beside it.
type Message struct {
	ID       event.ID
	Channel  event.ChannelID
	Root     event.ID // of its thread; "" if it is no reply
	Author   Person
	Time     time.Time
	Text     string // Markdown, as last edited
	Edited   bool
	Mentions []Person

	Pending bool   // the relay has not accepted it
	Refusal string // why a pending message was refused, for a person; see Retry and Discard

	Reactions []Reaction
	Replies   int
	Repliers  []Person // in the order in which they first replied
	LastReply time.Time

	Turns   []Turn         // of the agents that it addresses
	Receipt *event.Receipt // if it is the answer of a turn
}

// A Reaction is one emoji under a message.
type Reaction struct {
	Emoji  string
	People []Person
	Mine   bool
}

// A Position is a point among the messages of a place. Its zero value is the end.
type Position struct {
	Time time.Time
	ID   event.ID
}

// Position returns the point just before m.
func (m Message) Position() Position { return Position{m.Time, m.ID} }

// A Range asks for the messages around a position.
type Range struct {
	Place
	At     Position
	Before int // how many before At
	After  int // how many from At on
}

// A Page is a run of messages, oldest first. One at the start of a thread
// begins with its root, and one at the end has the pending messages last.
type Page struct {
	Messages []Message
	AtStart  bool // the cache has nothing earlier
	AtEnd    bool // the cache has nothing later
	Complete bool // the channel's whole history is in the cache
}
