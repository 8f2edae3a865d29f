// Package unsent is the SQL of a member's own work, which the relay does not
// have. It lies in a file beside the cache, so that it outlasts damage to that.
package unsent

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"buzz/core/database"
	"buzz/core/event"
)

//go:embed migrations
var migrations embed.FS

// A Store is safe for concurrent use.
type Store struct{ *database.DB }

// Open opens or creates the store that belongs to the cache at a path.
func Open(ctx context.Context, cachePath string) (Store, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return Store{}, err
	}
	db, err := database.Open(ctx, strings.TrimSuffix(cachePath, filepath.Ext(cachePath))+".unsent.db", files)
	return Store{db}, err
}

// Adopt copies the drafts and the outbox of a cache of format 1. It may be repeated.
func (s Store) Adopt(ctx context.Context, earlier *sql.Tx) error {
	return s.Write(ctx, func(tx *sql.Tx) error {
		for from, into := range map[string]string{
			`SELECT id, event, refusal FROM outbox ORDER BY position`: `INSERT OR IGNORE INTO outbox (id, event, refusal) VALUES (?, ?, ?)`,
			`SELECT channel, root, text FROM drafts`:                  `INSERT OR IGNORE INTO drafts VALUES (?, ?, ?)`,
		} {
			if _, err := database.Select(ctx, earlier, from, nil, func(rows *sql.Rows, row *[3]string) error {
				if err := rows.Scan(&row[0], &row[1], &row[2]); err != nil {
					return err
				}
				_, err := tx.ExecContext(ctx, into, row[0], row[1], row[2])
				return err
			}); err != nil {
				return err
			}
		}
		return nil
	})
}

// Device returns the names under which this device publishes its read state.
func (s Store) Device(ctx context.Context) (slot, id string, err error) {
	err = s.Reader.QueryRowContext(ctx, `SELECT slot, id FROM device`).Scan(&slot, &id)
	return slot, id, err
}

// A Draft is the unsent text of a channel, or of the thread under Root.
type Draft struct {
	Channel event.ChannelID
	Root    event.ID
	Text    string
}

// Drafts returns all drafts.
func (s Store) Drafts(ctx context.Context) ([]Draft, error) {
	return database.Select(ctx, s.Reader, `SELECT channel, root, text FROM drafts`, nil, func(rows *sql.Rows, d *Draft) error {
		return rows.Scan(&d.Channel, &d.Root, &d.Text)
	})
}

// SetDraft keeps a draft, or drops one whose text is empty.
func (s Store) SetDraft(ctx context.Context, tx *sql.Tx, d Draft) (err error) {
	if d.Text == "" {
		_, err = tx.ExecContext(ctx, `DELETE FROM drafts WHERE channel = ? AND root = ?`, d.Channel, d.Root)
	} else {
		_, err = tx.ExecContext(ctx, `REPLACE INTO drafts VALUES (?, ?, ?)`, d.Channel, d.Root, d.Text)
	}
	return err
}

// Rethread gives all that waits in one thread to another.
func (s Store) Rethread(ctx context.Context, tx *sql.Tx, from, to event.ID) error {
	_, err := tx.ExecContext(ctx, `
		UPDATE drafts SET root = ?2 WHERE root = ?1;
		UPDATE attachments SET root = ?2 WHERE root = ?1;
		UPDATE scheduled SET event = replace(event, '["e","' || ?1, '["e","' || ?2)`, from, to)
	return err
}

// An Attachment is a file of a draft. Until File has a URL, it is at Path or in Data.
type Attachment struct {
	ID      string
	Channel event.ChannelID
	Root    event.ID
	File    event.File
	Path    string
	Data    []byte
}

// Attachments returns all attachments, oldest first.
func (s Store) Attachments(ctx context.Context) ([]Attachment, error) {
	const query = `SELECT id, channel, root, name, file, path, data FROM attachments ORDER BY position`
	return database.Select(ctx, s.Reader, query, nil, func(rows *sql.Rows, a *Attachment) error {
		var raw []byte
		if err := rows.Scan(&a.ID, &a.Channel, &a.Root, &a.File.Name, &raw, &a.Path, &a.Data); err != nil {
			return err
		}
		return json.Unmarshal(raw, &a.File)
	})
}

// Attach keeps an attachment, or its new state.
func (s Store) Attach(ctx context.Context, tx *sql.Tx, a Attachment) error {
	raw, err := json.Marshal(a.File)
	if err == nil {
		_, err = tx.ExecContext(ctx, `
			INSERT INTO attachments (id, channel, root, name, file, path, data) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
			ON CONFLICT (id) DO UPDATE SET name = ?4, file = ?5, path = ?6, data = ?7`,
			a.ID, a.Channel, a.Root, a.File.Name, string(raw), a.Path, a.Data)
	}
	return err
}

// Detach drops an attachment.
func (s Store) Detach(ctx context.Context, tx *sql.Tx, id string) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM attachments WHERE id = ?`, id)
	return err
}

// A Scheduled is a message to be sent later.
type Scheduled struct {
	ID    string
	Due   time.Time
	Event *event.Event
}

// Scheduled returns what is to be sent later, soonest first.
func (s Store) Scheduled(ctx context.Context) ([]Scheduled, error) {
	return database.Select(ctx, s.Reader, `SELECT id, due, event FROM scheduled ORDER BY due, rowid`, nil, func(rows *sql.Rows, m *Scheduled) error {
		var due int64
		var raw []byte
		if err := rows.Scan(&m.ID, &due, &raw); err != nil {
			return err
		}
		m.Due = time.Unix(due, 0)
		return json.Unmarshal(raw, &m.Event)
	})
}

// Schedule keeps a message for later.
func (s Store) Schedule(ctx context.Context, tx *sql.Tx, m Scheduled) error {
	raw, err := json.Marshal(m.Event)
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT INTO scheduled VALUES (?, ?, ?)`, m.ID, m.Due.Unix(), string(raw))
	}
	return err
}

// Unschedule drops a scheduled message. It returns sql.ErrNoRows if that has gone already.
func (s Store) Unschedule(ctx context.Context, tx *sql.Tx, id string) error {
	return tx.QueryRowContext(ctx, `DELETE FROM scheduled WHERE id = ? RETURNING id`, id).Scan(&id)
}
