package cache

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"buzz/core/event"
	"buzz/core/kind"
)

// The values of the column unread.
const (
	read = iota
	unread
	unreadMention
)

// InDirectory reports whether e says who or what is in the community, rather
// than something in a channel.
func InDirectory(e *event.Event) bool { return e.Kind.Replaceable() || e.Kind.Addressable() }

// IsMessage reports whether e is shown as a message.
func IsMessage(e *event.Event) bool { return slices.Contains(kind.Messages(), e.Kind) }

// IsDeletion reports whether e takes its target away.
func IsDeletion(e *event.Event) bool { return e.Kind == kind.Deletion || e.Kind == kind.Removal }

// Store keeps events that the relay has accepted, in any order and however
// often they come. It returns the channels whose content changed.
func (c *Cache) Store(ctx context.Context, tx *sql.Tx, events ...*event.Event) ([]event.ChannelID, error) {
	var changed []event.ChannelID
	for _, e := range events {
		raw, err := json.Marshal(e)
		if err != nil {
			return nil, err
		}
		var channel event.ChannelID
		switch {
		case e.Kind.Ephemeral():
		case InDirectory(e):
			err = replace(ctx, tx, e, string(raw))
		default:
			channel, err = c.add(ctx, tx, e, string(raw))
		}
		if err != nil {
			return nil, err
		}
		if channel != "" && !slices.Contains(changed, channel) {
			changed = append(changed, channel)
		}
	}
	return changed, nil
}

func replace(ctx context.Context, tx *sql.Tx, e *event.Event, raw string) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO directory (kind, author, channel, created_at, id, event) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET created_at = excluded.created_at, id = excluded.id, event = excluded.event
		WHERE excluded.created_at > created_at OR excluded.created_at = created_at AND excluded.id < id`,
		e.Kind, e.PubKey, e.Channel(), e.CreatedAt, e.ID, raw)
	return err
}

// add stores e unless it is there or has been deleted, and returns its channel if it did.
func (c *Cache) add(ctx context.Context, tx *sql.Tx, e *event.Event, raw string) (event.ChannelID, error) {
	var root, target event.ID
	listed, state := false, read
	if IsMessage(e) {
		m := event.ReadMessage(e)
		root, listed = m.Thread.Root, m.Thread.Root == "" || m.Broadcast
		switch {
		case e.PubKey == c.me:
		case slices.Contains(m.Mentions, c.me):
			state = unreadMention
		case listed:
			state = unread
		}
	} else {
		target = e.Target()
	}
	// A reaction or deletion need not name its channel.
	var channel event.ChannelID
	err := tx.QueryRowContext(ctx, `
		INSERT INTO events (id, kind, author, channel, at, listed, root, target, unread, event)
		SELECT ?1, ?2, ?3, coalesce(nullif(?4, ''), (SELECT channel FROM events WHERE id = ?8), ''), ?5, ?6, ?7, ?8,
		       iif((SELECT since FROM community) <= ?5, ?9, 0), ?10
		WHERE NOT EXISTS (SELECT 1 FROM events WHERE target = ?1 AND target != '' AND kind IN (?11, ?12))
		ON CONFLICT DO NOTHING RETURNING channel`,
		e.ID, e.Kind, e.PubKey, e.Channel(), e.Time().UnixMicro(), listed, root, target, state, raw, kind.Deletion, kind.Removal).Scan(&channel)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return "", nil
	case err == nil && IsDeletion(e):
		// The relay has checked the right to delete. Edits go too, as they hold the text.
		_, err = tx.ExecContext(ctx, `DELETE FROM events WHERE id = ?1 OR target = ?1 AND target != '' AND kind = ?2`, target, kind.Edit)
	}
	return channel, err
}

// Forget drops everything of a channel but its drafts.
func (c *Cache) Forget(ctx context.Context, tx *sql.Tx, channel event.ChannelID) error {
	_, err := tx.ExecContext(ctx, `
		DELETE FROM events WHERE channel = ?1;
		DELETE FROM directory WHERE channel = ?1;
		DELETE FROM streams WHERE channel = ?1`, channel)
	return err
}

// Directory returns the stored events of which InDirectory is true.
func (c *Cache) Directory(ctx context.Context) ([]*event.Event, error) {
	return c.events(ctx, `SELECT event FROM directory`)
}
