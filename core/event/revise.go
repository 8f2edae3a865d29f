package event

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nbd-wtf/go-nostr"
	"github.com/nbd-wtf/go-nostr/nip19"

	"buzz/core/kind"
)

// Edit builds the request that m take the place of the message target. Its
// place in a thread stays as it was.
func (m Message) Edit(target ID) (*Event, error) {
	m.Kind, m.Thread, m.Broadcast = kind.Edit, Thread{}, false
	e, err := m.Event()
	if err != nil {
		return nil, err
	}
	e.Tags = append(e.Tags, eventTag(target))
	return e, nil
}

// Delete builds the withdrawal of an event of the signer's, or of the signer's
// agent. The channel is "" for an event that is in none.
func Delete(channel ChannelID, target ID) *Event {
	return New(kind.Deletion, "", append(Tags{}.with("h", string(channel)), eventTag(target))...)
}

// An Address names whichever version of a replaceable or addressable event is
// the newest.
type Address struct {
	Kind       kind.Kind
	Author     PubKey
	Identifier string
}

func (a Address) String() string { return fmt.Sprintf("%d:%s:%s", a.Kind, a.Author, a.Identifier) }

// Naddr returns a in the form that people pass on (NIP-19).
func (a Address) Naddr() string {
	naddr, _ := nip19.EncodeEntity(string(a.Author), int(a.Kind), a.Identifier, nil) // fails only on bad hex
	return naddr
}

// Filter returns the filter for the event at a.
func (a Address) Filter() Filter {
	f := Filter{Kinds: []kind.Kind{a.Kind}, Authors: []PubKey{a.Author}}
	if a.Kind.Addressable() {
		f.Identifiers = []string{a.Identifier}
	}
	return f
}

// ParseAddress reads the form that String or Naddr writes.
func ParseAddress(s string) (Address, error) {
	if naddr := strings.TrimPrefix(strings.TrimSpace(s), "nostr:"); strings.HasPrefix(naddr, "naddr1") {
		s = decodeNaddr(naddr)
	}
	number, rest, _ := strings.Cut(s, ":")
	author, identifier, _ := strings.Cut(rest, ":")
	n, err := strconv.ParseUint(number, 10, 16)
	a := Address{Kind: kind.Kind(n), Author: PubKey(author), Identifier: identifier}
	if err != nil || !a.Author.Valid() || !a.Kind.Addressable() && !a.Kind.Replaceable() {
		return Address{}, invalid("an address is kind:pubkey:identifier, of a kind that is replaced")
	}
	return a, nil
}

// decodeNaddr returns the form of String, or "".
func decodeNaddr(naddr string) (s string) {
	defer func() { _ = recover() }() // the library reads past the end of a short one
	_, value, _ := nip19.Decode(naddr)
	if p, ok := value.(nostr.EntityPointer); ok {
		s = Address{kind.Kind(p.Kind), PubKey(p.PublicKey), p.Identifier}.String()
	}
	return s
}

// Delete builds the withdrawal of the event at a. It must not be dated before
// that event.
func (a Address) Delete() *Event {
	return newOrdered(kind.Deletion, "", Tag{"a", a.String()}, Tag{"k", strconv.Itoa(int(a.Kind))})
}

// ReadDeletion reads a kind.Deletion event, which names an id or an address.
func ReadDeletion(e *Event) (ID, Address, error) {
	switch {
	case e.Tags.count("e")+e.Tags.count("a") != 1:
		return "", Address{}, invalid("a deletion must have exactly one e or a tag")
	case e.Tags.Has("e"):
		id, err := e.OneTarget()
		return id, Address{}, err
	}
	a, err := ParseAddress(e.Tags.Value("a"))
	return "", a, err
}

// A Removal deletes an event in a channel, as its author or as a moderator, and
// leaves a system message in its place.
type Removal struct {
	Channel    ChannelID
	Target     ID
	ActionID   string // ties it to an entry of the moderation audit
	ReasonCode string
	Reason     string // shown to the channel
}

// Event builds r.
func (r Removal) Event() *Event {
	tags := Tags{channelTag(r.Channel), eventTag(r.Target)}
	return New(kind.Removal, "", tags.with("action_id", r.ActionID).with("reason_code", r.ReasonCode).with("public_reason", r.Reason)...)
}

// ReadRemoval reads a kind.Removal event.
func ReadRemoval(e *Event) (Removal, error) {
	target, err := e.OneTarget()
	return Removal{
		Channel: e.Channel(), Target: target,
		ActionID: e.Tags.Value("action_id"), ReasonCode: e.Tags.Value("reason_code"), Reason: e.Tags.Value("public_reason"),
	}, err
}

// Pin builds the request to pin a message.
func Pin(channel ChannelID, target ID) *Event {
	return newOrdered(kind.Pin, "", channelTag(channel), eventTag(target))
}

// Unpin builds the request to unpin a message.
func Unpin(channel ChannelID, target ID) *Event {
	return newOrdered(kind.Unpin, "", channelTag(channel), eventTag(target))
}

// Pins builds the relay's list of a channel's pinned messages, newest pin first.
func Pins(channel ChannelID, pinned []ID) *Event {
	tags := Tags{{"d", string(channel)}, channelTag(channel)}
	for _, id := range pinned {
		tags = append(tags, eventTag(id))
	}
	return New(kind.Pins, "", tags...)
}

// ReadPins reads a kind.Pins list.
func ReadPins(e *Event) []ID { return values[ID](e.Tags, "e") }

// values returns the first value of each tag called name.
func values[T ~string](ts Tags, name string) (all []T) {
	for t := range ts.Named(name) {
		all = append(all, T(t.At(1)))
	}
	return all
}
