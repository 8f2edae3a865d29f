package ingest

import (
	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/internal/access"
	"buzz/relayd/internal/refusal"
	"buzz/relayd/internal/store"
)

// A draft is an event on its way in.
type draft struct {
	*group
	store.Record
	actor access.Actor
	// effect makes the event's other changes, once nothing can refuse it.
	effect func() error
}

// A rule is what the relay does with one kind.
type rule struct {
	// check refuses the draft, or fills in its place and effect. It writes nothing.
	check func(*draft) error
	// text returns what search finds the event by. If nil, it is never found.
	text func(*event.Event) string
	// deletable lets the author withdraw the event. What records a decision stays.
	deletable bool
}

var (
	errUnknownKind = refusal.New(refusal.Restricted, "unknown event kind")
	errRelayOnly   = refusal.New(refusal.Restricted, "relay-only kind")
)

// ruleFor is the table of kinds.
func ruleFor(k kind.Kind) (rule, error) {
	switch k {
	case kind.Profile:
		return rule{check: checkProfile, text: profileText, deletable: true}, nil
	case kind.Message, kind.MessageV2, kind.ForumPost, kind.Comment:
		return rule{check: checkMessage, text: func(e *event.Event) string { return e.Content }, deletable: true}, nil
	case kind.Reaction:
		return rule{check: checkReaction, deletable: true}, nil
	case kind.Deletion:
		return rule{check: checkDeletion}, nil
	case kind.TurnStatus, kind.TurnProgress, kind.TurnCancel, kind.PermissionRequest, kind.PermissionDecision:
		return rule{check: checkPost}, nil
	case kind.CreateChannel:
		return rule{check: checkCreate}, nil
	case kind.AddMember:
		return rule{check: checkAdd}, nil
	case kind.RemoveMember:
		return rule{check: checkRemove}, nil
	case kind.JoinChannel:
		return rule{check: checkJoin}, nil
	case kind.LeaveChannel:
		return rule{check: checkLeave}, nil
	case kind.ChannelInfo, kind.ChannelAdmins, kind.ChannelMembers, kind.Roster, kind.AddedToChannel, kind.RemovedFromChannel:
		return rule{}, errRelayOnly
	case kind.SocketAuth, kind.HTTPAuth:
		return rule{}, refusal.Invalidf("a login cannot be published")
	case kind.LeaveCommunity: // passing it on would look like success
		return rule{}, errUnknownKind
	}
	if k.Ephemeral() {
		return rule{check: checkEphemeral}, nil
	}
	return rule{}, errUnknownKind
}

// channel places d in the channel that it names, and returns that.
func (d *draft) channel() (*access.Channel, error) {
	id := d.Event.Channel()
	c := d.State().Channels[id]
	switch {
	case id == "":
		return nil, refusal.Invalidf("channel-scoped events must include an h tag")
	case c == nil:
		return nil, refusal.Invalidf("channel not found")
	}
	d.Audience = access.InChannel(id)
	return c, nil
}

// mayWrite checks that the author may add to the audience in which d is placed.
func (d *draft) mayWrite() error {
	if !d.State().CanSee(d.actor, d.Audience) {
		return refusal.ErrNotChannelMember
	}
	if c := d.State().Channels[d.Audience.Channel()]; c != nil && c.Members[d.actor.PubKey] == event.RoleGuest {
		return refusal.New(refusal.Restricted, "guests can only read")
	}
	return nil
}

// checkPost admits a plain event to a channel.
func checkPost(d *draft) error {
	if _, err := d.channel(); err != nil {
		return err
	}
	return d.mayWrite()
}

func checkEphemeral(d *draft) error {
	switch {
	case access.Addressed(d.Event.Kind):
		people := d.Event.People()
		if len(people) != 1 {
			return refusal.Invalidf("kind %d needs exactly one p tag", d.Event.Kind)
		}
		d.Audience = access.Only(people[0])
	case d.Event.Tags.Has("h"):
		return checkPost(d)
	}
	return nil
}
