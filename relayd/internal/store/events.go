package store

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"strconv"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/internal/access"
	"buzz/relayd/internal/audit"
)

// A Place is where an event stands in the community.
type Place struct {
	Audience access.Audience
	Root     event.ID // "" at the top level
	Depth    int
}

// A Record is an event that is ready to be stored.
type Record struct {
	Place
	Event   *event.Event
	Body    []byte           // from Encode
	Terms   string           // from search.Terms; "" if it is not searchable
	Address sql.Null[string] // an author has one event of a kind at an address
}

// A Stored is what is known of an event in the log.
type Stored struct {
	Place
	Seq       int64
	ID        event.ID
	PubKey    event.PubKey
	Kind      kind.Kind
	CreatedAt int64
	Removed   bool // deleted or replaced
}

// Encode returns e as it is served.
func Encode(e *event.Event) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e) // strings and numbers always marshal
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

const storedColumns = `seq, id, pubkey, kind, created_at, audience, root, depth, body IS NULL`

func (s *Stored) fields() []any {
	return []any{&s.Seq, &s.ID, &s.PubKey, &s.Kind, &s.CreatedAt, &s.Audience, &s.Root, &s.Depth, &s.Removed}
}

func scanStored(r *sql.Rows, s *Stored) error { return r.Scan(s.fields()...) }

// Has reports whether an event was ever stored.
func (tx *Tx) Has(id event.ID) (bool, error) {
	n, err := tx.session.number(`SELECT COUNT(*) FROM events WHERE id = $1`, string(id))
	return n > 0, err
}

// Find returns the event with the given id, even if it was removed, or nil.
func (tx *Tx) Find(id event.ID) (*Stored, error) {
	return first(tx.session, scanStored, `SELECT `+storedColumns+` FROM events WHERE id = $1`, string(id))
}

// At returns the event that holds an address, or nil.
func (tx *Tx) At(k kind.Kind, author event.PubKey, address string) (*Stored, error) {
	return first(tx.session, scanStored, `SELECT `+storedColumns+` FROM events WHERE kind = $1 AND pubkey = $2 AND address = $3`,
		int64(k), string(author), address)
}

// Append stores r as the next event, with its tags, search row and audit link.
func (tx *Tx) Append(r *Record) error {
	tx.pending.head++
	e, seq := r.Event, tx.pending.head
	err := tx.exec(`INSERT INTO events (seq, id, pubkey, kind, created_at, audience, address, root, depth, body)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		seq, string(e.ID), string(e.PubKey), int64(e.Kind), e.CreatedAt, string(r.Audience), r.Address, string(r.Root), int64(r.Depth), r.Body)
	if err != nil {
		return err
	}
	if err := tx.eachTag(`INSERT INTO tags (name, value, seq) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, e, seq); err != nil {
		return err
	}
	if r.Terms != "" {
		if err := tx.exec(insertSearch, seq, r.Terms, string(r.Audience)); err != nil {
			return err
		}
	}
	return tx.record(audit.EventCreated, e.PubKey, string(e.ID), placement(seq, r.Audience))
}

// placement is what the audit chain holds of an event beyond its signed content.
func placement(seq int64, a access.Audience) string {
	return strconv.FormatInt(seq, 10) + " " + string(a)
}

// Remove erases the content of old, which the event by deletes or replaces.
func (tx *Tx) Remove(old *Stored, action audit.Action, by *event.Event) error {
	rows, err := tx.session.bodies([]int64{old.Seq})
	if err != nil || len(rows) == 0 {
		return err
	}
	var e event.Event
	if err := json.Unmarshal(rows[0].Body, &e); err != nil {
		return fmt.Errorf("stored event %d: %w", old.Seq, err)
	}
	if err := tx.eachTag(`DELETE FROM tags WHERE name = $1 AND value = $2 AND seq = $3`, &e, old.Seq); err != nil {
		return err
	}
	if err := tx.exec(deleteSearch, old.Seq); err != nil {
		return err
	}
	if err := tx.exec(`UPDATE events SET body = NULL, address = NULL WHERE seq = $1`, old.Seq); err != nil {
		return err
	}
	return tx.record(action, by.PubKey, string(old.ID), string(by.ID))
}

// eachTag runs a statement for each tag of e that a filter can ask for.
func (tx *Tx) eachTag(statement string, e *event.Event, seq int64) error {
	for _, t := range e.Tags {
		if len(t) > 1 && len(t[0]) == 1 && t[0] != "h" {
			if err := tx.exec(statement, t[0], t[1], seq); err != nil {
				return err
			}
		}
	}
	return nil
}
