package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/nbd-wtf/go-nostr"
)

// A session holds the connections and channels of one run.
type session struct {
	config
	ctx        context.Context
	channelIDs []string
	clients    []*client
	challenges bool // the relay sends an AUTH challenge on connect
}

func newSession(ctx context.Context, cfg config) *session {
	s := &session{config: cfg, ctx: ctx}
	for i := range cfg.channels {
		s.channelIDs = append(s.channelIDs, deriveChannel(cfg.run, i))
	}
	return s
}

func (s *session) close() {
	for _, c := range s.clients {
		_ = c.ws.CloseNow() // it may have closed already
	}
}

// connect opens n more clients, authenticated and, with -groups, members of
// every channel. The run's first client creates the channels.
func (s *session) connect(n int) ([]*client, error) {
	from := len(s.clients)
	for i := from; i < from+n; i++ {
		c, err := dial(s.ctx, s.url, deriveKey(s.run, i), s.window)
		if err == nil {
			s.clients = append(s.clients, c)
			err = s.admit(c, i == 0)
		}
		if err != nil {
			return nil, fmt.Errorf("connection %d: %w", i, err)
		}
	}
	return s.clients[from : from+n : from+n], nil
}

func (s *session) admit(c *client, first bool) error {
	if first {
		select {
		case <-c.challenged:
			s.challenges = true
		case <-time.After(s.challengeWait):
		case <-c.ctx.Done():
		}
	}
	if s.challenges {
		if _, err := await(c, c.authed); err != nil {
			return err
		}
	}
	if !s.groups {
		return nil
	}
	for _, id := range s.channelIDs {
		kind, tags := kindJoin, nostr.Tags{{"h", id}}
		if first {
			kind = kindCreate
			tags = append(tags, nostr.Tag{"name", "load-" + id[:8]}, nostr.Tag{"visibility", "open"}, nostr.Tag{"channel_type", "stream"})
		}
		if err := c.publish(sign("EVENT", c.key, kind, "", tags...)); err != nil && !refusedAs(err, "duplicate:") {
			return fmt.Errorf("kind %d: %w", kind, err)
		}
	}
	return nil
}

// presign makes n chat events. Event i is by client i%authors, and the
// channels take turns.
func (s *session) presign(n, authors int) ([]signed, error) {
	events := make([]signed, n)
	err := parallel(authors, func(a int) error {
		t, key := newTalker(), deriveKey(s.run, a)
		for i := a; i < n && s.ctx.Err() == nil; i += authors {
			k := len(s.channelIDs)
			text := t.say(i/k%rareEvery == 0, s.pad)
			events[i] = sign("EVENT", key, kindChat, text, nostr.Tag{"h", s.channelIDs[i%k]})
		}
		return s.ctx.Err()
	})
	return events, err
}

// publishers signs n events, then connects their authors. Each author has one
// more event accepted off the clock, which also draws out an on-demand AUTH.
func (s *session) publishers(n int) ([]*client, []signed, error) {
	events, err := s.presign(n+s.conns, s.conns)
	if err != nil {
		return nil, nil, err
	}
	clients, err := s.connect(s.conns)
	if err != nil {
		return nil, nil, err
	}
	for i := n; i < len(events); i++ {
		if err := clients[i%s.conns].publish(events[i]); err != nil {
			return nil, nil, fmt.Errorf("warm-up event: %w", err)
		}
	}
	return clients, events[:n], nil
}

// A tally counts the OKs of a run.
type tally struct {
	sync.Mutex
	accepted, rejected int
	reason             string
}

func (t *tally) add(r reply) {
	t.Lock()
	defer t.Unlock()
	if r.ok {
		t.accepted++
	} else if t.rejected++; t.reason == "" {
		t.reason = r.text
	}
}

func (t *tally) report(r result) {
	t.Lock()
	defer t.Unlock()
	r["accepted"], r["rejected"] = t.accepted, t.rejected
	if t.rejected > 0 {
		r["first_rejection"] = t.reason
	}
}

// pipeline has every author send its events with at most -window unanswered,
// and returns when all are answered. before, if set, runs ahead of each write.
func (s *session) pipeline(clients []*client, events []signed, t *tally, before func(i int)) error {
	return parallel(len(clients), func(a int) error {
		c, open := clients[a], 0
		collect := func(leave int) error {
			for ; open > leave; open-- {
				r, err := await(c, c.oks)
				if err != nil {
					return err
				}
				t.add(r)
			}
			return nil
		}
		for i := a; i < len(events); i += len(clients) {
			if err := collect(s.window - 1); err != nil {
				return err
			}
			if before != nil {
				before(i)
			}
			if err := c.write(events[i].frame); err != nil {
				return err
			}
			open++
		}
		return collect(0)
	})
}

// parallel runs f(0) to f(n-1) at once, waits for all, and returns the first error.
func parallel(n int, f func(i int) error) (first error) {
	errs := make(chan error, n)
	for i := range n {
		go func() { errs <- f(i) }()
	}
	for range n {
		if err := <-errs; first == nil {
			first = err
		}
	}
	return first
}
