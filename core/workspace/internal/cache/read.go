package cache

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"buzz/core/event"
)

// A Place is a channel's timeline, or the thread under Root.
type Place struct {
	Channel event.ChannelID
	Root    event.ID
}

// where returns the condition for p's messages, without a thread's first. It
// takes the channel as ?1 and the root as ?2.
func (p Place) where() string {
	if p.Root == "" {
		return `channel = ?1 AND listed = 1`
	}
	return `root = ?2 AND root != '' AND +channel = ?1`
}

// Before returns the last n messages of p that come before (at, id), oldest first.
func (c *Cache) Before(ctx context.Context, p Place, at int64, id event.ID, n int) ([]*event.Event, error) {
	events, err := c.events(ctx, `SELECT event FROM events WHERE `+p.where()+` AND (at, id) < (?3, ?4) ORDER BY at DESC, id DESC LIMIT ?5`,
		p.Channel, p.Root, at, id, n)
	slices.Reverse(events)
	return events, err
}

// From returns the first n messages of p that do not come before (at, id).
func (c *Cache) From(ctx context.Context, p Place, at int64, id event.ID, n int) ([]*event.Event, error) {
	return c.events(ctx, `SELECT event FROM events WHERE `+p.where()+` AND (at, id) >= (?3, ?4) ORDER BY at, id LIMIT ?5`,
		p.Channel, p.Root, at, id, n)
}

// Get returns those of ids that are stored.
func (c *Cache) Get(ctx context.Context, ids ...event.ID) ([]*event.Event, error) {
	return c.events(ctx, `SELECT event FROM events WHERE id IN (SELECT value FROM json_each(?))`, list(ids))
}

// About returns the events, other than replies, whose target is among ids, oldest first.
func (c *Cache) About(ctx context.Context, ids []event.ID) ([]*event.Event, error) {
	return c.events(ctx, `SELECT event FROM events WHERE target IN (SELECT value FROM json_each(?)) AND target != '' ORDER BY at, id`, list(ids))
}

// A Replier is one member's part in a thread.
type Replier struct {
	Root    event.ID
	Author  event.PubKey
	Replies int
	Last    time.Time
}

// Repliers returns who has replied under each of roots, in the order in which they first did.
func (c *Cache) Repliers(ctx context.Context, roots []event.ID) ([]Replier, error) {
	const query = `
		SELECT root, author, count(*), max(at) FROM events
		WHERE root IN (SELECT value FROM json_each(?)) AND root != '' GROUP BY root, author ORDER BY min(at)`
	return collect(ctx, c, query, []any{list(roots)}, func(rows *sql.Rows, r *Replier) error {
		var last int64
		err := rows.Scan(&r.Root, &r.Author, &r.Replies, &last)
		r.Last = time.UnixMicro(last)
		return err
	})
}
