package store

import (
	"context"
	"database/sql"

	"buzz/relayd/internal/access"
)

// A result is loaded loadRows at a time, until loadBytes are in memory.
const (
	loadRows  = 64
	loadBytes = 4 << 20
)

// A Row is a stored event as it is served.
type Row struct {
	Seq  int64
	Body []byte
}

// A Result holds the events that one read found. It holds no transaction: a
// large one is loaded piece by piece as it is consumed.
type Result struct {
	State   *access.State // the membership that decided what could be seen
	Head    int64         // the highest number on the relay at the time
	Covered int64         // the highest number that the read considered

	store  *Store
	loaded []Row
	rest   []int64
}

func (s *Store) newResult(v view, seqs []int64, covered int64) (*Result, error) {
	r := &Result{State: v.state, Head: v.head, Covered: covered, store: s, rest: seqs}
	return r, r.load(v)
}

func (r *Result) load(v view) error {
	r.loaded = nil
	for size := 0; size < loadBytes && len(r.rest) > 0; {
		n := min(loadRows, len(r.rest))
		rows, err := v.bodies(r.rest[:n])
		if err != nil {
			return err
		}
		for _, row := range rows {
			size += len(row.Body)
		}
		r.loaded, r.rest = append(r.loaded, rows...), r.rest[n:]
	}
	return nil
}

// Each calls fn for each event in order, until it fails. fn may block.
func (r *Result) Each(ctx context.Context, fn func(Row) error) error {
	for {
		for _, row := range r.loaded {
			if err := fn(row); err != nil {
				return err
			}
		}
		if len(r.rest) == 0 {
			return nil
		}
		if err := r.store.read(ctx, r.load); err != nil {
			return err
		}
	}
}

// bodies returns the given events in the given order, without removed ones.
func (s *session) bodies(seqs []int64) ([]Row, error) {
	found, err := collect(s, func(r *sql.Rows, row *Row) error { return r.Scan(&row.Seq, &row.Body) },
		`SELECT seq, body FROM `+eventsVia("")+` WHERE body IS NOT NULL AND seq`+inList("$1"), list(seqs))
	bySeq := make(map[int64]Row, len(found))
	for _, row := range found {
		bySeq[row.Seq] = row
	}
	rows := found[:0]
	for _, seq := range seqs {
		if row, ok := bySeq[seq]; ok {
			rows = append(rows, row)
		}
	}
	return rows, err
}
