// Package cache is the SQL of a member's copy of a community. It holds nothing
// that the relay does not have, so a damaged one is simply begun again.
package cache

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"sync"

	"buzz/core/database"
	"buzz/core/event"
	"buzz/core/fault"
)

//go:embed migrations
var migrations embed.FS

var errUnreadable = errors.New("a stored event cannot be read")

// A Cache is safe for concurrent use.
type Cache struct {
	path    string
	me      event.PubKey
	damaged chan struct{}

	mu sync.RWMutex // held for writing while db is replaced
	db *database.DB
}

// Open opens or creates the cache at path, as the member me sees it. One that is
// too damaged to open is replaced, once salvage has taken what HandOver would give.
func Open(ctx context.Context, path string, me event.PubKey, salvage func(earlier *sql.Tx) error) (*Cache, error) {
	c := &Cache{path: path, me: me, damaged: make(chan struct{}, 1)}
	err := c.open(ctx)
	if isDamage(err) {
		_ = database.Peek(ctx, path, salvage) // those tables may have gone, or be damaged too
		err = c.Reset(ctx)
	}
	return c, err
}

func (c *Cache) open(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	db, err := database.Open(ctx, c.path, files)
	if err != nil {
		return err
	}
	if err := db.Write(ctx, func(tx *sql.Tx) error { return c.upgrade(ctx, tx) }); err != nil {
		return errors.Join(err, db.Close())
	}
	c.db = db
	return nil
}

// Damaged signals that a read or a write has found the file damaged; see Reset.
func (c *Cache) Damaged() <-chan struct{} { return c.damaged }

// Reset replaces the file with an empty one.
func (c *Cache) Reset(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.db != nil {
		_ = c.db.Close() // it is about to go
	}
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Remove(c.path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	select {
	case <-c.damaged:
	default:
	}
	return c.open(ctx)
}

// Close closes the file.
func (c *Cache) Close() error { return c.use((*database.DB).Close) }

func isDamage(err error) bool { return database.Damaged(err) || errors.Is(err, errUnreadable) }

// use is the one way to the database. It must not be called from within f.
func (c *Cache) use(f func(*database.DB) error) error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	err := f(c.db)
	if !isDamage(err) {
		return err
	}
	select {
	case c.damaged <- struct{}{}:
	default:
	}
	return &fault.Problem{Class: ErrDamaged, Cause: err,
		What: "This computer's copy of the community was damaged, and is being fetched again.", Next: "Your drafts and unsent messages are safe."}
}

// ErrDamaged is the class of the errors that go with a signal on Damaged.
var ErrDamaged = errors.New("damaged cache")

// Write runs fn in a transaction. Of c's methods, fn may call only those that take one.
func (c *Cache) Write(ctx context.Context, fn func(*sql.Tx) error) error {
	return c.use(func(db *database.DB) error { return db.Write(ctx, fn) })
}

func (c *Cache) exec(ctx context.Context, query string, args ...any) error {
	return c.Write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, query, args...)
		return err
	})
}

// events runs a query whose one column is an event.
func (c *Cache) events(ctx context.Context, query string, args ...any) ([]*event.Event, error) {
	return collect(ctx, c, query, args, scanJSON[*event.Event])
}

func scanJSON[T any](rows *sql.Rows, v *T) error {
	var raw sql.RawBytes
	if err := rows.Scan(&raw); err != nil {
		return err
	}
	if err := json.Unmarshal(raw, v); err != nil {
		return errors.Join(errUnreadable, err)
	}
	return nil
}

func scanValue[T any](rows *sql.Rows, v *T) error { return rows.Scan(v) }

func collect[T any](ctx context.Context, c *Cache, query string, args []any, scan func(*sql.Rows, *T) error) (all []T, err error) {
	err = c.use(func(db *database.DB) error {
		all, err = database.Select(ctx, db.Reader, query, args, scan)
		return err
	})
	return all, err
}

// value runs a query for one value, which is zero if there is no row.
func value[T any](ctx context.Context, c *Cache, query string, args ...any) (v T, err error) {
	all, err := collect(ctx, c, query, args, scanValue[T])
	if len(all) > 0 {
		v = all[0]
	}
	return v, err
}

// list returns values in the form that json_each reads.
func list[T ~string](values []T) string {
	b, _ := json.Marshal(append([]T{}, values...)) // strings always marshal
	return string(b)
}
