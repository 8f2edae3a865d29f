package ingest

import (
	"cmp"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/internal/access"
	"buzz/relayd/internal/refusal"
)

func checkCreate(d *draft) error {
	c, err := event.ReadCreateChannel(d.Event)
	if err != nil {
		return err
	}
	if d.State().Channels[c.ID] != nil {
		return refusal.New(refusal.Duplicate, "channel already exists")
	}
	d.Audience = access.InChannel(c.ID)
	d.effect = func() error {
		if err := d.AddChannel(c); err != nil {
			return err
		}
		d.touch(kind.ChannelInfo, c.ID)
		return d.setRole(c.ID, event.Member{PubKey: d.actor.PubKey, Role: event.RoleOwner})
	}
	return nil
}

func checkAdd(d *draft) error {
	if err := checkPost(d); err != nil {
		return err
	}
	m, err := event.ReadMemberChange(d.Event)
	if err != nil {
		return err
	}
	c := d.State().Channels[d.Event.Channel()]
	own, old := c.Members[d.actor.PubKey], c.Members[m.PubKey]
	m.Role = cmp.Or(m.Role, old, event.RoleMember)
	switch {
	case m.Role == old:
		return nil
	case m.Role.Manages() && !own.Manages():
		return refusal.Invalidf("only owners/admins may grant elevated roles")
	case old != "" && !own.Manages():
		return refusal.Invalidf("only owners/admins may change a member's role")
	case (m.Role == event.RoleOwner || old == event.RoleOwner) && own != event.RoleOwner:
		return refusal.Invalidf("only owners may grant or take the owner role")
	}
	return d.changeRole(c, m)
}

func checkRemove(d *draft) error {
	c, err := d.channel()
	if err != nil {
		return err
	}
	m, err := event.ReadMemberChange(d.Event)
	if err != nil {
		return err
	}
	own, old := c.Members[d.actor.PubKey], c.Members[m.PubKey]
	switch {
	case own == "":
		return refusal.ErrNotChannelMember
	case old == "":
		return refusal.Invalidf("that key is not a member of this channel")
	case m.PubKey == d.actor.PubKey, d.State().Owners[m.PubKey] == d.actor.PubKey:
	case !own.Manages():
		return refusal.Invalidf("only owners/admins may remove other members")
	case old == event.RoleOwner && own != event.RoleOwner:
		return refusal.Invalidf("only owners may remove an owner")
	}
	return d.changeRole(c, event.Member{PubKey: m.PubKey})
}

func checkJoin(d *draft) error {
	c, err := d.channel()
	switch {
	case err != nil:
		return err
	case c.Members[d.actor.PubKey] != "":
		return nil
	case c.Private:
		return refusal.New(refusal.Restricted, "channel is private")
	}
	return d.changeRole(c, event.Member{PubKey: d.actor.PubKey, Role: event.RoleMember})
}

func checkLeave(d *draft) error {
	c, err := d.channel()
	switch {
	case err != nil:
		return err
	case c.Members[d.actor.PubKey] == "":
		return refusal.ErrNotChannelMember
	}
	return d.changeRole(c, event.Member{PubKey: d.actor.PubKey})
}

// changeRole makes it d's effect that m has another role in c, or none.
func (d *draft) changeRole(c *access.Channel, m event.Member) error {
	if c.Members[m.PubKey] == event.RoleOwner && len(c.Members.Holders(event.RoleOwner)) == 1 {
		return refusal.Invalidf("cannot remove or demote the last owner")
	}
	d.effect = func() error { return d.setRole(c.ID, m) }
	return nil
}

// setRole changes a channel's members, with the lists and notice that follow.
func (d *draft) setRole(id event.ChannelID, m event.Member) error {
	old := d.State().Channels[id].Members[m.PubKey]
	if old.Manages() || m.Role.Manages() {
		d.touch(kind.ChannelAdmins, id)
	}
	d.touch(kind.ChannelMembers, id)
	switch to := access.Only(m.PubKey); {
	case old == "":
		d.notices = append(d.notices, d.signed(event.AddedToChannel(id, m.PubKey, d.actor.PubKey), to))
	case m.Role == "":
		d.notices = append(d.notices, d.signed(event.RemovedFromChannel(id, m.PubKey, d.actor.PubKey), to))
	}
	return d.SetChannelMember(id, m)
}
