package cache

import (
	"context"
	"database/sql"
	"encoding/json"

	"buzz/core/client"
	"buzz/core/database"
	"buzz/core/event"
)

// Follow returns the cursor of a stream, which may be new.
func (c *Cache) Follow(ctx context.Context, tx *sql.Tx, channel event.ChannelID) (client.Cursor, error) {
	var at client.Cursor
	err := tx.QueryRowContext(ctx, `
		INSERT INTO streams (channel) VALUES (?)
		ON CONFLICT DO UPDATE SET seq = seq RETURNING seq, time, complete`, channel).Scan(&at.Seq, &at.Time, &at.Complete)
	return at, err
}

// Advance moves the cursor of streams, and returns those that it completes.
func (c *Cache) Advance(ctx context.Context, tx *sql.Tx, streams []event.ChannelID, to client.Cursor) (completed []event.ChannelID, err error) {
	if to.Complete {
		const query = `SELECT channel FROM streams WHERE complete = 0 AND channel IN (SELECT value FROM json_each(?))`
		if completed, err = database.Select(ctx, tx, query, []any{list(streams)}, scanValue[event.ChannelID]); err != nil {
			return nil, err
		}
	}
	_, err = tx.ExecContext(ctx, `UPDATE streams SET seq = ?, time = ?, complete = ? WHERE channel IN (SELECT value FROM json_each(?))`,
		to.Seq, to.Time, to.Complete, list(streams))
	return completed, err
}

// Complete reports whether a channel's whole history has been copied.
func (c *Cache) Complete(ctx context.Context, channel event.ChannelID) (bool, error) {
	if channel.Sealed() {
		channel = client.Community
	}
	return value[bool](ctx, c, `SELECT complete FROM streams WHERE channel = ?`, channel)
}

// Relay returns what SetRelay was last given, or the zero value.
func (c *Cache) Relay(ctx context.Context) (info client.Info, err error) {
	raw, err := value[[]byte](ctx, c, `SELECT info FROM community`)
	if err != nil {
		return info, err
	}
	return info, json.Unmarshal(raw, &info)
}

// SetRelay keeps what the relay says of itself.
func (c *Cache) SetRelay(ctx context.Context, info client.Info) error {
	raw, err := json.Marshal(info)
	if err != nil {
		return err
	}
	return c.exec(ctx, `UPDATE community SET info = ?`, string(raw))
}
