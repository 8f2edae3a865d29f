package workspace

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/kind"
	"buzz/core/workspace/internal/cache"
)

// A replica is the side of a workspace that client.Sync writes to.
type replica struct{ w *Workspace }

func (r replica) Listed(ctx context.Context, listings []client.Listing) (map[event.ChannelID]client.Cursor, error) {
	w := r.w
	var events []*event.Event
	listed, follow := map[event.ChannelID]bool{}, []event.ChannelID{client.Community}
	w.mu.RLock()
	for _, l := range listings {
		events, listed[l.ID] = append(events, l.Events...), true
		if l.Has(w.me) || w.visited[l.ID] {
			follow = append(follow, l.ID)
		}
	}
	gone := slices.DeleteFunc(w.directory.channelIDs(), func(id event.ChannelID) bool { return listed[id] })
	w.mu.RUnlock()

	cursors := map[event.ChannelID]client.Cursor{}
	err := w.cache.Write(ctx, func(tx *sql.Tx) (err error) {
		for _, id := range gone {
			if err := w.cache.Forget(ctx, tx, id); err != nil {
				return err
			}
		}
		for _, id := range follow {
			if cursors[id], err = w.cache.Follow(ctx, tx, id); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("store the list of channels: %w", err)
	}
	w.mu.Lock()
	for _, id := range gone {
		delete(w.directory.channels, id)
	}
	w.mu.Unlock()
	w.notify(Change{Directory: len(gone) > 0})
	return cursors, w.apply(ctx, client.Batch{Events: events})
}

func (r replica) Apply(ctx context.Context, b client.Batch) error { return r.w.apply(ctx, b) }

func (r replica) Online(ctx context.Context, conn *client.Conn) error {
	w := r.w
	if err := w.cache.SetRelay(ctx, conn.Info()); err != nil {
		return fmt.Errorf("store the community's name: %w", err)
	}
	w.mu.Lock()
	w.status, w.info = Status{Online: true}, conn.Info()
	w.mu.Unlock()
	w.notify(Change{Status: true})
	return w.outbox.Run(ctx, conn)
}

func (r replica) Offline(err error) {
	w := r.w
	w.mu.Lock()
	same := w.status.Problem != nil && w.status.Problem.Error() == err.Error()
	w.status = Status{Problem: err}
	w.mu.Unlock()
	w.notify(Change{Status: !same})
}

// apply stores a batch, and then shows it.
func (w *Workspace) apply(ctx context.Context, b client.Batch) error {
	var change Change
	// A step of a turn is not worth a write to the disk.
	if len(b.Events) == 0 || slices.ContainsFunc(b.Events, func(e *event.Event) bool { return !e.Kind.Ephemeral() }) {
		err := w.cache.Write(ctx, func(tx *sql.Tx) (err error) {
			if change.Messages, err = w.cache.Store(ctx, tx, b.Events...); err != nil {
				return err
			}
			completed, err := w.cache.Advance(ctx, tx, b.Streams, b.Cursor)
			change.Messages = append(change.Messages, completed...)
			return err
		})
		if err != nil {
			return fmt.Errorf("store events: %w", err)
		}
	}
	var err error
	change.Unread, err = w.recount(ctx, change.Messages)
	w.mu.Lock()
	for _, e := range b.Events {
		switch {
		case cache.InDirectory(e):
			change.Directory = w.directory.apply(e) || change.Directory
		case e.Kind == kind.TurnProgress:
			w.progress[keyOfTurn(e)] = e
			change.Messages = append(change.Messages, e.Channel())
		case e.Kind == kind.TurnStatus:
			delete(w.progress, keyOfTurn(e))
		}
	}
	w.mu.Unlock()
	w.notify(change)
	return err
}

// firstPage is how many messages Visit fetches ahead of the rest.
const firstPage = 100

// Visit is called when a channel is shown. It starts to follow an open channel
// that the member has not joined. If the history has not been copied yet, it
// fetches the newest messages first, and blocks while it does.
func (w *Workspace) Visit(ctx context.Context, id event.ChannelID) error {
	channel, _ := w.Channel(id)
	w.mu.Lock()
	first := !channel.Joined && !w.visited[id]
	w.visited[id] = true
	online := w.status.Online
	w.mu.Unlock()
	if first {
		w.Reconnect()
	}
	if complete, err := w.cache.Complete(ctx, id); err != nil || complete || !online {
		return err
	}
	events, err := w.client.Query(ctx, event.Filter{Kinds: kind.Messages(), Channels: []event.ChannelID{id}, Limit: new(firstPage)})
	if err != nil {
		return fmt.Errorf("read the newest messages: %w", err)
	}
	return w.apply(ctx, client.Batch{Events: events})
}
