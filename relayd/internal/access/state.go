// Package access knows who belongs where, and holds the one rule for who may
// see an event.
package access

import (
	"maps"
	"slices"

	"buzz/core/event"
)

// A State is the membership of a community at one point of its log. It is
// never modified: each With method returns a new one, so readers need no lock.
type State struct {
	Open     bool // any key that logs in is admitted
	Members  Roles
	Owners   map[event.PubKey]event.PubKey // of agents, by the agent's key
	Channels map[event.ChannelID]*Channel
}

// A Channel is a channel with its members.
type Channel struct {
	event.Channel
	Members Roles
}

// Roles holds the members of a community or channel. Others have the role "".
type Roles map[event.PubKey]event.Role

// List returns the members in the order of their keys.
func (r Roles) List() []event.Member {
	list := make([]event.Member, 0, len(r))
	for _, key := range slices.Sorted(maps.Keys(r)) {
		list = append(list, event.Member{PubKey: key, Role: r[key]})
	}
	return list
}

// Holders returns the members who have role, in no order.
func (r Roles) Holders(role event.Role) []event.PubKey {
	var keys []event.PubKey
	for key, held := range r {
		if held == role {
			keys = append(keys, key)
		}
	}
	return keys
}

// WithMember returns s with m in the community.
func (s State) WithMember(m event.Member) *State {
	s.Members = with(s.Members, m.PubKey, m.Role)
	return &s
}

// WithAgent returns s with the owner of agent recorded.
func (s State) WithAgent(agent, owner event.PubKey) *State {
	s.Owners = with(s.Owners, agent, owner)
	return &s
}

// WithChannel returns s with the new, empty channel c.
func (s State) WithChannel(c event.Channel) *State {
	s.Channels = with(s.Channels, c.ID, &Channel{Channel: c})
	return &s
}

// WithChannelMember returns s with m in a channel, or out of it if m has no role.
func (s State) WithChannelMember(id event.ChannelID, m event.Member) *State {
	c := *s.Channels[id]
	c.Members = with(c.Members, m.PubKey, m.Role)
	s.Channels = with(s.Channels, id, &c)
	return &s
}

// with returns a copy of m in which k is v, or is absent if v is zero.
func with[M ~map[K]V, K, V comparable](m M, k K, v V) M {
	if m = maps.Clone(m); m == nil {
		m = M{}
	}
	var zero V
	if m[k] = v; v == zero {
		delete(m, k)
	}
	return m
}
