package workspace

import (
	"context"
	"fmt"
	"math"
	"slices"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/internal/outbox"
	"buzz/core/workspace/internal/cache"
)

// Messages reads a page from the cache.
func (w *Workspace) Messages(ctx context.Context, r Range) (Page, error) {
	page, err := w.page(ctx, r)
	if err != nil {
		return Page{}, fmt.Errorf("read messages: %w", err)
	}
	return page, nil
}

// Message reads one message from the cache, or returns an error of class
// fault.ErrNotFound.
func (w *Workspace) Message(ctx context.Context, id event.ID) (Message, error) {
	waiting, err := w.outbox.Entries(ctx)
	if err != nil {
		return Message{}, err
	}
	events, err := w.find(ctx, w.current(id), waiting)
	if err != nil {
		return Message{}, err
	}
	messages, _, err := w.describe(ctx, events, waiting)
	switch {
	case err != nil:
		return Message{}, err
	case len(messages) == 0:
		return Message{}, fault.New(fault.ErrNotFound, "That message isn't here.", "It may have been deleted, or be in a channel that you aren't in.")
	}
	return messages[0], nil
}

// find returns the message id, stored or waiting, or nothing.
func (w *Workspace) find(ctx context.Context, id event.ID, waiting []outbox.Entry) ([]*event.Event, error) {
	events, err := w.cache.Get(ctx, id)
	if i := slices.IndexFunc(waiting, func(e outbox.Entry) bool { return e.Event.ID == id }); i >= 0 {
		events = []*event.Event{waiting[i].Event}
	}
	return slices.DeleteFunc(events, func(e *event.Event) bool { return !cache.IsMessage(e) }), err
}

func (w *Workspace) page(ctx context.Context, r Range) (page Page, err error) {
	place := w.place(r.Place)
	if page.Complete, err = w.cache.Complete(ctx, r.Channel); err != nil {
		return page, err
	}
	// The outbox is read first, so that an event which is leaving it is seen at least once.
	waiting, err := w.outbox.Entries(ctx)
	if err != nil {
		return page, err
	}
	if page.FirstUnread, err = w.cache.FirstUnread(ctx, place); err != nil {
		return page, err
	}
	if place.Root == "" {
		if page.Buried, err = w.cache.BuriedMention(ctx, place.Channel); err != nil {
			return page, err
		}
	}
	at := int64(math.MaxInt64)
	if !r.At.Time.IsZero() {
		at = r.At.Time.UnixMicro()
	}
	before, err := w.cache.Before(ctx, place, at, r.At.ID, r.Before+1, r.Notes)
	if err != nil {
		return page, err
	}
	after, err := w.cache.From(ctx, place, at, r.At.ID, r.After+1, r.Notes)
	if err != nil {
		return page, err
	}
	page.AtStart, page.AtEnd = len(before) <= r.Before, len(after) <= r.After
	events := slices.Concat(before[max(0, len(before)-r.Before):], after[:min(len(after), r.After)])

	if page.AtStart && place.Root != "" {
		root, err := w.find(ctx, place.Root, waiting)
		if err != nil {
			return page, err
		}
		events = append(slices.DeleteFunc(root, func(e *event.Event) bool { return e.Channel() != place.Channel }), events...)
	}
	for _, entry := range waiting {
		e := entry.Event
		if page.AtEnd && cache.IsMessage(e) && e.Channel() == place.Channel && (e.Thread().Root == place.Root || place.Root == "" && event.ReadMessage(e).Broadcast) &&
			!slices.ContainsFunc(events, func(shown *event.Event) bool { return shown.ID == e.ID }) {
			events = append(events, e)
		}
	}
	page.Messages, page.NewReplies, err = w.describe(ctx, events, waiting)
	return page, err
}

// lookUp returns those of ids that are stored messages, in that order.
func (w *Workspace) lookUp(ctx context.Context, ids []event.ID) ([]Message, error) {
	events, err := w.cache.Get(ctx, ids...)
	if err != nil {
		return nil, err
	}
	events = slices.DeleteFunc(events, func(e *event.Event) bool { return !cache.IsMessage(e) })
	slices.SortFunc(events, func(a, b *event.Event) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
	return w.describeStored(ctx, events)
}

// Pinned returns a channel's pinned messages, newest pin first.
func (w *Workspace) Pinned(ctx context.Context, id event.ChannelID) ([]Message, error) {
	w.mu.RLock()
	pins := w.directory.pins(id)
	w.mu.RUnlock()
	return w.lookUp(ctx, pins)
}

// place returns p as the cache knows it.
func (w *Workspace) place(p Place) cache.Place {
	return cache.Place{Channel: p.Channel, Root: w.current(p.Root)}
}

// current returns the id that a message has now: one that waited long to be
// sent has been dated afresh.
func (w *Workspace) current(id event.ID) event.ID {
	w.mu.RLock()
	defer w.mu.RUnlock()
	for w.redated[id] != "" {
		id = w.redated[id]
	}
	return id
}
