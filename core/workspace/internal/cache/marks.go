package cache

import (
	"context"
	"database/sql"

	"buzz/core/event"
)

// maxCount is where counting stops, so that a long absence costs no more than a short one.
const maxCount = 1000

// Counts are a channel's unread messages, and the mentions among them.
type Counts struct{ Unread, Mentions int }

// Counts returns the counts of each of channels.
func (c *Cache) Counts(ctx context.Context, channels []event.ChannelID) (map[event.ChannelID]Counts, error) {
	const query = `
		SELECT value,
			(SELECT count(*) FROM (SELECT 1 FROM events WHERE channel = value AND unread > 0 LIMIT ?2)),
			(SELECT count(*) FROM (SELECT 1 FROM events WHERE channel = value AND unread > 0 AND unread = ?3 LIMIT ?2))
		FROM json_each(?1)`
	counts := map[event.ChannelID]Counts{}
	_, err := collect(ctx, c, query, []any{list(channels), maxCount, unreadMention}, func(rows *sql.Rows, id *event.ChannelID) error {
		var n Counts
		err := rows.Scan(id, &n.Unread, &n.Mentions)
		counts[*id] = n
		return err
	})
	return counts, err
}

// FirstUnread returns the oldest unread message in a channel's timeline, or "".
func (c *Cache) FirstUnread(ctx context.Context, channel event.ChannelID) (event.ID, error) {
	return value[event.ID](ctx, c, `
		SELECT id FROM events INDEXED BY events_unread WHERE channel = ? AND unread > 0 AND listed = 1 ORDER BY at, id LIMIT 1`, channel)
}

// MarkRead marks everything in a channel as read.
func (c *Cache) MarkRead(ctx context.Context, channel event.ChannelID) error {
	_, err := c.Writer.ExecContext(ctx, `UPDATE events SET unread = 0 WHERE channel = ? AND unread > 0`, channel)
	return err
}

// Draft returns the unsent text of a place.
func (c *Cache) Draft(ctx context.Context, p Place) (string, error) {
	return value[string](ctx, c, `SELECT text FROM drafts WHERE channel = ? AND root = ?`, p.Channel, p.Root)
}

// SetDraft keeps the unsent text of a place.
func (c *Cache) SetDraft(ctx context.Context, tx *sql.Tx, p Place, text string) (err error) {
	if text == "" {
		_, err = tx.ExecContext(ctx, `DELETE FROM drafts WHERE channel = ? AND root = ?`, p.Channel, p.Root)
	} else {
		_, err = tx.ExecContext(ctx, `REPLACE INTO drafts (channel, root, text) VALUES (?, ?, ?)`, p.Channel, p.Root, text)
	}
	return err
}

// MoveDraft gives the draft of one thread to another.
func (c *Cache) MoveDraft(ctx context.Context, tx *sql.Tx, from, to event.ID) error {
	_, err := tx.ExecContext(ctx, `UPDATE drafts SET root = ? WHERE root = ?`, to, from)
	return err
}
