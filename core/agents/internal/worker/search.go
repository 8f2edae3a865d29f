package worker

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"buzz/core/agents/internal/words"
	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/kind"
	"buzz/core/search"
)

// A relay does not know what a message has, so this many of its matches are looked through for that.
const searchPages, searchPage = 10, 100

// search returns up to limit matches of a query with filters, as they read now. The event skip is none.
func (s scope) search(ctx context.Context, typed string, limit int, skip event.ID) (found []*event.Event, err error) {
	q, err := search.Parse(typed, time.Now())
	if err != nil {
		return nil, err
	}
	if q.Text == "" && len(q.Filters) == 0 {
		return nil, fault.New(fault.ErrInvalid, "The query is empty.", "Give a few words.")
	}
	f, err := s.filter(ctx, q)
	if err != nil {
		return nil, err
	}
	if len(q.Has) == 0 {
		f.Limit = new(limit + 1)
	}
	for f.Page = 1; f.Page <= searchPages && len(found) < limit; f.Page++ {
		page, err := s.room.client.Query(ctx, f)
		if err != nil {
			return nil, err
		}
		last := len(page) < *f.Limit
		if page, err = s.room.prepare(ctx, slices.DeleteFunc(page, func(e *event.Event) bool { return e.ID == skip || !s.has(e.Channel()) })); err != nil {
			return nil, err
		}
		for _, e := range page {
			if traits := search.Traits(e, e.Content); !slices.ContainsFunc(q.Has, func(t search.Trait) bool { return !slices.Contains(traits, t) }) {
				found = append(found, e)
			}
		}
		if last {
			break
		}
	}
	return found[:min(len(found), limit)], nil
}

func (s scope) filter(ctx context.Context, q search.Query) (event.Filter, error) {
	f := event.Filter{Kinds: kind.Messages(), Channels: s.ids(), Search: q.Text, Limit: new(searchPage)}
	if slices.Contains(q.Has, search.Canvas) {
		f.Kinds = []kind.Kind{kind.Canvas}
	}
	if q.Prefix() {
		f.SearchMode = event.SearchPrefix
	}
	if !q.Since.IsZero() {
		f.Since = new(q.Since.Unix())
	}
	if !q.Until.IsZero() {
		f.Until = new(q.Until.Unix() - 1)
	}
	if len(q.In) > 0 {
		f.Channels = nil
	}
	for _, name := range q.In {
		one, err := s.only(name)
		if err != nil {
			return f, err
		}
		f.Channels = append(f.Channels, one.ids()...)
	}
	if len(q.From) == 0 {
		return f, nil
	}
	profiles, err := s.room.client.Profiles(ctx, nil)
	if err != nil {
		return f, err
	}
	for _, name := range q.From {
		keys := search.Named(slices.Collect(maps.Keys(profiles)), func(p event.PubKey) string { return profiles[p].Label() }, name)
		if len(keys) == 0 {
			return f, fault.New(fault.ErrNotFound, fmt.Sprintf("Nobody here is called “%s”.", words.Line(name, maxSummary)), "Check the name after from:.")
		}
		f.Authors = append(f.Authors, keys...)
	}
	return f, nil
}
