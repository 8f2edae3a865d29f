package worker

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"time"

	"buzz/core/client"
	"buzz/core/database"
	"buzz/core/event"
	"buzz/core/identity"
	"buzz/core/internal/outbox"
)

//go:embed migrations/*.sql
var migrations embed.FS

// A queue is an agent's durable state. A mention changes state in the same
// transaction that queues the event which says so.
type queue struct {
	db        *database.DB
	key       *identity.Key
	log       *slog.Logger
	since     int64
	outbox    *outbox.Outbox
	delivered chan struct{} // signalled when the outbox has moved
}

// A mention is a row of the queue.
type mention struct {
	id      event.ID
	channel event.ChannelID
	asker   event.PubKey
	receipt event.Receipt
}

func (m mention) turn(state event.TurnState, reason string) event.Turn {
	return event.Turn{Channel: m.channel, Mention: m.id, State: state, Reason: reason, Receipt: m.receipt}
}

func openQueue(ctx context.Context, cfg Config) (*queue, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	db, err := database.Open(ctx, filepath.Join(cfg.Dir, "queue.db"), files)
	if err != nil {
		return nil, err
	}
	q := &queue{db: db, key: cfg.Client.Key(), log: cfg.Log, delivered: make(chan struct{}, 1)}
	q.outbox = outbox.New(db, outbox.Hooks{Redated: q.redated, Changed: q.moved})
	err = db.Write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT INTO beginning SELECT ? WHERE NOT EXISTS (SELECT 1 FROM beginning)`, cfg.Since.Unix()); err != nil {
			return err
		}
		if err := tx.QueryRowContext(ctx, `SELECT at FROM beginning`).Scan(&q.since); err != nil {
			return err
		}
		return q.failInterrupted(ctx, tx)
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the agent's queue: %w", err), db.Close())
	}
	return q, nil
}

const interrupted = "Buzz was closed on the agent's computer before this was finished. Check what was done, then ask again."

// failInterrupted ends a turn that was under way at a crash. It may have acted,
// so running it again is for a person to decide.
func (q *queue) failInterrupted(ctx context.Context, tx *sql.Tx) error {
	m, found, err := oldest(ctx, tx, event.TurnWorking)
	if err != nil || !found {
		return err
	}
	m.receipt = settled(m.receipt)
	_, err = q.advance(ctx, tx, event.TurnWorking, m.turn(event.TurnFailed, interrupted))
	return err
}

type rowQuerier interface {
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

func oldest(ctx context.Context, db rowQuerier, state event.TurnState) (mention, bool, error) {
	return scanMention(db.QueryRowContext(ctx, `SELECT id, channel, asker, receipt FROM mentions WHERE state = ? ORDER BY position LIMIT 1`, state))
}

func find(ctx context.Context, tx *sql.Tx, id event.ID) (mention, bool, error) {
	return scanMention(tx.QueryRowContext(ctx, `SELECT id, channel, asker, receipt FROM mentions WHERE id = ?`, id))
}

func scanMention(row *sql.Row) (m mention, found bool, err error) {
	var receipt []byte
	if err := row.Scan(&m.id, &m.channel, &m.asker, &receipt); errors.Is(err, sql.ErrNoRows) {
		return m, false, nil
	} else if err != nil {
		return m, false, fmt.Errorf("read the agent's queue: %w", err)
	}
	err = json.Unmarshal(receipt, &m.receipt)
	return m, true, err
}

// add queues m, and reports whether it is new.
func (q *queue) add(ctx context.Context, tx *sql.Tx, m mention) (bool, error) {
	return changedRow(tx.ExecContext(ctx, `INSERT INTO mentions (id, channel, asker, state) VALUES (?, ?, ?, ?) ON CONFLICT (id) DO NOTHING`,
		m.id, m.channel, m.asker, event.TurnQueued))
}

func (q *queue) waiting(ctx context.Context, tx *sql.Tx) (n int, err error) {
	err = tx.QueryRowContext(ctx, `SELECT count(*) FROM mentions WHERE state = ?`, event.TurnQueued).Scan(&n)
	return n, err
}

// advance moves a mention from one state to t's, and queues the signed
// messages and then t. It does nothing, and returns false, if the mention has
// already left that state.
func (q *queue) advance(ctx context.Context, tx *sql.Tx, from event.TurnState, t event.Turn, messages ...*event.Event) (bool, error) {
	moved, err := changedRow(tx.ExecContext(ctx, `UPDATE mentions SET state = ?, receipt = '{}' WHERE id = ? AND state = ?`, t.State, t.Mention, from))
	if err != nil || !moved {
		return false, err
	}
	for _, e := range append(messages, q.key.Sign(t.Event())) {
		if err := q.outbox.Add(ctx, tx, e); err != nil {
			return false, err
		}
	}
	return true, nil
}

// commit is advance in a transaction of its own, which a cancel cannot undo.
func (q *queue) commit(ctx context.Context, from event.TurnState, t event.Turn, messages ...*event.Event) (moved bool, err error) {
	ctx = context.WithoutCancel(ctx)
	err = q.db.Write(ctx, func(tx *sql.Tx) error {
		moved, err = q.advance(ctx, tx, from, t, messages...)
		return err
	})
	if err != nil {
		return false, fmt.Errorf("record a turn as %s: %w", t.State, err)
	}
	return moved, nil
}

// send queues the signed event e.
func (q *queue) send(ctx context.Context, e *event.Event) error {
	ctx = context.WithoutCancel(ctx)
	return q.db.Write(ctx, func(tx *sql.Tx) error { return q.outbox.Add(ctx, tx, e) })
}

func (q *queue) saveReceipt(ctx context.Context, id event.ID, r event.Receipt) error {
	raw, err := json.Marshal(r)
	if err == nil {
		_, err = q.db.Writer.ExecContext(context.WithoutCancel(ctx), `UPDATE mentions SET receipt = ? WHERE id = ?`, string(raw), id)
	}
	return err
}

func (q *queue) cursor(ctx context.Context, channel event.ChannelID) (c client.Cursor, err error) {
	err = q.db.Writer.QueryRowContext(ctx, `SELECT seq, time, complete FROM cursors WHERE channel = ?`, channel).Scan(&c.Seq, &c.Time, &c.Complete)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return c, err
}

func (q *queue) saveCursor(ctx context.Context, tx *sql.Tx, b client.Batch) error {
	for _, channel := range b.Streams {
		_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO cursors VALUES (?, ?, ?, ?)`, channel, b.Cursor.Seq, b.Cursor.Time, b.Cursor.Complete)
		if err != nil {
			return err
		}
	}
	return nil
}

func changedRow(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// drain waits, for at most limit, until the outbox has nothing left to send.
func (q *queue) drain(ctx context.Context, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for q.db.Writer.QueryRowContext(ctx, `SELECT 1 FROM outbox WHERE refusal = '' LIMIT 1`).Scan(new(int)) == nil {
		select {
		case <-q.delivered:
		case <-ctx.Done():
		}
	}
}
