package workspace

import (
	"context"
	"fmt"
	"slices"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/fault"
)

// CreateChannel makes c, which needs no id, with the member as its owner.
func (w *Workspace) CreateChannel(ctx context.Context, c event.Channel) (_ event.ChannelID, err error) {
	if c.Name, err = event.CleanChannelName(c.Name); err != nil {
		return "", err
	}
	if slices.ContainsFunc(w.Channels(), func(other Channel) bool { return compareNames(other.Name, c.Name) == 0 }) {
		return "", fault.New(fault.ErrConflict, fmt.Sprintf("There is already a channel called %s.", c.Name), "Choose another name.")
	}
	c.ID = event.NewChannelID()
	return c.ID, w.manage(ctx, c.Create())
}

// Join makes the member part of an open channel.
func (w *Workspace) Join(ctx context.Context, id event.ChannelID) error {
	return w.manage(ctx, event.Join(id))
}

// AddMember puts a person or an agent in a channel.
func (w *Workspace) AddMember(ctx context.Context, id event.ChannelID, p event.PubKey) error {
	m := event.Member{PubKey: p}
	if w.Person(p).Agent {
		m.Role = event.RoleBot
	}
	return w.manage(ctx, event.AddMember(id, m))
}

// RemoveMember takes someone else out of a channel.
func (w *Workspace) RemoveMember(ctx context.Context, id event.ChannelID, p event.PubKey) error {
	return w.manage(ctx, event.RemoveMember(id, p))
}

// manage publishes a request about a channel, and returns once its effect can be read.
func (w *Workspace) manage(ctx context.Context, request *event.Event) error {
	if _, err := w.client.Publish(ctx, request); err != nil {
		return err
	}
	listing, err := w.client.Channel(ctx, request.Channel())
	if err != nil {
		return err
	}
	// A listing that was asked for before the request would drop the channel again.
	defer w.Reconnect()
	return w.apply(ctx, client.Batch{Events: listing.Events})
}

// FirstUnread returns the oldest unread message in a channel's timeline, or "".
func (w *Workspace) FirstUnread(ctx context.Context, id event.ChannelID) (event.ID, error) {
	return w.cache.FirstUnread(ctx, id)
}

// MarkRead marks a channel and its threads as read.
func (w *Workspace) MarkRead(ctx context.Context, id event.ChannelID) error {
	if err := w.cache.MarkRead(ctx, id); err != nil {
		return fmt.Errorf("mark as read: %w", err)
	}
	changed, err := w.recount(ctx, []event.ChannelID{id})
	w.notify(Change{Unread: changed})
	return err
}

// recount reads the counts of channels again, and reports whether any changed.
func (w *Workspace) recount(ctx context.Context, channels []event.ChannelID) (changed bool, err error) {
	if len(channels) == 0 {
		return false, nil
	}
	w.counting.Lock()
	defer w.counting.Unlock()
	counts, err := w.cache.Counts(ctx, channels)
	if err != nil {
		return false, fmt.Errorf("count unread messages: %w", err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for id, n := range counts {
		changed = changed || w.directory.counts[id] != n
		w.directory.counts[id] = n
	}
	return changed, nil
}
