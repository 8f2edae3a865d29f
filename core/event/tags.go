package event

import (
	"iter"
	"slices"

	"buzz/core/kind"
)

// A Tag is a name followed by its values.
type Tag []string

// Tags are the tags of one event.
type Tags []Tag

// At returns the item at i, or "" if t is shorter.
func (t Tag) At(i int) string {
	if i < len(t) {
		return t[i]
	}
	return ""
}

// Named yields the tags called name.
func (ts Tags) Named(name string) iter.Seq[Tag] {
	return func(yield func(Tag) bool) {
		for _, t := range ts {
			if t.At(0) == name && !yield(t) {
				return
			}
		}
	}
}

// Has reports whether a tag is called name.
func (ts Tags) Has(name string) bool {
	return slices.ContainsFunc(ts, func(t Tag) bool { return t.At(0) == name })
}

// Value returns the first value of the first tag called name, or "".
func (ts Tags) Value(name string) string {
	for t := range ts.Named(name) {
		return t.At(1)
	}
	return ""
}

// without returns a copy of ts that has no tag called name.
func (ts Tags) without(name string) Tags {
	return slices.DeleteFunc(append(Tags{}, ts...), func(t Tag) bool { return t.At(0) == name })
}

func channelTag(c ChannelID) Tag { return Tag{"h", string(c)} }
func personTag(p PubKey) Tag     { return Tag{"p", string(p)} }
func eventTag(id ID) Tag         { return Tag{"e", string(id)} }

// Channel returns the channel that e names, or "". A reaction or deletion may
// name none and still belong to its target's channel.
func (e *Event) Channel() ChannelID {
	switch e.Kind {
	case kind.ChannelInfo, kind.ChannelAdmins, kind.ChannelMembers:
		return ChannelID(e.Identifier())
	default:
		return ChannelID(e.Tags.Value("h"))
	}
}

// Identifier returns what tells apart an author's addressable events of one kind.
func (e *Event) Identifier() string { return e.Tags.Value("d") }

// People returns the distinct keys that e mentions or is addressed to.
func (e *Event) People() []PubKey {
	var keys []PubKey
	seen := map[PubKey]bool{}
	for t := range e.Tags.Named("p") {
		if p := PubKey(t.At(1)); p.Valid() && !seen[p] {
			seen[p] = true
			keys = append(keys, p)
		}
	}
	return keys
}

// Target returns the event that a reaction, edit, deletion or turn event is
// about, or "".
func (e *Event) Target() ID {
	var id ID
	for t := range e.Tags.Named("e") {
		id = ID(t.At(1))
	}
	return id
}

// Retarget returns an unsigned copy of e that refers to the event to wherever
// e refers to from.
func (e *Event) Retarget(from, to ID) *Event {
	tags := slices.Clone(e.Tags)
	for i, t := range tags {
		if t.At(0) == "e" && t.At(1) == string(from) {
			tags[i] = slices.Concat(eventTag(to), t[2:])
		}
	}
	return &Event{CreatedAt: e.CreatedAt, Kind: e.Kind, Tags: tags, Content: e.Content}
}
