package store

import (
	"time"

	"buzz/core/event"
	"buzz/relayd/internal/access"
	"buzz/relayd/internal/audit"
)

// A Tx is a write in progress. It sees its own changes.
type Tx struct {
	session *session
	pending *version
	begun   bool
}

// Write runs fn and commits what it changed, unless it fails. The changes are
// on disk when Write returns. Only one goroutine at a time may call it.
func (s *Store) Write(fn func(*Tx) error) error {
	last := s.latest.Load()
	tx := &Tx{session: s.writer, pending: &version{
		community: last.community, state: last.state, head: last.head, lastEntry: last.lastEntry,
	}}
	err := fn(tx)
	if !tx.begun {
		return err
	}
	if err == nil {
		last.next.Store(tx.pending)
		err = s.writer.exec(`COMMIT`)
	}
	if err != nil {
		_ = s.writer.exec(`ROLLBACK`) // fails if the fault has already ended the transaction
		return err
	}
	s.latest.Store(tx.pending)
	return nil
}

// exec begins the transaction at the first change, so that ephemeral events
// and refusals never touch the disk.
func (tx *Tx) exec(query string, args ...any) error {
	if !tx.begun {
		if err := tx.session.exec(beginWrite); err != nil {
			return err
		}
		tx.begun = true
	}
	return tx.session.exec(query, args...)
}

// State returns the membership with the changes so far.
func (tx *Tx) State() *access.State { return tx.pending.state }

// Head returns the number of the last event so far.
func (tx *Tx) Head() int64 { return tx.pending.head }

// SetCommunity remembers c. Its relay key must never change.
func (tx *Tx) SetCommunity(c Community) error {
	if tx.pending.community == c {
		return nil
	}
	if tx.pending.community.Relay == "" {
		tx.pending.lastEntry = audit.Origin(c.Relay)
	}
	tx.pending.community = c
	return tx.exec(`INSERT INTO community (relay, name) VALUES ($1, $2)
		ON CONFLICT (relay) DO UPDATE SET name = excluded.name`, string(c.Relay), c.Name)
}

// record adds a link to the audit chain.
func (tx *Tx) record(action audit.Action, actor event.PubKey, object, detail string) error {
	e := audit.Entry{At: time.Now().Unix(), Action: action, Actor: actor, Object: object, Detail: detail}.After(tx.pending.lastEntry)
	tx.pending.lastEntry = e
	return tx.exec(`INSERT INTO audit (n, at, action, actor, object, detail, hash) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		e.N, e.At, string(action), string(actor), object, detail, e.Hash)
}
