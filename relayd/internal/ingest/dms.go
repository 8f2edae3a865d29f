package ingest

import (
	"fmt"
	"slices"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/internal/access"
	"buzz/relayd/internal/refusal"
)

// ownDM returns the DM that d names. Whether another's exists is not told.
func (d *draft) ownDM() (*access.Channel, error) {
	c := d.State().Channel(d.Event.Channel())
	if c == nil || c.Type != event.DM || c.Members[d.actor.PubKey] == "" {
		return nil, refusal.New(refusal.Forbidden, "not a member of this DM")
	}
	return c, nil
}

// checkOpenDM finds or makes a DM. The request is served to nobody, as it shows who talks to whom.
func checkOpenDM(d *draft) error {
	people, err := event.ReadDMRequest(d.Event)
	if err != nil {
		return err
	}
	if d.Event.Kind == kind.ExtendDM {
		c, err := d.ownDM()
		if err != nil {
			return err
		}
		people = append(people, c.Members.Keys()...)
	}
	people = slices.Compact(slices.Sorted(slices.Values(append(people, d.actor.PubKey))))
	if len(people) < 2 || len(people) > event.MaxDMPeople {
		return refusal.Invalidf("a DM has 2 to %d participants", event.MaxDMPeople)
	}
	answer := event.DMAnswer{Channel: d.DM(people)}
	if answer.Channel == "" {
		answer = event.DMAnswer{Channel: event.NewChannelID(), Created: true}
	}
	d.Audience, d.answer = access.Nobody, answer.String()
	d.after = func() {
		if answer.Created {
			d.createDM(answer.Channel, people, d.actor.PubKey)
		}
		d.hide(d.actor.PubKey, answer.Channel, false)
	}
	return nil
}

func (g *group) createDM(id event.ChannelID, people []event.PubKey, actor event.PubKey) {
	name := "DM"
	if len(people) > 2 {
		name = fmt.Sprintf("Group DM (%d)", len(people))
	}
	g.SetChannel(access.Channel{Channel: event.Channel{ID: id, Name: name, Type: event.DM, Private: true}})
	g.AddDM(people, id)
	touch(g, kind.ChannelInfo, id)
	for _, key := range people {
		g.setRole(id, event.Member{PubKey: key, Role: event.RoleMember}, actor)
	}
	g.say(event.System{Channel: id, Type: event.DMCreated, Actor: actor, Participants: people})
}

func checkHideDM(d *draft) error {
	c, err := d.ownDM()
	d.Audience, d.answer = access.Only(d.actor.PubKey), "{}"
	d.after = func() { d.hide(d.actor.PubKey, c.ID, true) }
	return err
}

func (g *group) hide(key event.PubKey, dm event.ChannelID, hidden bool) {
	if g.HideDM(key, dm, hidden) {
		touch(g, kind.HiddenDMs, key)
	}
}

// resurface puts a DM with a new message back on the lists of those who had hidden it.
func (g *group) resurface(id event.ChannelID) {
	if c := g.State().Channel(id); c.Type == event.DM {
		for key := range c.Members {
			g.hide(key, id, false)
		}
	}
}

func checkWrap(d *draft) error {
	recipient, err := d.Event.Person()
	d.Audience = access.Only(recipient)
	return err
}

// tell sends key a direct message from the relay.
func (g *group) tell(key event.PubKey, text string) {
	relay := g.key.PubKey()
	people := slices.Sorted(slices.Values([]event.PubKey{relay, key}))
	id := g.DM(people)
	if id == "" {
		id = event.NewChannelID()
		g.createDM(id, people, relay)
		touch(g, kind.Profile, "")
	}
	if e, err := (event.Message{Channel: id, Text: text}).Event(); err == nil { // its reason is short enough
		g.notify(e, access.InChannel(id))
		g.resurface(id)
	}
}
