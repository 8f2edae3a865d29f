package store

import (
	"database/sql"

	"buzz/core/event"
	"buzz/relayd/internal/audit"
)

// An Invite is the right to join. Its code is not kept.
type Invite struct {
	Hash      string // of the code
	CreatedBy event.PubKey
	ExpiresAt int64
	MaxUses   int // 0 for no limit
	Uses      int
}

// AddInvite stores a new invite.
func (tx *Tx) AddInvite(i Invite) error {
	err := tx.exec(`INSERT INTO invites (hash, created_by, expires_at, max_uses, uses) VALUES ($1, $2, $3, $4, 0)`,
		i.Hash, string(i.CreatedBy), i.ExpiresAt, i.MaxUses)
	if err != nil {
		return err
	}
	return tx.record(audit.InviteCreated, i.CreatedBy, i.Hash, "")
}

// Invite returns the invite with the given hash, or nil.
func (tx *Tx) Invite(hash string) (*Invite, error) {
	return first(tx.session, func(r *sql.Rows, i *Invite) error {
		return r.Scan(&i.Hash, &i.CreatedBy, &i.ExpiresAt, &i.MaxUses, &i.Uses)
	}, `SELECT hash, created_by, expires_at, max_uses, uses FROM invites WHERE hash = $1`, hash)
}

// UseInvite counts one use of an invite.
func (tx *Tx) UseInvite(hash string, by event.PubKey) error {
	if err := tx.exec(`UPDATE invites SET uses = uses + 1 WHERE hash = $1`, hash); err != nil {
		return err
	}
	return tx.record(audit.InviteClaimed, by, hash, "")
}
