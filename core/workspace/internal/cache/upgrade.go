package cache

import (
	"context"
	"database/sql"

	"buzz/core/database"
	"buzz/core/event"
)

func hasTable(ctx context.Context, tx *sql.Tx, name string) (has bool, err error) {
	err = tx.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = ?`, name).Scan(&has)
	return has, err
}

// upgrade stores the events of format 1 again, which SQL alone cannot do.
func (c *Cache) upgrade(ctx context.Context, tx *sql.Tx) error {
	const step = 5000
	if has, err := hasTable(ctx, tx, "earlier_events"); err != nil || !has {
		return err
	}
	var last int64
	if err := tx.QueryRowContext(ctx, `SELECT coalesce(max(rowid), 0) FROM earlier_events`).Scan(&last); err != nil {
		return err
	}
	for from := int64(0); from < last; from += step {
		events, err := database.Select(ctx, tx, `SELECT event FROM earlier_events WHERE rowid > ? AND rowid <= ?`, []any{from, from + step}, scanJSON[*event.Event])
		if err != nil {
			return err
		}
		if _, err := c.Store(ctx, tx, events...); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, `
		UPDATE events SET unread = 0 WHERE unread != 0 AND id IN (SELECT id FROM earlier_events WHERE unread = 0);
		DROP TABLE earlier_events`)
	return err
}

// HandOver gives take the tables drafts and outbox, which format 1 kept here,
// and then drops them. If they have gone it does nothing.
func (c *Cache) HandOver(ctx context.Context, take func(earlier *sql.Tx) error) error {
	return c.Write(ctx, func(tx *sql.Tx) error {
		if has, err := hasTable(ctx, tx, "outbox"); err != nil || !has {
			return err
		}
		if err := take(tx); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DROP TABLE drafts; DROP TABLE outbox`)
		return err
	})
}
