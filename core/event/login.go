package event

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"

	"buzz/core/kind"
)

// A SocketLogin answers a relay's challenge (NIP-42).
type SocketLogin struct {
	Relay     string
	Challenge string
}

// Event builds l.
func (l SocketLogin) Event() *Event {
	return New(kind.SocketAuth, "", Tag{"relay", l.Relay}, Tag{"challenge", l.Challenge})
}

// ReadSocketLogin reads a kind.SocketAuth event.
func ReadSocketLogin(e *Event) SocketLogin {
	return SocketLogin{Relay: e.Tags.Value("relay"), Challenge: e.Tags.Value("challenge")}
}

// An HTTPLogin authorises one HTTP request (NIP-98).
type HTTPLogin struct {
	URL     string
	Method  string
	Payload string // PayloadHash of the body, or ""
}

// PayloadHash returns the hash that binds an HTTPLogin to a body.
func PayloadHash(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

// Event builds l. A relay accepts each id once, so every call gives a new one.
func (l HTTPLogin) Event() *Event {
	e := New(kind.HTTPAuth, "", Tag{"u", l.URL}, Tag{"method", l.Method}, Tag{"nonce", rand.Text()})
	if l.Payload != "" {
		e.Tags = append(e.Tags, Tag{"payload", l.Payload})
	}
	return e
}

// ReadHTTPLogin reads a kind.HTTPAuth event.
func ReadHTTPLogin(e *Event) HTTPLogin {
	return HTTPLogin{URL: e.Tags.Value("u"), Method: e.Tags.Value("method"), Payload: e.Tags.Value("payload")}
}
