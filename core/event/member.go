package event

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"buzz/core/kind"
)

// A Role is a member's standing in a channel or in the community. Only the
// first three apply to the community.
type Role string

// The roles.
const (
	RoleOwner  Role = "owner"
	RoleAdmin  Role = "admin"
	RoleMember Role = "member"
	RoleGuest  Role = "guest"
	RoleBot    Role = "bot"
)

// Valid reports whether r is one of the five roles.
func (r Role) Valid() bool {
	return slices.Contains([]Role{RoleOwner, RoleAdmin, RoleMember, RoleGuest, RoleBot}, r)
}

// Manages reports whether r is owner or admin.
func (r Role) Manages() bool { return r == RoleOwner || r == RoleAdmin }

// A Member is a key with its role.
type Member struct {
	PubKey PubKey
	Role   Role
}

// AddMember builds the request that adds m to a channel. An empty role keeps
// the role of someone who is already there.
func AddMember(channel ChannelID, m Member) *Event {
	tags := Tags{channelTag(channel), personTag(m.PubKey)}
	if m.Role != "" {
		tags = append(tags, Tag{"role", string(m.Role)})
	}
	return newOrdered(kind.AddMember, "", tags...)
}

// RemoveMember builds the request that removes p from a channel.
func RemoveMember(channel ChannelID, p PubKey) *Event {
	return newOrdered(kind.RemoveMember, "", channelTag(channel), personTag(p))
}

// maxMemberChanges is the most people that one request may add.
const maxMemberChanges = 100

// ReadMemberChange reads a request that gives one key a role, or removes it,
// in a channel or in the community.
func ReadMemberChange(e *Event) (Member, error) {
	members, err := ReadMemberChanges(e)
	switch {
	case err != nil:
		return Member{}, err
	case len(members) != 1:
		return Member{}, invalid("missing or malformed p tag")
	}
	return members[0], nil
}

// ReadMemberChanges reads the distinct keys that a kind.AddMember or
// kind.CreateChannel request adds. A role beside a key overrides the role tag.
func ReadMemberChanges(e *Event) ([]Member, error) {
	if e.Tags.count("p") > maxMemberChanges {
		return nil, invalid(fmt.Sprintf("a request adds at most %d people", maxMemberChanges))
	}
	var members []Member
	for t := range e.Tags.Named("p") {
		m := Member{PubKey: PubKey(t.At(1)), Role: Role(e.Tags.Value("role"))}
		if !strings.Contains(t.At(2), "://") { // there, some clients put a relay's address
			m.Role = cmp.Or(Role(t.At(2)), m.Role)
		}
		switch {
		case !m.PubKey.Valid():
			return nil, invalid("missing or malformed p tag")
		case m.Role != "" && !m.Role.Valid():
			return nil, invalid("role must be owner, admin, member, guest or bot")
		case !slices.ContainsFunc(members, func(other Member) bool { return other.PubKey == m.PubKey }):
			members = append(members, m)
		}
	}
	return members, nil
}

// Join builds the request to join an open channel.
func Join(channel ChannelID) *Event { return newOrdered(kind.JoinChannel, "", channelTag(channel)) }

// Leave builds the request to leave a channel.
func Leave(channel ChannelID) *Event { return newOrdered(kind.LeaveChannel, "", channelTag(channel)) }

// ChannelAdmins builds the relay's list of those members who manage a channel.
func ChannelAdmins(channel ChannelID, members []Member) *Event {
	e := New(kind.ChannelAdmins, "", Tag{"d", string(channel)})
	for _, m := range members {
		if m.Role.Manages() {
			e.Tags = append(e.Tags, Tag{"p", string(m.PubKey), string(m.Role)})
		}
	}
	return e
}

// ChannelMembers builds the relay's list of a channel's members.
func ChannelMembers(channel ChannelID, members []Member) *Event {
	e := New(kind.ChannelMembers, "", Tag{"d", string(channel)})
	for _, m := range members {
		e.Tags = append(e.Tags, Tag{"p", string(m.PubKey), "", string(m.Role)})
	}
	return e
}

// Roster builds the relay's list of the community's members.
func Roster(members []Member) *Event {
	e := New(kind.Roster, "", Tag{"-"})
	for _, m := range members {
		e.Tags = append(e.Tags, Tag{"member", string(m.PubKey), string(m.Role)})
	}
	return e
}

// ReadMembers reads a kind.ChannelMembers, kind.ChannelAdmins or kind.Roster list.
func ReadMembers(e *Event) []Member {
	name, roleAt := "p", 2
	switch e.Kind {
	case kind.Roster:
		name = "member"
	case kind.ChannelMembers:
		roleAt = 3
	}
	var members []Member
	for t := range e.Tags.Named(name) {
		members = append(members, Member{PubKey: PubKey(t.At(1)), Role: cmp.Or(Role(t.At(roleAt)), RoleMember)})
	}
	return members
}

type membershipNotice struct {
	Type    string    `json:"type"`
	Channel ChannelID `json:"channel_id"`
	Actor   PubKey    `json:"actor"`
}

// AddedToChannel builds the relay's notice to p that actor added them.
func AddedToChannel(channel ChannelID, p, actor PubKey) *Event {
	content := encode(membershipNotice{"member_added", channel, actor})
	return newOrdered(kind.AddedToChannel, content, personTag(p), channelTag(channel))
}

// RemovedFromChannel builds the relay's notice to p that actor removed them.
func RemovedFromChannel(channel ChannelID, p, actor PubKey) *Event {
	content := encode(membershipNotice{"member_removed", channel, actor})
	return newOrdered(kind.RemovedFromChannel, content, personTag(p), channelTag(channel))
}
