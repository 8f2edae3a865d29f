// Package identity holds secret keys: making them, signing with them, and
// keeping them in the system keychain.
package identity

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	"github.com/nbd-wtf/go-nostr/nip19"

	"buzz/core/event"
	"buzz/core/fault"
)

// A Key signs for a person, agent or relay. It is safe for concurrent use, and
// prints as its public key, so that it cannot reach a log by accident.
type Key struct {
	secret      *btcec.PrivateKey
	public      event.PubKey
	attestation *event.Attestation
}

// Generate returns a new random key.
func Generate() *Key {
	for {
		var b [32]byte
		_, _ = rand.Read(b[:]) // never fails
		if k, ok := fromBytes(b[:]); ok {
			return k
		}
	}
}

// Parse reads a secret key as a person pastes it: hex or nsec. The error does
// not repeat s.
func Parse(s string) (*Key, error) {
	s = strings.ToLower(strings.TrimSpace(s))
	if strings.HasPrefix(s, "nsec1") {
		if _, value, err := nip19.Decode(s); err == nil {
			s, _ = value.(string)
		}
	}
	if b, err := hex.DecodeString(s); err == nil {
		if k, ok := fromBytes(b); ok {
			return k, nil
		}
	}
	return nil, fault.New(fault.ErrInvalid, "That is not a secret key.", "Paste all of it: it starts with nsec1 or is 64 hex digits.")
}

func fromBytes(b []byte) (*Key, bool) {
	var scalar btcec.ModNScalar
	if len(b) != 32 || scalar.SetByteSlice(b) || scalar.IsZero() {
		return nil, false
	}
	secret := btcec.PrivKeyFromScalar(&scalar)
	return &Key{secret: secret, public: event.PubKey(hex.EncodeToString(schnorr.SerializePubKey(secret.PubKey())))}, true
}

// PubKey returns the public half of k.
func (k *Key) PubKey() event.PubKey { return k.public }

// Secret returns the secret half of k in hex, for a keychain.
func (k *Key) Secret() string { return hex.EncodeToString(k.secret.Serialize()) }

// Exposed reports whether e holds k's secret, in hex or as an nsec.
func (k *Key) Exposed(e *event.Event) bool {
	secret := k.Secret()
	nsec, _ := nip19.EncodePrivateKey(secret) // fails only for what is not hex
	text := strings.ToLower(fmt.Sprint(e.Content, e.Tags))
	return strings.Contains(text, secret) || strings.Contains(text, nsec)
}

// Format implements fmt.Formatter.
func (k *Key) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "key(%s)", k.public) }

// Sign makes k the author of e, signs it in place and returns it.
func (k *Key) Sign(e *event.Event) *event.Event {
	if e.Tags == nil {
		e.Tags = event.Tags{}
	}
	if k.attestation != nil {
		k.attestation.Attach(e)
	}
	e.PubKey = k.public
	hash := e.Hash()
	e.ID, e.Sig = event.ID(hex.EncodeToString(hash[:])), k.sign(hash)
	return e
}

func (k *Key) sign(hash [32]byte) string {
	sig, err := schnorr.Sign(k.secret, hash[:])
	if err != nil {
		panic(err) // only for a zero key or a hash of another length
	}
	return hex.EncodeToString(sig.Serialize())
}

// Attest returns k's word that agent acts for it, without conditions.
func (k *Key) Attest(agent event.PubKey) event.Attestation {
	return event.Attestation{Owner: k.public, Sig: k.sign(event.AttestationHash(agent, ""))}
}

// Attested returns the same key acting for an owner: everything that it signs
// carries a.
func (k *Key) Attested(a event.Attestation) (*Key, error) {
	if err := a.Verify(k.public); err != nil {
		return nil, err
	}
	return &Key{secret: k.secret, public: k.public, attestation: &a}, nil
}

// Attestation returns what Attested was given, or nil.
func (k *Key) Attestation() *event.Attestation { return k.attestation }
