// Package kind is the registry of event kinds.
package kind

// A Kind says what an event means and how a relay stores it.
type Kind int

// What members say in a channel.
const (
	Deletion  Kind = 5
	Reaction  Kind = 7
	Message   Kind = 9
	MessageV2 Kind = 40002
	Edit      Kind = 40003
	Diff      Kind = 40008
	ForumPost Kind = 45001
	Comment   Kind = 45003
)

// Channel management (NIP-29). The relay signs the last three.
const (
	AddMember      Kind = 9000
	RemoveMember   Kind = 9001
	CreateChannel  Kind = 9007
	JoinChannel    Kind = 9021
	LeaveChannel   Kind = 9022
	ChannelInfo    Kind = 39000
	ChannelAdmins  Kind = 39001
	ChannelMembers Kind = 39002
)

// The community. The relay signs all but Profile.
const (
	Profile            Kind = 0
	Roster             Kind = 13534
	AddedToChannel     Kind = 44100
	RemovedFromChannel Kind = 44101
)

// Logins, which are never stored.
const (
	SocketAuth Kind = 22242
	HTTPAuth   Kind = 27235
)

// Agent turns. These are our additions; see docs/protocol.md.
const (
	TurnProgress       Kind = 27700
	TurnStatus         Kind = 47700
	PermissionRequest  Kind = 47701
	PermissionDecision Kind = 47702
	TurnCancel         Kind = 47703
)

// Messages returns the kinds that are shown as a message in a channel.
func Messages() []Kind { return []Kind{Message, MessageV2, Diff, ForumPost, Comment} }

// Replaceable reports whether only an author's newest event of k is kept.
func (k Kind) Replaceable() bool { return k == 0 || k == 3 || 10000 <= k && k < 20000 }

// Ephemeral reports whether events of k are passed on and never stored.
func (k Kind) Ephemeral() bool { return 20000 <= k && k < 30000 }

// Addressable reports whether only an author's newest event of k is kept for
// each d tag.
func (k Kind) Addressable() bool { return 30000 <= k && k < 40000 }
