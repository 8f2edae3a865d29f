package workspace

import (
	"context"
	"slices"

	"buzz/core/event"
	"buzz/core/internal/outbox"
	"buzz/core/kind"
	"buzz/core/workspace/internal/cache"
)

// surroundings are the events around some messages, the member's own waiting
// ones included, so that a click shows at once.
type surroundings struct {
	about    map[event.ID][]*event.Event  // by target, oldest first
	repliers map[event.ID][]cache.Replier // by root
	waiting  map[event.ID]outbox.Entry
}

// describe turns the events of messages into what is shown.
func (w *Workspace) describe(ctx context.Context, events []*event.Event, waiting []outbox.Entry) ([]Message, error) {
	s, err := w.surround(ctx, events, waiting)
	if err != nil {
		return nil, err
	}
	w.mu.RLock()
	defer w.mu.RUnlock()
	messages := make([]Message, len(events))
	for i, e := range events {
		messages[i] = w.message(e, s)
	}
	return messages, nil
}

func (w *Workspace) surround(ctx context.Context, events []*event.Event, waiting []outbox.Entry) (surroundings, error) {
	s := surroundings{about: map[event.ID][]*event.Event{}, repliers: map[event.ID][]cache.Replier{}, waiting: map[event.ID]outbox.Entry{}}
	var ids, roots []event.ID
	for _, e := range events {
		// An answer's receipt is in the turn of the message that it replies to.
		thread := e.Thread()
		ids, roots = append(ids, e.ID, thread.Parent, thread.Root), append(roots, e.ID, thread.Root)
	}
	repliers, err := w.cache.Repliers(ctx, roots)
	if err != nil {
		return s, err
	}
	for _, r := range repliers {
		s.repliers[r.Root] = append(s.repliers[r.Root], r)
	}
	stored := map[event.ID]bool{}
	for len(ids) > 0 {
		about, err := w.cache.About(ctx, ids)
		if err != nil {
			return s, err
		}
		ids = nil
		for _, e := range about {
			s.about[e.Target()], stored[e.ID] = append(s.about[e.Target()], e), true
			if e.Kind == kind.PermissionRequest {
				ids = append(ids, e.ID)
			}
		}
	}
	for _, entry := range waiting {
		e := entry.Event
		s.waiting[e.ID] = entry
		if !cache.IsMessage(e) && entry.Refusal == "" && !stored[e.ID] {
			s.about[e.Target()] = append(s.about[e.Target()], e)
		}
	}
	return s, nil
}

// of returns the events of kind k about id that have not been withdrawn.
func (s surroundings) of(id event.ID, k kind.Kind) []*event.Event {
	var events []*event.Event
	for _, e := range s.about[id] {
		if e.Kind == k && !slices.ContainsFunc(s.about[e.ID], cache.IsDeletion) {
			events = append(events, e)
		}
	}
	return events
}

// message needs w.mu.
func (w *Workspace) message(e *event.Event, s surroundings) Message {
	d := &w.directory
	entry, pending := s.waiting[e.ID]
	m := Message{
		ID: e.ID, Channel: e.Channel(), Root: e.Thread().Root, Author: d.person(e.PubKey), Time: e.Time(), Text: e.Content,
		Pending: pending, Refusal: entry.Refusal, Receipt: s.receipt(e),
	}
	for _, p := range e.People() {
		m.Mentions = append(m.Mentions, d.person(p))
	}
	for _, edit := range s.of(e.ID, kind.Edit) {
		if edit.PubKey == e.PubKey || edit.PubKey == m.Author.Owner {
			m.Text, m.Edited = edit.Content, true
		}
	}
	for _, r := range s.of(e.ID, kind.Reaction) {
		i := slices.IndexFunc(m.Reactions, func(shown Reaction) bool { return shown.Emoji == r.Emoji() })
		if i < 0 {
			m.Reactions, i = append(m.Reactions, Reaction{Emoji: r.Emoji()}), len(m.Reactions)
		}
		if shown, who := &m.Reactions[i], d.person(r.PubKey); !slices.Contains(shown.People, who) {
			shown.People, shown.Mine = append(shown.People, who), shown.Mine || r.PubKey == w.me
		}
	}
	for _, r := range s.repliers[e.ID] {
		m.Replies, m.Repliers = m.Replies+r.Replies, append(m.Repliers, d.person(r.Author))
		if r.Last.After(m.LastReply) {
			m.LastReply = r.Last
		}
	}
	if !pending {
		m.Turns = w.turns(m, s)
	}
	return m
}
