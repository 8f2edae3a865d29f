// Package audit defines the hash chain that records every change to a community.
package audit

import (
	"crypto/sha256"
	"encoding/binary"

	"buzz/core/event"
)

// An Action is what an entry records.
type Action string

// The actions. The object of the first three is an event id.
const (
	EventCreated  Action = "event_created"
	EventDeleted  Action = "event_deleted"
	EventReplaced Action = "event_replaced"
	MemberSet     Action = "member_set"
	AgentAttested Action = "agent_attested"
	InviteCreated Action = "invite_created"
	InviteClaimed Action = "invite_claimed"
	InviteRevoked Action = "invite_revoked"
	FileUploaded  Action = "media_uploaded"
	FileDeleted   Action = "media_deleted"
)

// An Entry is one link of the chain.
type Entry struct {
	N      int64 // from 1, without gaps
	At     int64 // Unix time
	Action Action
	Actor  event.PubKey
	Object string
	Detail string
	Hash   []byte
}

// Origin returns what comes before the first entry. It ties the chain to one relay.
func Origin(relay event.PubKey) Entry {
	sum := sha256.Sum256([]byte("buzz-audit/1:" + relay))
	return Entry{Hash: sum[:]}
}

// After returns e numbered and hashed as the successor of prev.
func (e Entry) After(prev Entry) Entry {
	e.N = prev.N + 1
	b := append(make([]byte, 0, 320), prev.Hash...)
	b = binary.BigEndian.AppendUint64(b, uint64(e.N))
	b = binary.BigEndian.AppendUint64(b, uint64(e.At))
	for _, field := range [...]string{string(e.Action), string(e.Actor), e.Object, e.Detail} {
		b = append(binary.BigEndian.AppendUint32(b, uint32(len(field))), field...)
	}
	sum := sha256.Sum256(b)
	e.Hash = sum[:]
	return e
}
