package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"buzz/core/event"
	"buzz/relayd/internal/audit"
)

const selectEntries = `SELECT n, at, action, actor, object, detail, hash FROM audit`

func scanEntry(r *sql.Rows, e *audit.Entry) error {
	return r.Scan(&e.N, &e.At, &e.Action, &e.Actor, &e.Object, &e.Detail, &e.Hash)
}

// A Damage is the first place at which a database is not what its relay wrote.
type Damage struct {
	Entry  int64 // of the audit chain
	Reason string
}

func (d *Damage) Error() string { return fmt.Sprintf("audit entry %d: %s", d.Entry, d.Reason) }

// Totals counts what Verify checked.
type Totals struct{ Events, Entries int64 }

// Verify checks the audit chain, every signature, and that the chain and the
// log agree on what was stored and removed. If not, it returns a *Damage.
func (s *Store) Verify(ctx context.Context) (Totals, error) {
	// It takes a reader for itself, since the relay may be another process.
	v := &verifier{session: <-s.readers, last: audit.Origin(s.Community().Relay)}
	defer func() { s.readers <- v.session }()
	if err := v.exec(beginRead); err != nil {
		return Totals{}, err
	}
	defer v.exec(`ROLLBACK`) //nolint:errcheck // nothing was written
	err := v.run(ctx)
	return Totals{Events: v.events, Entries: v.last.N}, err
}

type verifier struct {
	*session
	removed map[event.ID]bool // by the chain's account
	last    audit.Entry
	events  int64
}

func (v *verifier) run(ctx context.Context) error {
	ids, err := collect(v.session, func(r *sql.Rows, id *event.ID) error { return r.Scan(id) },
		`SELECT object FROM audit WHERE action IN ($1, $2)`, audit.EventDeleted, audit.EventReplaced)
	if err != nil {
		return err
	}
	v.removed = make(map[event.ID]bool, len(ids))
	for _, id := range ids {
		v.removed[id] = true
	}
	for ctx.Err() == nil {
		entries, err := collect(v.session, scanEntry, selectEntries+` WHERE n > $1 ORDER BY n LIMIT 256`, v.last.N)
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			return v.checkEnd()
		}
		if err := v.checkAll(entries); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// A logged is a whole row of the log.
type logged struct {
	Stored
	body []byte
}

// checkAll checks a run of entries, and their signatures in parallel.
func (v *verifier) checkAll(entries []audit.Entry) error {
	from, reasons := v.last.N+1, make([]string, len(entries))
	var signatures errgroup.Group
	signatures.SetLimit(runtime.GOMAXPROCS(0))
	for i, entry := range entries {
		want := entry.After(v.last)
		switch v.last = entry; {
		case entry.N != want.N:
			reasons[i] = "it is missing"
		case !bytes.Equal(entry.Hash, want.Hash):
			reasons[i] = "its hash does not follow from its content and the entry before"
		case entry.Action == audit.EventCreated:
			v.events++
			row, err := first(v.session, func(r *sql.Rows, l *logged) error { return r.Scan(append(l.fields(), &l.body)...) },
				`SELECT `+storedColumns+`, body FROM events WHERE id = $1`, entry.Object)
			signatures.Go(func() error {
				if reason := v.checkEvent(entry, row); reason != "" {
					reasons[i] = "event " + entry.Object + " " + reason
				}
				return err
			})
		}
	}
	if err := signatures.Wait(); err != nil {
		return err
	}
	for i, reason := range reasons {
		if reason != "" {
			return &Damage{Entry: from + int64(i), Reason: reason}
		}
	}
	return nil
}

// checkEvent says what is wrong with the event that entry records, or "".
func (v *verifier) checkEvent(entry audit.Entry, row *logged) string {
	var e event.Event
	switch {
	case row == nil:
		return "is missing"
	case placement(row.Seq, row.Audience) != entry.Detail:
		return "was moved"
	case row.Removed && !v.removed[row.ID]:
		return "was erased, though nobody deleted it"
	case row.Removed:
		return ""
	case v.removed[row.ID]:
		return "was deleted, and is there again"
	case json.Unmarshal(row.body, &e) != nil || e.Verify() != nil:
		return "does not match its signature"
	case e.ID != row.ID || e.PubKey != row.PubKey || e.Kind != row.Kind || e.CreatedAt != row.CreatedAt:
		return "does not match its row"
	}
	return ""
}

// checkEnd looks for events that the chain does not know.
func (v *verifier) checkEnd() error {
	stray, err := first(v.session, scanStored, `SELECT `+storedColumns+` FROM events WHERE seq < 1 OR seq > $1 ORDER BY seq LIMIT 1`, v.events)
	if stray == nil {
		return err
	}
	return &Damage{Entry: v.last.N + 1, Reason: fmt.Sprintf("it is missing, so nothing accounts for event %s", stray.ID)}
}
