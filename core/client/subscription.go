package client

import (
	"context"
	"strconv"

	"buzz/core/event"
)

// maxBatch bounds both the events that are handed over at once and those that
// wait unread. Past it the socket is not read, which slows the relay down.
const maxBatch = 512

// A subscription is one REQ. One goroutine reads it and then closes it.
type subscription struct {
	conn   *Conn
	id     string
	frames chan frame
	closed chan struct{}
	ended  error // the relay's CLOSED, held back until the events before it are read
}

// A delivery is what a subscription has received since it was last read.
type delivery struct {
	events []*event.Event
	seq    int64 // the last number among them, or the relay's head at the end of stored events
	eose   bool  // the stored events end here
}

func (c *Conn) subscribe(filters []event.Filter) (*subscription, error) {
	c.mu.Lock()
	c.lastSub++
	s := &subscription{conn: c, id: strconv.Itoa(c.lastSub), frames: make(chan frame, maxBatch), closed: make(chan struct{})}
	c.subs[s.id] = s
	c.mu.Unlock()
	req := []any{"REQ", s.id}
	for _, f := range filters {
		req = append(req, f)
	}
	if err := c.write(req...); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// deliver blocks while the subscription's reader is behind.
func (c *Conn) deliver(f frame) {
	c.mu.Lock()
	s := c.subs[f.subject]
	c.mu.Unlock()
	if s == nil {
		return
	}
	select {
	case s.frames <- f:
	case <-s.closed:
	case <-c.ctx.Done():
	}
}

func (s *subscription) close() {
	s.conn.mu.Lock()
	delete(s.conn.subs, s.id)
	s.conn.mu.Unlock()
	close(s.closed)
	_ = s.conn.write("CLOSE", s.id) // a socket that fails here has closed it too
}

// next waits for a frame, and returns it with those that have already followed.
func (s *subscription) next(ctx context.Context) (delivery, error) {
	var d delivery
	for s.ended == nil && !d.eose && (len(d.events) == 0 || len(s.frames) > 0 && len(d.events) < maxBatch) {
		select {
		case f := <-s.frames:
			s.add(&d, f)
		case <-s.conn.ctx.Done():
			return delivery{}, context.Cause(s.conn.ctx)
		case <-ctx.Done():
			return delivery{}, ctx.Err()
		}
	}
	if len(d.events) == 0 && !d.eose {
		return d, s.ended
	}
	return d, verify(d.events)
}

func (s *subscription) add(d *delivery, f frame) {
	switch f.label {
	case "EVENT":
		d.events, d.seq = append(d.events, f.event), max(d.seq, f.seq)
	case "EOSE":
		d.eose, d.seq = true, f.seq
	default:
		s.ended = &Refusal{Message: f.text}
	}
}
