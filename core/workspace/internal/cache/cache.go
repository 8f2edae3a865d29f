// Package cache is the SQL of a member's copy of a community.
package cache

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"

	"buzz/core/database"
	"buzz/core/event"
)

//go:embed migrations
var migrations embed.FS

// A Cache is safe for concurrent use.
type Cache struct {
	*database.DB
	me event.PubKey
}

// Open opens or creates the cache at path, as the member me sees it.
func Open(ctx context.Context, path string, me event.PubKey) (*Cache, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	db, err := database.Open(ctx, path, files)
	if err != nil {
		return nil, err
	}
	return &Cache{DB: db, me: me}, nil
}

// events runs a query whose one column is an event.
func (c *Cache) events(ctx context.Context, query string, args ...any) ([]*event.Event, error) {
	return collect(ctx, c, query, args, func(rows *sql.Rows, e **event.Event) error {
		var raw sql.RawBytes
		if err := rows.Scan(&raw); err != nil {
			return err
		}
		return json.Unmarshal(raw, e)
	})
}

func collect[T any](ctx context.Context, c *Cache, query string, args []any, scan func(*sql.Rows, *T) error) ([]T, error) {
	rows, err := c.Reader.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	return database.Collect(rows, scan)
}

// value runs a query for one value, which is zero if there is no row.
func value[T any](ctx context.Context, c *Cache, query string, args ...any) (T, error) {
	var v T
	err := c.Reader.QueryRowContext(ctx, query, args...).Scan(&v)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return v, err
}

// list returns values in the form that json_each reads.
func list[T ~string](values []T) string {
	b, _ := json.Marshal(append([]T{}, values...)) // strings always marshal
	return string(b)
}
