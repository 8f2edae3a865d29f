package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/kind"
)

// first returns the first event that f finds, or nil.
func (s *session) first(ctx context.Context, f event.Filter) (*event.Event, error) {
	f.Limit = new(1)
	events, err := s.Query(ctx, f)
	return cmp.Or(events...), err
}

// relayList returns a list that the relay itself has signed, or else an empty, unsigned one.
func (s *session) relayList(ctx context.Context, k kind.Kind, identifier string) (e *event.Event, err error) {
	info, err := s.Info(ctx)
	if err == nil {
		e, err = s.first(ctx, event.Address{Kind: k, Author: info.PubKey, Identifier: identifier}.Filter())
	}
	return cmp.Or(e, event.New(k, "")), err
}

// A revision builds the next version of an event from the last, which may be nil.
type revision func(old *event.Event) (*event.Event, error)

// succeed publishes the next version of one of the session's own events, dated
// so that it replaces the last even within the same second.
func (s *session) succeed(ctx context.Context, k kind.Kind, identifier string, next revision) (*event.Event, client.Ack, error) {
	old, err := s.first(ctx, event.Address{Kind: k, Author: s.me, Identifier: identifier}.Filter())
	if err != nil {
		return nil, client.Ack{}, err
	}
	e, err := next(old)
	if err != nil {
		return nil, client.Ack{}, err
	}
	e = e.Succeeding(old)
	ack, err := s.publish(ctx, e)
	if err == nil && strings.HasPrefix(ack.Message, "duplicate") { // an attempt that seemed lost, or another's write
		if _, err = s.Get(ctx, e.ID); errors.Is(err, fault.ErrNotFound) {
			err = fail(conflict, "A newer version was saved meanwhile, so this one was not.", "Run the command again.")
		}
	}
	return e, ack, err
}

// revise is succeed for a command that prints the relay's answer.
func (s *session) revise(ctx context.Context, k kind.Kind, identifier string, next revision) error {
	_, ack, err := s.succeed(ctx, k, identifier, next)
	if err != nil {
		return err
	}
	return s.print(ack)
}

// replace is revise for an event that owes nothing to its last version.
func (s *session) replace(ctx context.Context, e *event.Event) error {
	return s.revise(ctx, e.Kind, e.Identifier(), func(*event.Event) (*event.Event, error) { return e, nil })
}
