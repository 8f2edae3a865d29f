package event

import (
	"cmp"
	"fmt"
	"strings"

	"buzz/core/fault"
	"buzz/core/kind"
)

// The limits that a client keeps to when it writes a message.
const (
	MaxMessageBytes = 64 << 10
	MaxMentions     = 50
)

// A Thread places a message in a conversation. Its zero value is the top
// level. In a direct reply to the root, Parent equals Root.
type Thread struct {
	Root   ID
	Parent ID
}

// A Message is what a member writes in a channel.
type Message struct {
	Kind      kind.Kind // zero means kind.Message
	Channel   ChannelID
	Text      string
	Thread    Thread
	Mentions  []PubKey
	Broadcast bool     // a reply that is also shown in the channel
	Files     []File   // each gets its line in the text, unless that has its URL
	Topics    []string // the tags of a forum post
}

// Event builds m, or says why it cannot be sent.
func (m Message) Event() (*Event, error) {
	m.Text = showFiles(m.Text, m.Files)
	switch {
	case strings.TrimSpace(m.Text) == "":
		return nil, fault.New(fault.ErrInvalid, "The message is empty.", "Write something first.")
	case len(m.Text) > MaxMessageBytes:
		what := fmt.Sprintf("The message is %d bytes long, and the limit is %d.", len(m.Text), MaxMessageBytes)
		return nil, fault.New(fault.ErrInvalid, what, "Send it in parts.")
	case len(m.Mentions) > MaxMentions:
		what := fmt.Sprintf("The message mentions %d members, and the limit is %d.", len(m.Mentions), MaxMentions)
		return nil, fault.New(fault.ErrInvalid, what, "Mention fewer.")
	}
	tags := append(Tags{channelTag(m.Channel)}, m.Thread.tags()...)
	for _, p := range m.Mentions {
		tags = append(tags, personTag(p))
	}
	for _, f := range m.Files {
		tags = append(tags, f.tag())
	}
	for _, topic := range m.Topics {
		tags = tags.with("t", topic)
	}
	if m.Broadcast {
		tags = append(tags, Tag{"broadcast", "1"})
	}
	// JSON cannot carry invalid UTF-8, so it would change after signing.
	return newOrdered(cmp.Or(m.Kind, kind.Message), strings.ToValidUTF8(m.Text, "\uFFFD"), tags...), nil
}

// ReadMessage reads an event of one of kind.Messages.
func ReadMessage(e *Event) Message {
	files, _ := e.Files() // a relay refuses malformed ones
	return Message{
		Kind: e.Kind, Channel: e.Channel(), Text: e.Content, Thread: e.Thread(),
		Mentions: e.People(), Broadcast: e.Tags.Value("broadcast") == "1", Files: files, Topics: values[string](e.Tags, "t"),
	}
}

// Thread returns e's place in its conversation (NIP-10). Without a reply
// marker an event is no reply.
func (e *Event) Thread() Thread {
	var th Thread
	for t := range e.Tags.Named("e") {
		switch t.At(3) {
		case "root":
			th.Root = ID(t.At(1))
		case "reply":
			th.Parent = ID(t.At(1))
		}
	}
	if th.Parent == "" {
		return Thread{}
	}
	return Thread{Root: cmp.Or(th.Root, th.Parent), Parent: th.Parent}
}

// ReplyTo returns the place of a reply to parent.
func ReplyTo(parent *Event) Thread {
	return Thread{Root: cmp.Or(parent.Thread().Root, parent.ID), Parent: parent.ID}
}

// InThread returns the place of a direct reply to root, or the top level if
// root is "".
func InThread(root ID) Thread { return Thread{Root: root, Parent: root} }

func (th Thread) tags() Tags {
	reply := Tag{"e", string(th.Parent), "", "reply"}
	switch th.Parent {
	case "":
		return nil
	case th.Root:
		return Tags{reply}
	default:
		return Tags{{"e", string(th.Root), "", "root"}, reply}
	}
}

// React builds a reaction to target. The channel is "" for an event that is in none.
func React(channel ChannelID, target ID, emoji string) *Event {
	return newOrdered(kind.Reaction, emoji, append(Tags{}.with("h", string(channel)), eventTag(target))...)
}

// Emoji returns what a reaction shows.
func (e *Event) Emoji() string { return cmp.Or(e.Content, "+") }

// CastVote builds a vote on a forum post or comment. It replaces the signer's last.
func CastVote(channel ChannelID, target ID, up bool) *Event {
	return newOrdered(kind.Vote, votes.word(up), channelTag(channel), eventTag(target))
}

// ReadVote reads a kind.Vote event.
func ReadVote(e *Event) (up bool, err error) { return votes.read("a vote", e.Content) }

// Typing builds the sign that the signer is writing in a channel or thread.
func Typing(channel ChannelID, thread Thread) *Event {
	return New(kind.Typing, "", append(Tags{channelTag(channel)}, thread.tags()...)...)
}
