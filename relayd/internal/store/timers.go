package store

import (
	"database/sql"

	"buzz/core/kind"
)

// A Timer is something that the relay must do later, even after a restart.
type Timer struct {
	Kind    kind.Kind
	Subject string
}

// SetTimer makes t due at a Unix time, or clears it if that is 0.
func (tx *Tx) SetTimer(t Timer, due int64) {
	if due == 0 {
		tx.exec(`DELETE FROM timers WHERE kind = $1 AND subject = $2`, t.Kind, t.Subject)
		return
	}
	tx.exec(`INSERT INTO timers (kind, subject, due) VALUES ($1, $2, $3)
		ON CONFLICT (kind, subject) DO UPDATE SET due = excluded.due`, t.Kind, t.Subject, due)
}

// Due returns when t is due, or 0.
func (tx *Tx) Due(t Timer) int64 {
	return tx.number(`SELECT COALESCE(MIN(due), 0) FROM timers WHERE kind = $1 AND subject = $2`, t.Kind, t.Subject)
}

// NextDue returns when the first timer is due, or 0.
func (tx *Tx) NextDue() int64 { return tx.number(`SELECT COALESCE(MIN(due), 0) FROM timers`) }

// TakeDue clears and returns some of the timers that are due by now.
func (tx *Tx) TakeDue(now int64) []Timer {
	timers := all(tx, func(r *sql.Rows, t *Timer) error { return r.Scan(&t.Kind, &t.Subject) },
		`SELECT kind, subject FROM timers WHERE due <= $1 ORDER BY due LIMIT 256`, now)
	for _, t := range timers {
		tx.SetTimer(t, 0)
	}
	return timers
}
