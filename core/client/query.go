package client

import (
	"context"
	"fmt"
	"iter"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/kind"
)

// pageSize is within the row limit of every relay.
const pageSize = 500

// An Ack is a relay's answer to an event.
type Ack struct {
	ID       event.ID `json:"event_id"`
	Accepted bool     `json:"accepted"`
	Message  string   `json:"message"`
}

func (a Ack) err() error {
	if a.Accepted {
		return nil
	}
	return &Refusal{Message: a.Message}
}

// Publish sends e over HTTP, signing it first if it is unsigned. It succeeds
// only if the relay has stored e, now or before. An act of moderation that may
// have landed is not sent again, since not every relay remembers those.
func (c *Client) Publish(ctx context.Context, e *event.Event) (Ack, error) {
	ack, err := send[Ack](ctx, c, "/events", c.signed(e), e.Kind < kind.Ban || e.Kind > kind.ResolveReport)
	if err != nil {
		return Ack{}, err
	}
	return ack, ack.err()
}

func (c *Client) signed(e *event.Event) *event.Event {
	if e.Sig == "" {
		return c.key.Sign(e)
	}
	return e
}

// Query returns one page of the stored events that match any of filters.
func (c *Client) Query(ctx context.Context, filters ...event.Filter) ([]*event.Event, error) {
	events, err := post[[]*event.Event](ctx, c, "/query", filters)
	if err != nil {
		return nil, err
	}
	return events, verify(events)
}

// Count returns how many stored events match any of filters.
func (c *Client) Count(ctx context.Context, filters ...event.Filter) (int64, error) {
	type answer struct {
		Count int64 `json:"count"`
	}
	a, err := post[answer](ctx, c, "/count", filters)
	return a.Count, err
}

// Get returns one event, or an error of class fault.ErrNotFound.
func (c *Client) Get(ctx context.Context, id event.ID) (*event.Event, error) {
	events, err := c.Query(ctx, event.Filter{IDs: []event.ID{id}})
	switch {
	case err != nil:
		return nil, err
	case len(events) == 0:
		return nil, fmt.Errorf("event %s: %w", id, fault.ErrNotFound)
	}
	return events[0], nil
}

// Pages yields every event that matches f, newest first, a page at a time,
// however many share one second. It ignores f.Limit, and ends after an error.
func (c *Client) Pages(ctx context.Context, f event.Filter) iter.Seq2[[]*event.Event, error] {
	return c.pages(ctx, f, pageSize)
}

// pages is Pages with a first page of the given size.
func (c *Client) pages(ctx context.Context, f event.Filter, first int) iter.Seq2[[]*event.Event, error] {
	return func(yield func([]*event.Event, error) bool) {
		for size := first; ; size = pageSize {
			f.Limit = new(size)
			page, err := c.Query(ctx, f)
			if err != nil {
				yield(nil, err)
				return
			}
			if len(page) == 0 || !yield(page, nil) || len(page) < size {
				return
			}
			last := page[len(page)-1]
			f.Until, f.BeforeID = new(last.CreatedAt), last.ID
		}
	}
}

// All returns all that Pages yields.
func (c *Client) All(ctx context.Context, f event.Filter) ([]*event.Event, error) {
	var all []*event.Event
	for page, err := range c.Pages(ctx, f) {
		if err != nil {
			return nil, err
		}
		all = append(all, page...)
	}
	return all, nil
}

func verify(events []*event.Event) error {
	for _, e := range events {
		if e == nil || e.Verify() != nil {
			return &fault.Problem{Class: fault.ErrInvalid, Cause: ErrBadAnswer,
				What: "The community sent something that its author did not sign.", Next: "Ask its owner to check the community's data."}
		}
	}
	return nil
}
