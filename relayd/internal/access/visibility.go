package access

import (
	"slices"

	"buzz/core/event"
)

// An Actor is a key that has logged in.
type Actor struct {
	PubKey      event.PubKey
	Attestation *event.Attestation // verified; nil for a person
}

// Admits reports whether a may use the relay. An agent may while the first
// owner who vouched for it is a member.
func (s *State) Admits(a Actor) bool {
	if s.Open || s.Members[a.PubKey] != "" {
		return true
	}
	return s.IsAgent(a) && s.Members[a.Attestation.Owner] != ""
}

// IsAgent reports whether a has shown the attestation of its recorded owner.
func (s *State) IsAgent(a Actor) bool {
	return a.Attestation != nil && s.Owners[a.PubKey] == a.Attestation.Owner
}

// An Audience says who may see an event: the community, the readers of one
// channel, or one key. An event gets its audience on the way in and keeps it.
type Audience string

// Community is the audience of everyone who is admitted.
const Community Audience = ""

// InChannel returns the audience of a channel.
func InChannel(c event.ChannelID) Audience { return Audience(c) }

// Only returns the audience of one key.
func Only(p event.PubKey) Audience { return Audience(p) }

// Channel returns the channel whose audience a is, or "".
func (a Audience) Channel() event.ChannelID {
	if event.PubKey(a).Valid() {
		return ""
	}
	return event.ChannelID(a)
}

// CanSee is the visibility rule. History, counts, search, resumption and live
// delivery all ask it, and nothing else.
func (s *State) CanSee(viewer Actor, a Audience) bool {
	if !s.Admits(viewer) {
		return false
	}
	if c := s.Channels[event.ChannelID(a)]; c != nil {
		return !c.Private || c.Members[viewer.PubKey] != ""
	}
	return a == Community || a == Only(viewer.PubKey)
}

// Audiences returns those that viewer can see, of the given channels or, if
// channels is nil, of all.
func (s *State) Audiences(viewer Actor, channels []event.ChannelID) []Audience {
	var all []Audience
	if channels == nil {
		all = append(all, Community, Only(viewer.PubKey))
		for id := range s.Channels {
			all = append(all, InChannel(id))
		}
	}
	for _, id := range channels {
		if s.Channels[id] != nil {
			all = append(all, InChannel(id))
		}
	}
	return slices.DeleteFunc(all, func(a Audience) bool { return !s.CanSee(viewer, a) })
}
