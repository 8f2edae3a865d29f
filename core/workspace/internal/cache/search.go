package cache

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"strings"

	"buzz/core/event"
	"buzz/core/search"
)

// facet returns the term that stands for something about a message other than
// its words. No word has an underscore.
func facet[T ~string](name string, value T) string {
	return "_" + name + "_" + strings.ReplaceAll(search.Terms(string(value)), " ", "")
}

func (w *writer) index(n int64, e *event.Event, text string) {
	m := event.ReadMessage(e)
	terms := []string{search.Terms(event.Caption(text, m.Files)), facet("from", e.PubKey), facet("in", e.Channel())}
	for _, f := range m.Files {
		terms = append(terms, search.Terms(f.Name))
	}
	for _, topic := range m.Topics {
		terms = append(terms, search.Terms(topic))
	}
	for _, t := range search.Traits(e, text) {
		terms = append(terms, facet("has", t))
	}
	w.exec(`INSERT OR REPLACE INTO search (rowid, terms) VALUES (?, ?)`, n, strings.Join(terms, " "))
}

// stored runs a query for one event's n, the event and a text.
func (w *writer) stored(query string, args ...any) (n int64, e *event.Event, text string) {
	var raw []byte
	if w.row(query, args, &n, &raw, &text) {
		if err := json.Unmarshal(raw, &e); err != nil {
			w.err, e = errors.Join(errUnreadable, err), nil
		}
	}
	return n, e, text
}

// reindex has a message found by its present text alone.
func (w *writer) reindex(id event.ID) {
	n, e, edit := w.stored(`
		SELECT n, event, coalesce((
			SELECT event ->> 'content' FROM events
			WHERE target = m.id AND target != '' AND kind = 40003 AND channel = m.channel AND (author = m.author OR channel NOT LIKE 'sealed-%')
			ORDER BY at DESC, id DESC LIMIT 1), '')
		FROM events m WHERE id = ?`, id)
	if e != nil && IsMessage(e) {
		w.index(n, e, cmp.Or(edit, e.Content))
	}
}

// reindexCanvas has a channel's canvas found by its newest revision alone.
func (w *writer) reindexCanvas(channel event.ChannelID) {
	const newest = ` FROM events WHERE kind = 40100 AND channel = ? ORDER BY at DESC LIMIT `
	w.exec(`DELETE FROM search WHERE rowid IN (SELECT n`+newest+`1 OFFSET 1)`, channel)
	if n, e, _ := w.stored(`SELECT n, event, ''`+newest+`1`, channel); e != nil {
		w.index(n, e, e.Content)
	}
}

// A Search selects messages and canvases.
type Search struct {
	Phrases      []string // from search.Phrases
	Prefix       bool     // the last phrase may end within a word
	From         []event.PubKey
	In           []event.ChannelID
	Has          []search.Trait
	Since, Until int64 // microseconds; Until is exclusive, or 0
}

// A Hit is a match, with the Search.Until that goes on after it.
type Hit struct {
	*event.Event
	Next int64
}

// Search returns the newest limit matches.
func (c *Cache) Search(ctx context.Context, s Search, limit int) ([]Hit, error) {
	var all []string
	for _, phrase := range s.Phrases {
		all = append(all, `"`+phrase+`"`) // terms hold no quotes
	}
	if s.Prefix && len(all) > 0 {
		all[len(all)-1] += "*"
	}
	all = append(append(all, anyOf("from", s.From)...), anyOf("in", s.In)...)
	for _, t := range s.Has {
		all = append(all, facet("has", t))
	}
	query, args := `
		SELECT n, event FROM (
			SELECT rowid AS hit FROM search WHERE rowid >= ?1 AND rowid < ?2 AND search MATCH ?4 ORDER BY rowid DESC LIMIT ?3
		) JOIN events ON n = hit ORDER BY n DESC`, []any{s.Since, cmp.Or(s.Until, math.MaxInt64), limit, strings.Join(all, " AND ")}
	if len(all) == 0 {
		query, args = `SELECT n, event FROM events WHERE n >= ?1 AND n < ?2 AND (listed = 1 OR root != '') ORDER BY n DESC LIMIT ?3`, args[:3]
	}
	return collect(ctx, c, query, args, func(rows *sql.Rows, h *Hit) error {
		var raw sql.RawBytes
		if err := rows.Scan(&h.Next, &raw); err != nil {
			return err
		}
		if err := json.Unmarshal(raw, &h.Event); err != nil {
			return errors.Join(errUnreadable, err)
		}
		return nil
	})
}

func anyOf[T ~string](name string, values []T) []string {
	if len(values) == 0 {
		return nil
	}
	terms := make([]string, len(values))
	for i, v := range values {
		terms[i] = facet(name, v)
	}
	return []string{"(" + strings.Join(terms, " OR ") + ")"}
}
