package client

import (
	"context"
	"slices"

	"buzz/core/event"
	"buzz/core/kind"
)

// A Page is a part of a history, newest first in the order of event.Compare.
type Page struct {
	Events []*event.Event
	More   bool // older events match too
}

// Newest returns the newest n events that match f, or all of them if n is 0.
// To continue, set f's Until and BeforeID from the last event of a page.
//
// A relay orders the events of one second by id, and not as they were written,
// so the seconds at both ends of the page are read whole.
func (c *Client) Newest(ctx context.Context, f event.Filter, n int) (Page, error) {
	const sameSecond = 10 // usually spares a second request
	after, size := f.BeforeID, pageSize
	if n > 0 {
		size = min(n+sameSecond, pageSize)
	}
	f.BeforeID = ""
	var events []*event.Event
	for page, err := range c.pages(ctx, f, size) {
		if err != nil {
			return Page{}, err
		}
		events = append(events, page...)
		// The last second may be incomplete, so it does not count yet.
		if last := page[len(page)-1].CreatedAt; n > 0 && len(events) > n && events[n-1].CreatedAt > last {
			if p := pageOf(events, after, n); p.More && p.Events[n-1].CreatedAt > last {
				return p, nil
			}
		}
	}
	return pageOf(events, after, n), nil
}

// pageOf sorts events and returns the n that follow the one called after. If
// that one is gone, the page starts with the whole of its second: a repeat
// does less harm than a gap.
func pageOf(events []*event.Event, after event.ID, n int) Page {
	slices.SortFunc(events, func(a, b *event.Event) int { return event.Compare(b, a) })
	events = events[slices.IndexFunc(events, func(e *event.Event) bool { return e.ID == after })+1:]
	if n > 0 && len(events) > n {
		return Page{Events: events[:n], More: true}
	}
	return Page{Events: events}
}

// Replies is Newest for the replies in root's thread, down to a depth unless
// that is 0. Of f it uses the channel and the times.
func (c *Client) Replies(ctx context.Context, f event.Filter, root event.ID, depth, n int) (Page, error) {
	f.Kinds, f.Events = kind.Messages(), []event.ID{root}
	if depth == 0 {
		return c.Newest(ctx, f, n)
	}
	replies, err := c.All(ctx, event.Filter{Kinds: f.Kinds, Channels: f.Channels, Events: f.Events})
	if err != nil {
		return Page{}, err
	}
	parents := make(map[event.ID]event.ID, len(replies))
	for _, e := range replies {
		parents[e.ID] = e.Thread().Parent
	}
	after := f.BeforeID
	f.BeforeID = ""
	return pageOf(slices.DeleteFunc(replies, func(e *event.Event) bool {
		levels := 0
		for id := e.ID; id != root && id != "" && levels <= depth; id = parents[id] {
			levels++
		}
		return levels > depth || !f.Matches(e, e.Channel())
	}), after, n), nil
}

// About returns the events of the given kinds, such as edits or reactions,
// that are aimed at any of targets.
func (c *Client) About(ctx context.Context, targets []*event.Event, kinds ...kind.Kind) ([]*event.Event, error) {
	var found []*event.Event
	for group := range slices.Chunk(targets, pageSize) {
		ids := make([]event.ID, len(group))
		for i, e := range group {
			ids[i] = e.ID
		}
		events, err := c.All(ctx, event.Filter{Kinds: kinds, Events: ids})
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(events, func(e *event.Event) bool { return !slices.Contains(ids, e.Target()) })...)
	}
	return found, nil
}

// LastEdits returns the newest edit of each of messages that has one, by the message's id.
func (c *Client) LastEdits(ctx context.Context, messages []*event.Event) (map[event.ID]*event.Event, error) {
	edits, err := c.About(ctx, messages, kind.Edit)
	slices.SortFunc(edits, event.Compare)
	last := map[event.ID]*event.Event{}
	for _, e := range edits {
		last[e.Target()] = e
	}
	return last, err
}

// Current returns messages with their present text. One that has been edited is
// a copy, which has no signature.
func (c *Client) Current(ctx context.Context, messages []*event.Event) ([]*event.Event, error) {
	edits, err := c.LastEdits(ctx, messages)
	current := slices.Clone(messages)
	for i, e := range current {
		if edit := edits[e.ID]; edit != nil {
			current[i] = new(*e)
			current[i].Content, current[i].Sig = edit.Content, ""
		}
	}
	return current, err
}

// Feed is Newest for a filter that has Feeds, in the relay's own order.
func (c *Client) Feed(ctx context.Context, f event.Filter, n int) (page Page, err error) {
	const mostRows = 100
	for f.Limit = new(mostRows); ; {
		events, err := c.Query(ctx, f)
		full := len(events) == mostRows
		// Not every relay takes a cursor here.
		events = slices.DeleteFunc(events, func(e *event.Event) bool {
			return !(&event.Filter{Until: f.Until, BeforeID: f.BeforeID}).Matches(e, "")
		})
		switch page.Events = append(page.Events, events...); {
		case n > 0 && len(page.Events) > n:
			return Page{Events: page.Events[:n], More: true}, err
		case !full || len(events) == 0:
			return page, err
		}
		last := events[len(events)-1]
		f.Until, f.BeforeID = new(last.CreatedAt), last.ID
	}
}
