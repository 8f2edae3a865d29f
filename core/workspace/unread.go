package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/workspace/internal/cache"
)

// FirstUnread returns the oldest unread message in a channel's timeline, or "".
func (w *Workspace) FirstUnread(ctx context.Context, id event.ChannelID) (event.ID, error) {
	return w.cache.FirstUnread(ctx, cache.Place{Channel: id})
}

// MarkRead marks a channel and its threads as read.
func (w *Workspace) MarkRead(ctx context.Context, id event.ChannelID) error {
	roots, err := w.cache.UnreadThreads(ctx, id)
	if err != nil {
		return err
	}
	places := []Place{{Channel: id}}
	for _, root := range roots {
		places = append(places, Place{id, root})
	}
	return w.MarkSeen(ctx, places...)
}

// MarkAllRead marks every channel and every followed thread as read.
func (w *Workspace) MarkAllRead(ctx context.Context) error {
	threads, err := w.threads(ctx, involvement)
	if err != nil {
		return err
	}
	var places []Place
	for _, t := range threads {
		if t.Unread > 0 {
			places = append(places, Place{t.Channel, t.ID})
		}
	}
	for _, c := range w.Channels() {
		if c.Unread > 0 {
			places = append(places, Place{Channel: c.ID})
		}
	}
	if err := w.MarkSeen(ctx, places...); err != nil {
		return err
	}
	for _, c := range w.Channels() { // what is left are mentions in threads that are not followed
		if c.Unread > 0 {
			err = errors.Join(err, w.MarkRead(ctx, c.ID))
		}
	}
	return err
}

// MarkSeen marks timelines or threads as read, on all of the member's devices.
func (w *Workspace) MarkSeen(ctx context.Context, places ...Place) (err error) {
	var change Change
	var known []cache.Place
	for _, p := range places {
		known, change.Messages = append(known, w.place(p)), append(change.Messages, p.Channel)
	}
	if err := w.cache.MarkRead(ctx, known...); err != nil {
		return fmt.Errorf("mark as read: %w", err)
	}
	w.marked.send()
	for _, p := range places {
		if err := w.choose(ctx, unreadChoice(p), ""); err != nil {
			return err
		}
	}
	change.Unread, err = w.recount(ctx, change.Messages)
	w.notify(change)
	return err
}

// MarkUnread makes a timeline or a thread unread from a message on.
func (w *Workspace) MarkUnread(ctx context.Context, p Place, from Message) error {
	return w.choose(ctx, unreadChoice(p), micros(from.Time))
}

func unreadChoice(p Place) choice {
	return choice{chosenUnread, string(p.Channel) + " " + string(p.Root)}
}

// recount reads the counts of channels again, and reports whether any changed.
func (w *Workspace) recount(ctx context.Context, channels []event.ChannelID) (changed bool, err error) {
	w.counting.Lock()
	defer w.counting.Unlock()
	w.mu.RLock()
	channels = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(channels))), func(id event.ChannelID) bool {
		return w.directory.members(id)[w.me] == ""
	})
	w.mu.RUnlock()
	if len(channels) == 0 {
		return false, nil
	}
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

// A readState is what one device has read (NIP-RS).
type readState struct {
	Version  int                        `json:"v"`
	Device   string                     `json:"client_id"`
	Contexts map[string]json.RawMessage `json:"contexts"` // Unix times; a malformed one spoils only itself
}

// maxMarks is as many as fit in one encrypted event.
const maxMarks = 700

// marksIn returns the furthest that any of the read states among events has read, by context.
func (w *Workspace) marksIn(events []*event.Event) map[string]int64 {
	marks := map[string]int64{}
	for _, e := range events {
		var state readState
		if e.PubKey != w.me || !e.IsReadState() || !decrypt(w.self, e, &state) || state.Version != 1 {
			continue
		}
		for name, raw := range state.Contexts {
			var second int64
			if json.Unmarshal(raw, &second) == nil && second <= math.MaxUint32 && second > marks[name] {
				marks[name] = second
			}
		}
	}
	return marks
}

// shareMarks publishes this device's read state when it has changed, until ctx ends or conn fails.
func (w *Workspace) shareMarks(ctx context.Context, conn *client.Conn) error {
	slot, device, err := w.unsent.Device(ctx)
	if err != nil {
		return err
	}
	var last *event.Event
	for pace := rate.NewLimiter(rate.Every(10*time.Second), 5); pace.Wait(ctx) == nil; {
		marks, version, err := w.cache.Unshared(ctx, maxMarks)
		if err != nil {
			return err
		}
		if version != 0 {
			state := readState{Version: 1, Device: device, Contexts: map[string]json.RawMessage{}}
			for name, second := range marks {
				state.Contexts[name] = fmt.Append(nil, second)
			}
			sealed, err := encrypt(w, state)
			if err != nil {
				return err
			}
			last = event.ReadState(slot, sealed).Succeeding(last)
			switch ack, err := conn.Publish(ctx, last); {
			case client.Retryable(err), err == nil && strings.HasPrefix(ack.Message, "duplicate:"): // a duplicate: the last connection's is as new
				continue
			case err == nil:
				if err := w.cache.Shared(ctx, version); err != nil {
					return err
				}
			}
		}
		select { // after a refusal, as during a time-out, the next mark tries again
		case <-w.marked:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
