package identity

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/nbd-wtf/go-nostr/nip44"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/kind"
)

// A Cipher encrypts between two keys, or from one to itself (NIP-44).
type Cipher struct {
	key *[32]byte // a pointer, so that printing a Cipher does not print it
}

// Cipher returns the cipher that k shares with peer.
func (k *Key) Cipher(peer event.PubKey) (Cipher, error) {
	key, err := nip44.GenerateConversationKey(string(peer), k.Secret())
	if err != nil {
		return Cipher{}, fmt.Errorf("%w: %s is no public key", fault.ErrInvalid, peer)
	}
	return Cipher{&key}, nil
}

// Encrypt encrypts a text of 1 byte to 64 KiB.
func (c Cipher) Encrypt(text string) (string, error) { return nip44.Encrypt(text, *c.key) }

// Decrypt undoes Encrypt.
func (c Cipher) Decrypt(sealed string) (text string, err error) {
	defer func() {
		if recover() != nil { // the library reads past the end of a payload that is only line breaks
			err = fmt.Errorf("%w: malformed payload", fault.ErrInvalid)
		}
	}()
	return nip44.Decrypt(sealed, *c.key)
}

// Disguise returns 32 hex digits that stand for name, to those who have c alone.
func (c Cipher) Disguise(name string) string {
	mac := hmac.New(sha256.New, c.key[:])
	mac.Write([]byte("disguise " + name))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// Wrap returns a gift wrap that only to can open, around what Event.Confide made (NIP-59).
func (k *Key) Wrap(e *event.Event, to event.PubKey) (*event.Event, error) {
	inner, err := k.encrypt(to, e.Rumor())
	if err != nil {
		return nil, err
	}
	seal, err := json.Marshal(k.Sign(event.Seal(inner)))
	if err != nil {
		return nil, err
	}
	courier := Generate()
	outer, err := courier.encrypt(to, string(seal))
	if err != nil {
		return nil, err
	}
	return courier.Sign(event.GiftWrap(to, outer)), nil
}

// Unwrap undoes Wrap. The author of the result has signed the seal around it.
func (k *Key) Unwrap(wrap *event.Event) (*event.Event, error) {
	outer, err := k.decrypt(wrap)
	if err != nil {
		return nil, err
	}
	var seal event.Event
	if json.Unmarshal([]byte(outer), &seal) != nil || seal.Kind != kind.Seal || seal.Verify() != nil {
		return nil, fmt.Errorf("%w: a gift wrap holds no seal", fault.ErrInvalid)
	}
	inner, err := k.decrypt(&seal)
	if err != nil {
		return nil, err
	}
	return event.ParseRumor(inner, seal.PubKey, k.public)
}

func (k *Key) encrypt(to event.PubKey, text string) (string, error) {
	c, err := k.Cipher(to)
	if err != nil {
		return "", err
	}
	return c.Encrypt(text)
}

func (k *Key) decrypt(e *event.Event) (string, error) {
	c, err := k.Cipher(e.PubKey)
	if err != nil {
		return "", err
	}
	return c.Decrypt(e.Content)
}
