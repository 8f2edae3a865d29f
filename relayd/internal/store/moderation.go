package store

import (
	"cmp"
	"context"
	"database/sql"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/internal/access"
)

// A Report is a report with what has become of it.
type Report struct {
	Event      event.Event
	Channel    event.ChannelID // of the event that it reports, if any
	Status     event.ReportStatus
	Resolution *event.Event // nil while it is open
}

// AddReport queues the event last appended.
func (tx *Tx) AddReport(channel event.ChannelID) {
	tx.exec(`INSERT INTO reports (seq, channel, status) VALUES ($1, $2, $3)`, tx.Head(), channel, event.ReportOpen)
}

// ReportStatus returns the status of a report, or "" if s is none.
func (tx *Tx) ReportStatus(s *Stored) event.ReportStatus {
	return cmp.Or(all(tx, scanValue[event.ReportStatus], `SELECT status FROM reports WHERE seq = $1`, s.Seq)...)
}

// ResolveReport closes a report with the event last appended.
func (tx *Tx) ResolveReport(s *Stored, status event.ReportStatus) {
	tx.exec(`UPDATE reports SET status = $1, resolution = $2 WHERE seq = $3`, status, tx.Head(), s.Seq)
}

// A Span is a page of a list that runs from new to old.
type Span struct {
	Limit  int
	Before event.ID // the last of the page before, or ""
}

// inSpan ends a statement on the events e, and takes a Span as $1 and $2.
const inSpan = ` ($2 = '' OR e.seq < (SELECT seq FROM events WHERE id = $2)) ORDER BY e.seq DESC LIMIT $1`

// Reports returns the reports that have a status, or all if that is "".
func (s *Store) Reports(ctx context.Context, status event.ReportStatus, span Span) ([]Report, error) {
	return lookUp(ctx, s, func(rows *sql.Rows, r *Report) error {
		return rows.Scan(asJSON{&r.Event}, &r.Channel, &r.Status, asJSON{&r.Resolution})
	}, `SELECT e.body, r.channel, r.status, (SELECT body FROM events WHERE seq = r.resolution)
		FROM reports r CROSS JOIN events e ON e.seq = r.seq WHERE ($3 = '' OR r.status = $3) AND`+inSpan, span.Limit, span.Before, status)
}

// A Moderation is an event with which a moderator acted on a person.
type Moderation struct {
	Event  event.Event
	Person event.PubKey
}

// AddModeration lists the event last appended as a Moderation.
func (tx *Tx) AddModeration(person event.PubKey) {
	tx.exec(`INSERT INTO moderation (seq, person) VALUES ($1, $2)`, tx.Head(), person)
}

// Moderations returns what moderators have done.
func (s *Store) Moderations(ctx context.Context, span Span) ([]Moderation, error) {
	return lookUp(ctx, s, func(r *sql.Rows, m *Moderation) error { return r.Scan(asJSON{&m.Event}, &m.Person) },
		`SELECT e.body, m.person FROM moderation m CROSS JOIN events e ON e.seq = m.seq WHERE`+inSpan, span.Limit, span.Before)
}

// Feedback returns what members have sent to whoever runs the relay.
func (s *Store) Feedback(ctx context.Context, span Span) ([]*event.Event, error) {
	return lookUp(ctx, s, func(r *sql.Rows, e **event.Event) error { return r.Scan(asJSON{e}) },
		`SELECT e.body FROM events e WHERE e.kind = $3 AND e.audience = $4 AND e.body IS NOT NULL AND`+inSpan, span.Limit, span.Before, kind.Feedback, access.Nobody)
}

// Asked reports whether key has a request to join that is still open.
func (s *Store) Asked(ctx context.Context, key event.PubKey) (bool, error) {
	seqs, err := lookUp(ctx, s, scanValue[int64], `SELECT seq FROM events WHERE kind = $1 AND pubkey = $2 AND address = ''`, kind.JoinRequest, key)
	return len(seqs) > 0, err
}
