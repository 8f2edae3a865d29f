package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"buzz/core/event"
	"buzz/relayd/internal/access"
)

// The limits on the rows of one filter.
const (
	MaxRows           = 1000
	defaultSearchRows = 100
	maxSearchRows     = 500
	// rankedMatches is how many of the newest matches a search ranks, so that a
	// common word costs no more in a long history than in a short one.
	rankedMatches = 1000

	// One step of a catch-up finds at most stepRows events for each filter,
	// among at most stepSpan numbers.
	stepRows = 1000
	stepSpan = 50_000
)

// A match is an event that a filter found.
type match struct {
	seq       int64
	createdAt int64
	id        string
}

func scanMatch(r *sql.Rows, m *match) error { return r.Scan(&m.seq, &m.createdAt, &m.id) }
func scanSeq(r *sql.Rows, seq *int64) error { return r.Scan(seq) }

// Query finds what viewer can see of the events that match any filter: newest
// first, or best first if the filters search.
func (s *Store) Query(ctx context.Context, viewer access.Actor, filters []event.Filter) (result *Result, err error) {
	err = s.read(ctx, func(v view) error {
		var all []match
		for i := range filters {
			q := &query{view: v, viewer: viewer}
			text := q.page(&filters[i])
			matches, err := collect(v.session, scanMatch, text, q.args...)
			if err != nil {
				return err
			}
			all = append(all, matches...)
		}
		if len(filters) > 1 && filters[0].Search == "" {
			slices.SortFunc(all, func(a, b match) int { return cmp.Or(cmp.Compare(b.createdAt, a.createdAt), cmp.Compare(a.id, b.id)) })
		}
		seqs, seen := make([]int64, 0, len(all)), make(map[int64]bool, len(all))
		for _, m := range all {
			if !seen[m.seq] {
				seqs, seen[m.seq] = append(seqs, m.seq), true
			}
		}
		result, err = s.newResult(v, seqs, v.head)
		return err
	})
	return result, err
}

// page returns the statement for the rows of one filter.
func (q *query) page(f *event.Filter) string {
	if f.Search == "" {
		return `SELECT e.seq, e.created_at, e.id` + q.from(f) + ` ORDER BY e.created_at DESC, e.id` + q.limit(f, MaxRows, MaxRows)
	}
	return `SELECT seq, created_at, id FROM (SELECT e.seq, e.created_at, e.id, ` + searchRank + ` AS score` + q.from(f) +
		` ORDER BY ` + searchNewest + ` LIMIT ` + strconv.Itoa(rankedMatches) + `) AS newest ORDER BY score, created_at DESC, id` +
		q.limit(f, defaultSearchRows, maxSearchRows)
}

func (q *query) limit(f *event.Filter, usual, most int) string {
	if f.Limit != nil {
		usual = min(*f.Limit, most)
	}
	// The sum keeps SQLite from compiling the statement again for each value.
	return " LIMIT " + q.arg(usual) + " + 0"
}

// After takes one short step of a catch-up. It finds what viewer can see of the
// matching events numbered above after, up to the result's Covered, in order.
func (s *Store) After(ctx context.Context, viewer access.Actor, filters []event.Filter, after int64) (result *Result, err error) {
	err = s.read(ctx, func(v view) error {
		covered := min(min(after, v.head)+stepSpan, v.head)
		var all []int64
		for i := range filters {
			q := &query{view: v, viewer: viewer}
			text := `SELECT e.seq` + q.from(&filters[i]) + ` AND e.seq > ` + q.arg(after) + ` AND e.seq <= ` + q.arg(covered) +
				` ORDER BY e.seq LIMIT ` + strconv.Itoa(stepRows)
			seqs, err := collect(v.session, scanSeq, text, q.args...)
			if err != nil {
				return err
			}
			if len(seqs) == stepRows {
				covered = seqs[stepRows-1]
			}
			all = append(all, seqs...)
		}
		all = slices.DeleteFunc(all, func(seq int64) bool { return seq > covered })
		slices.Sort(all)
		result, err = s.newResult(v, slices.Compact(all), covered)
		return err
	})
	return result, err
}

// Count returns how many events viewer can see that match any filter.
func (s *Store) Count(ctx context.Context, viewer access.Actor, filters []event.Filter) (n int64, err error) {
	err = s.read(ctx, func(v view) error {
		q := &query{view: v, viewer: viewer}
		selects := make([]string, len(filters))
		for i := range filters {
			selects[i] = `SELECT e.seq` + q.from(&filters[i])
		}
		n, err = v.number(`SELECT COUNT(*) FROM (`+strings.Join(selects, " UNION ")+`) AS matches`, q.args...)
		return err
	})
	return n, err
}
