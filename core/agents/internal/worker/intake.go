package worker

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/kind"
)

// maxWaiting is how many mentions an agent keeps in line.
const maxWaiting = 500

// An intake is a worker as a client.Replica.
type intake struct{ *Worker }

func (w intake) Listed(ctx context.Context, channels []client.Listing) (map[event.ChannelID]client.Cursor, error) {
	// The owner's commands are read past the agent's name.
	own, err := w.cfg.Client.Profiles(ctx, []event.PubKey{w.self})
	if err != nil {
		return nil, err
	}
	w.change(func() { w.name = own[w.self].Label() })

	cursors := map[event.ChannelID]client.Cursor{}
	for _, c := range channels {
		if !c.Has(w.self) || w.cfg.Channels != nil && !slices.Contains(w.cfg.Channels, c.ID) {
			continue
		}
		if cursors[c.ID], err = w.queue.cursor(ctx, c.ID); err != nil {
			return nil, fmt.Errorf("read cursor: %w", err)
		}
	}
	return cursors, nil
}

func (w intake) Online(ctx context.Context, conn *client.Conn) error {
	w.cfg.Log.Info("agent is online", "relay", w.cfg.Client.Address())
	w.change(func() { w.conn, w.problem = conn, nil })
	w.cfg.Changed()
	return w.queue.outbox.Run(ctx, conn)
}

func (w intake) Offline(err error) {
	var known error
	w.change(func() { known, w.conn, w.problem = w.problem, nil, err })
	if known == nil || known.Error() != err.Error() {
		w.cfg.Log.Warn("agent is offline", "error", err)
		w.cfg.Changed()
	}
}

// An effect is what an event does to the running worker once it is stored.
type effect func()

func (w intake) Apply(ctx context.Context, b client.Batch) error {
	if len(b.Streams) == 0 {
		return nil // only news of channels, which a turn reads afresh
	}
	var effects []effect
	err := w.queue.db.Write(ctx, func(tx *sql.Tx) error {
		for _, e := range b.Events {
			then, err := w.take(ctx, tx, e)
			if err != nil {
				return err
			}
			if then != nil {
				effects = append(effects, then)
			}
		}
		return w.queue.saveCursor(ctx, tx, b)
	})
	if err != nil {
		return fmt.Errorf("queue mentions: %w", err)
	}
	for _, then := range effects {
		then()
	}
	signal(w.wake)
	return nil
}

func (w intake) take(ctx context.Context, tx *sql.Tx, e *event.Event) (effect, error) {
	switch {
	case e.PubKey == w.self || e.CreatedAt < w.queue.since || !slices.Contains(e.People(), w.self):
		return nil, nil
	case !e.Channel().Valid(): // it would become the name of a folder
		return nil, nil
	case e.Kind == kind.PermissionDecision:
		return func() { w.decided(e) }, nil
	case e.Kind == kind.TurnCancel:
		return w.takeCancel(ctx, tx, e)
	case slices.Contains(kind.Messages(), e.Kind):
		return w.takeMention(ctx, tx, e)
	}
	return nil, nil
}

func (w intake) takeMention(ctx context.Context, tx *sql.Tx, e *event.Event) (effect, error) {
	m := mention{id: e.ID, channel: e.Channel(), asker: e.PubKey}
	if isNew, err := w.queue.add(ctx, tx, m); err != nil || !isNew {
		return nil, err
	}
	w.mu.Lock()
	name, paused := w.name, w.paused
	w.mu.Unlock()
	if reply, then := w.command(e, name); then != nil {
		answer, err := replyTo(e, reply, nil).Event()
		if err != nil {
			return nil, err
		}
		t := m.turn(event.TurnAnswered, "")
		t.Answer = w.queue.key.Sign(answer).ID
		_, err = w.queue.advance(ctx, tx, event.TurnQueued, t, answer)
		return then, err
	}
	waiting, err := w.queue.waiting(ctx, tx)
	if err != nil {
		return nil, err
	}
	t := m.turn(event.TurnQueued, "")
	switch {
	case waiting > maxWaiting:
		t = m.turn(event.TurnRefused, fmt.Sprintf("The agent already has %d requests waiting. Ask again later.", maxWaiting))
	case paused:
		t.Reason = "The agent is stopped. It will answer once its owner starts it."
	}
	_, err = w.queue.advance(ctx, tx, event.TurnQueued, t)
	return nil, err
}

var cancelled = ending{event.TurnCancelled, "This was stopped before it was finished. Ask again if you still need it."}

func (w intake) takeCancel(ctx context.Context, tx *sql.Tx, e *event.Event) (effect, error) {
	m, found, err := find(ctx, tx, e.Target())
	if err != nil || !found || e.PubKey != m.asker && e.PubKey != w.cfg.Owner {
		return nil, err
	}
	_, err = w.queue.advance(ctx, tx, event.TurnQueued, m.turn(cancelled.state, cancelled.reason))
	return func() { w.cancelIf(func(current mention) bool { return current.id == m.id }) }, err
}

func (w intake) cancelIf(match func(current mention) bool) {
	w.change(func() {
		if w.current != nil && match(w.current.mention) {
			w.current.cancel(cancelled)
		}
	})
}

// command returns the reply to an owner's command and what it does, or nil if
// e is none. Its words are all that e says besides who it is for.
func (w intake) command(e *event.Event, name string) (reply string, then effect) {
	text := strings.ReplaceAll(strings.ToLower(e.Content), "@"+strings.ToLower(name), "@")
	said := slices.DeleteFunc(strings.Fields(text), func(word string) bool {
		return strings.HasPrefix(word, "@") || strings.HasPrefix(word, "nostr:")
	})
	if e.PubKey != w.cfg.Owner || len(said) != 1 {
		return "", nil
	}
	cancelHere := func() { w.cancelIf(func(current mention) bool { return current.channel == e.Channel() }) }
	switch said[0] {
	case "!cancel":
		return "Any work under way in this channel is stopped.", cancelHere
	case "!rotate":
		return "My next turn in this channel starts a fresh conversation.", func() {
			w.change(func() { w.rotated = append(w.rotated, e.Channel()) })
			cancelHere()
		}
	case "!shutdown":
		return "Stopped until I am started again.", func() {
			w.Pause(true)
			w.cfg.Shutdown()
		}
	}
	return "", nil
}
