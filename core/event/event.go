// Package event defines the signed event, with typed builders and readers for
// each kind. It is the only package that knows how tags are laid out.
//
// A builder returns an unsigned event dated now. A reader returns an error of
// class fault.ErrInvalid for an event that is not well formed.
package event

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	"github.com/nbd-wtf/go-nostr"

	"buzz/core/fault"
	"buzz/core/kind"
)

// An Event is a Nostr event (NIP-01). Once signed it is never modified, so
// goroutines may share it.
type Event struct {
	ID        ID        `json:"id"`
	PubKey    PubKey    `json:"pubkey"`
	CreatedAt int64     `json:"created_at"`
	Kind      kind.Kind `json:"kind"`
	Tags      Tags      `json:"tags"`
	Content   string    `json:"content"`
	Sig       string    `json:"sig"`
}

// orderTag holds the microseconds that created_at has no room for. It keeps
// quick events in order, and makes the same words said twice two events.
const orderTag = "order"

// New returns an unsigned event dated now.
func New(k kind.Kind, content string, tags ...Tag) *Event {
	return &Event{CreatedAt: time.Now().Unix(), Kind: k, Tags: append(Tags{}, tags...), Content: content}
}

// newOrdered is New for events whose order within a second matters.
func newOrdered(k kind.Kind, content string, tags ...Tag) *Event {
	return New(k, content, tags...).At(tick())
}

// lastTick is the latest result of tick, in microseconds.
var lastTick atomic.Int64

// tick returns the time, but never the same one twice, however coarse the clock.
// It follows a clock that has been set back.
func tick() time.Time {
	for {
		last, now := lastTick.Load(), time.Now().UnixMicro()
		if now <= last && last-now < time.Second.Microseconds() {
			now = last + 1
		}
		if lastTick.CompareAndSwap(last, now) {
			return time.UnixMicro(now)
		}
	}
}

// At returns an unsigned copy of e dated t, to the microsecond.
func (e *Event) At(t time.Time) *Event {
	tags := append(e.Tags.without(orderTag), Tag{orderTag, strconv.Itoa(t.Nanosecond() / 1000)})
	return &Event{CreatedAt: t.Unix(), Kind: e.Kind, Tags: tags, Content: e.Content}
}

// Time returns when the author made e, to the microsecond if e says.
func (e *Event) Time() time.Time {
	micros, err := strconv.ParseInt(e.Tags.Value(orderTag), 10, 64)
	if err != nil || micros < 0 || micros >= 1e6 {
		micros = 0
	}
	return time.Unix(e.CreatedAt, micros*1000)
}

// Compare orders events as a conversation is read: oldest first.
func Compare(a, b *Event) int {
	return cmp.Or(a.Time().Compare(b.Time()), cmp.Compare(a.ID, b.ID))
}

// Supersedes reports whether e replaces old, another version of the same
// replaceable or addressable event.
func (e *Event) Supersedes(old *Event) bool {
	return e.CreatedAt > old.CreatedAt || e.CreatedAt == old.CreatedAt && e.ID < old.ID
}

// Hash returns the digest that is e's id and that its author signs.
func (e *Event) Hash() [sha256.Size]byte {
	n := nostr.Event{
		PubKey: string(e.PubKey), CreatedAt: nostr.Timestamp(e.CreatedAt), Kind: int(e.Kind),
		Tags: make(nostr.Tags, len(e.Tags)), Content: e.Content,
	}
	for i, t := range e.Tags {
		n.Tags[i] = nostr.Tag(t)
	}
	return sha256.Sum256(n.Serialize())
}

// Verify checks e's id and signature. It costs about 0.2 ms.
func (e *Event) Verify() error {
	if e.Tags == nil || slices.ContainsFunc(e.Tags, func(t Tag) bool { return len(t) == 0 }) {
		return invalid("tags must be a list of non-empty lists")
	}
	hash := e.Hash()
	if string(e.ID) != hex.EncodeToString(hash[:]) {
		return invalid("event id does not match its content")
	}
	if !signedBy(e.PubKey, hash, e.Sig) {
		return invalid("bad signature")
	}
	return nil
}

// signedBy reports whether sig is author's BIP-340 signature of hash.
func signedBy(author PubKey, hash [sha256.Size]byte, sig string) bool {
	if !author.Valid() || !isHex(sig, 128) {
		return false
	}
	rawKey, _ := hex.DecodeString(string(author))
	rawSig, _ := hex.DecodeString(sig)
	// Verify works y out from x for itself, which costs too much to do twice.
	var x, y btcec.FieldVal
	overflows := x.SetByteSlice(rawKey)
	parsed, err := schnorr.ParseSignature(rawSig)
	return !overflows && err == nil && parsed.Verify(hash[:], btcec.NewPublicKey(&x, &y))
}

// invalid returns an error that reads "invalid: reason", as a relay words it.
func invalid(reason string) error { return fmt.Errorf("%w: %s", fault.ErrInvalid, reason) }
