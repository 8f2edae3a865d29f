package ingest

import (
	"context"
	"errors"

	"buzz/core/event"
	"buzz/relayd/internal/access"
	"buzz/relayd/internal/refusal"
	"buzz/relayd/internal/search"
	"buzz/relayd/internal/store"
)

// The limits on one event.
const (
	MaxContentBytes = 256 << 10
	MaxTags         = 4096
	MaxDrift        = 900 // seconds between created_at and the relay's clock
)

// ErrAlreadyStored is the one refusal that counts as success: the relay has
// the event, or a later version of it.
var ErrAlreadyStored = refusal.New(refusal.Duplicate, "")

// Accepted reports whether the outcome of publishing is OK true.
func Accepted(err error) bool { return err == nil || errors.Is(err, ErrAlreadyStored) }

// A Verified is an event that has passed the checks that need no database.
type Verified struct {
	actor  access.Actor
	rule   rule
	record store.Record
}

// Verify does the costly part of publishing. Callers run it in parallel.
func Verify(actor access.Actor, e *event.Event) (*Verified, error) {
	switch {
	case len(e.Content) > MaxContentBytes:
		return nil, refusal.Invalidf("content exceeds maximum size of %d bytes", MaxContentBytes)
	case len(e.Tags) > MaxTags:
		return nil, refusal.Invalidf("an event has at most %d tags", MaxTags)
	}
	rule, err := ruleFor(e.Kind)
	if err != nil {
		return nil, err
	}
	if err := e.Verify(); err != nil {
		return nil, err
	}
	switch {
	case e.PubKey != actor.PubKey:
		return nil, refusal.Invalidf("event pubkey does not match authenticated identity")
	case actor.Attestation != nil && !actor.Attestation.Covers(e):
		return nil, refusal.New(refusal.Restricted, "the owner's attestation does not cover this event")
	}
	v := &Verified{actor: actor, rule: rule, record: store.Record{Event: e, Body: store.Encode(e)}}
	if rule.text != nil {
		v.record.Terms = search.Terms(rule.text(e))
	}
	return v, nil
}

// Submit queues v behind everything submitted before. done gets the outcome
// once it is on disk, and must not block.
func (p *Pipeline) Submit(v *Verified, done func(error)) { p.enqueue(job{v.publish, done}) }

// Publish takes e through the whole pipeline and waits for the outcome.
func (p *Pipeline) Publish(ctx context.Context, actor access.Actor, e *event.Event) error {
	v, err := Verify(actor, e)
	if err != nil {
		return err
	}
	return p.do(ctx, v.publish)
}

func (v *Verified) publish(g *group) error {
	e := v.record.Event
	if !g.State().Admits(v.actor) {
		return refusal.ErrNotRelayMember
	}
	// This comes before the clock, so that a late retry learns that it got through.
	if !e.Kind.Ephemeral() {
		switch known, err := g.Has(e.ID); {
		case err != nil:
			return err
		case known:
			return ErrAlreadyStored
		}
	}
	if e.CreatedAt < g.now-MaxDrift || e.CreatedAt > g.now+MaxDrift {
		return refusal.Invalidf("event timestamp too far from server time")
	}
	d := &draft{group: g, actor: v.actor, Record: v.record}
	if err := v.rule.check(d); err != nil {
		return err
	}
	if d.effect != nil {
		if err := d.effect(); err != nil {
			return err
		}
	}
	return g.add(&d.Record)
}
