package workspace

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/internal/outbox"
	"buzz/core/kind"
	"buzz/core/workspace/internal/cache"
)

// Sent describes a message that is on disk and on its way.
type Sent struct {
	ID        event.ID
	Mentioned []Person // who will hear of it
	Absent    []Person // named in it but not in the channel, so they will not
}

// Send queues a message and clears the place's draft. It refuses a text that
// is empty, too long, or has a name that several members share.
func (w *Workspace) Send(ctx context.Context, to Place, text string) (Sent, error) {
	place, members := w.place(to), w.Members(to.Channel)
	mentions := event.FindMentions(text, names(members))
	if len(mentions.Ambiguous) > 0 {
		return Sent{}, fault.New(fault.ErrInvalid, fmt.Sprintf("Several members here are called %s.", mentions.Ambiguous[0]),
			"Type the @ again and choose one from the list.")
	}
	e, err := event.Message{Channel: to.Channel, Text: text, Thread: event.InThread(place.Root), Mentions: mentions.Keys()}.Event()
	if err != nil {
		return Sent{}, err
	}
	if err := w.queue(ctx, e, func(tx *sql.Tx) error { return w.cache.SetDraft(ctx, tx, place, "") }); err != nil {
		return Sent{}, err
	}
	sent := Sent{ID: e.ID}
	for _, p := range append(mentions.Keys(), event.FindMentions(text, names(w.People())).Named...) {
		is := func(other Person) bool { return other.Key == p }
		switch {
		case slices.ContainsFunc(sent.Mentioned, is), slices.ContainsFunc(sent.Absent, is):
		case slices.ContainsFunc(members, is):
			sent.Mentioned = append(sent.Mentioned, w.Person(p))
		default:
			sent.Absent = append(sent.Absent, w.Person(p))
		}
	}
	return sent, nil
}

func names(people []Person) []event.Name {
	names := make([]event.Name, len(people))
	for i, p := range people {
		names[i] = event.Name{PubKey: p.Key, Name: p.Name}
	}
	return names
}

// React adds the member's reaction to a message, or takes it away if it is there.
func (w *Workspace) React(ctx context.Context, channel event.ChannelID, message event.ID, emoji string) error {
	waiting, err := w.outbox.Entries(ctx)
	if err != nil {
		return err
	}
	s, err := w.surround(ctx, []*event.Event{{ID: message}}, waiting)
	if err != nil {
		return err
	}
	for _, r := range s.of(message, kind.Reaction) {
		if r.PubKey == w.me && r.Emoji() == emoji {
			return w.queue(ctx, event.Delete(channel, r.ID), nil)
		}
	}
	return w.queue(ctx, event.React(channel, message, emoji), nil)
}

// queue signs e and stores it for delivery, together with what also writes.
func (w *Workspace) queue(ctx context.Context, e *event.Event, also func(*sql.Tx) error) error {
	w.client.Key().Sign(e)
	return w.changeOutbox(ctx, e.Channel(), func(tx *sql.Tx) error {
		if err := w.outbox.Add(ctx, tx, e); err != nil || also == nil {
			return err
		}
		return also(tx)
	})
}

// Retry sends a refused message again.
func (w *Workspace) Retry(ctx context.Context, channel event.ChannelID, message event.ID) error {
	return w.changeOutbox(ctx, channel, func(tx *sql.Tx) error { return w.outbox.Retry(ctx, tx, message) })
}

// Discard gives up a refused message.
func (w *Workspace) Discard(ctx context.Context, channel event.ChannelID, message event.ID) error {
	return w.changeOutbox(ctx, channel, func(tx *sql.Tx) error {
		_, err := w.outbox.Remove(ctx, tx, message)
		return err
	})
}

func (w *Workspace) changeOutbox(ctx context.Context, channel event.ChannelID, write func(*sql.Tx) error) error {
	if err := w.cache.Write(ctx, write); err != nil {
		return fmt.Errorf("save for sending: %w", err)
	}
	w.notify(Change{Messages: []event.ChannelID{channel}})
	return nil
}

// Draft returns the unsent text of a place.
func (w *Workspace) Draft(ctx context.Context, p Place) (string, error) {
	return w.cache.Draft(ctx, w.place(p))
}

// SetDraft keeps the unsent text of a place.
func (w *Workspace) SetDraft(ctx context.Context, p Place, text string) error {
	place := w.place(p)
	return w.cache.Write(ctx, func(tx *sql.Tx) error { return w.cache.SetDraft(ctx, tx, place, text) })
}

// sent moves an accepted event to the cache, so that it never flickers.
func (w *Workspace) sent(ctx context.Context, tx *sql.Tx, e *event.Event) error {
	_, err := w.cache.Store(ctx, tx, e)
	return err
}

func (w *Workspace) rename(ctx context.Context, tx *sql.Tx, old, e *event.Event) error {
	w.mu.Lock()
	w.redated[old.ID] = e.ID
	w.mu.Unlock()
	return w.cache.MoveDraft(ctx, tx, old.ID, e.ID)
}

func (w *Workspace) deliveryChanged(entry outbox.Entry) {
	change := Change{Messages: []event.ChannelID{entry.Event.Channel()}}
	if !cache.IsMessage(entry.Event) {
		change.Refusal = entry.Refusal
	}
	w.notify(change)
}
