package ingest

import (
	"database/sql"
	"slices"

	"buzz/core/event"
	"buzz/core/identity"
	"buzz/core/kind"
	"buzz/relayd/internal/access"
	"buzz/relayd/internal/audit"
	"buzz/relayd/internal/hub"
	"buzz/relayd/internal/store"
)

// maxLead is how many seconds ahead of the clock a list may be dated. Each
// version must be dated after the last, so quick changes run ahead. Past this
// lead they are gathered into one version a second.
const maxLead = 300

// A group is the changes that share one commit.
type group struct {
	*store.Tx
	key *identity.Key
	now int64

	changed    []store.List
	notices    []store.Record
	deliveries []*hub.Delivery
	postponed  bool // a list was left stale
}

// add stores r and queues its delivery.
func (g *group) add(r *store.Record) error {
	if !r.Event.Kind.Ephemeral() {
		if err := g.Append(r); err != nil {
			return err
		}
	}
	g.deliveries = append(g.deliveries, &hub.Delivery{
		Event: r.Event, Body: r.Body, Audience: r.Audience, State: g.State(), Seq: g.Head(),
	})
	return nil
}

// signed returns e as an event of the relay's own.
func (g *group) signed(e *event.Event, audience access.Audience) store.Record {
	return store.Record{Place: store.Place{Audience: audience}, Event: g.key.Sign(e), Body: store.Encode(e)}
}

// touch has a list signed anew, once for the whole group.
func (g *group) touch(k kind.Kind, channel event.ChannelID) {
	if l := (store.List{Kind: k, Channel: channel}); !slices.Contains(g.changed, l) {
		g.changed = append(g.changed, l)
	}
}

// finish adds the relay's own events. Notices come last, so that whoever gets
// one already has the lists.
func (g *group) finish() error {
	for _, l := range g.changed {
		if err := g.signList(l, true); err != nil {
			return err
		}
	}
	for i := range g.notices {
		// A coarse clock can make the same notice twice.
		known, err := g.Has(g.notices[i].Event.ID)
		if err == nil && !known {
			err = g.add(&g.notices[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// refreshLists signs the lists that earlier groups left stale.
func (g *group) refreshLists() error {
	lists, err := g.TakeStale()
	if err != nil {
		return err
	}
	for _, l := range lists {
		if err := g.signList(l, false); err != nil {
			return err
		}
	}
	return nil
}

func (g *group) signList(l store.List, mayPostpone bool) error {
	old, err := g.At(l.Kind, g.key.PubKey(), string(l.Channel))
	if err != nil {
		return err
	}
	if old != nil && old.CreatedAt >= g.now+maxLead && mayPostpone {
		g.postponed = true
		return g.MarkStale(l)
	}
	e := list(g.State(), l)
	if old != nil {
		e.CreatedAt = max(e.CreatedAt, old.CreatedAt+1)
	}
	r := g.signed(e, access.InChannel(l.Channel))
	r.Address = sql.Null[string]{V: string(l.Channel), Valid: true}
	if old != nil {
		if err := g.Remove(old, audit.EventReplaced, e); err != nil {
			return err
		}
	}
	return g.add(&r)
}

func list(state *access.State, l store.List) *event.Event {
	switch c := state.Channels[l.Channel]; l.Kind {
	case kind.ChannelInfo:
		return c.Info()
	case kind.ChannelAdmins:
		return event.ChannelAdmins(c.ID, c.Members.List())
	case kind.ChannelMembers:
		return event.ChannelMembers(c.ID, c.Members.List())
	default:
		return event.Roster(state.Members.List())
	}
}
