package relayd_test

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	"github.com/coder/websocket"

	"buzz/core/event"
	"buzz/core/identity"
	"buzz/core/kind"
	"buzz/relayd/relaytest"
)

// call sends one request, and returns "status body".
func call(t *testing.T, method, url, body string, header http.Header) string {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	req.Header, req.Close = header, true
	resp, err := http.DefaultClient.Do(req)
	must(t, err)
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	must(t, err)
	return fmt.Sprint(resp.StatusCode, " ", strings.TrimSpace(string(answer)))
}

func authorization(t *testing.T, login *event.Event) http.Header {
	t.Helper()
	return http.Header{"Authorization": {"Nostr " + base64.StdEncoding.EncodeToString([]byte(asJSON(t, login)))}}
}

func post(t *testing.T, m *relaytest.Member, path, body string) string {
	t.Helper()
	l := event.HTTPLogin{URL: m.Client.Address().String() + path, Method: http.MethodPost, Payload: event.PayloadHash([]byte(body))}
	return call(t, l.Method, l.URL, body, authorization(t, m.Key.Sign(l.Event())))
}

func asJSON[T any](t *testing.T, v T) string {
	t.Helper()
	b, err := json.Marshal(v)
	must(t, err)
	return string(b)
}

// Rule: protocol.md, Logging in; NIP-42; NIP-98.
func TestNothingIsServedBeforeLogin(t *testing.T) {
	t.Parallel()
	relay := relaytest.Start(t)
	w := connect(t, relay.Owner)
	equal(t, "challenge is 64 hex digits", event.ID(w.challenge).Valid(), true)
	equal(t, "EVENT", w.publish(event.Profile{}.Event()), "false auth-required: not authenticated")
	equal(t, "REQ", w.refused(chat()), "auth-required: not authenticated")
	contains(t, "HTTP", call(t, http.MethodPost, relay.Address.String()+"/query", "[{}]", http.Header{"X-Pubkey": {string(relay.Owner.PubKey)}}), "401 ")
	_, err := w.read()
	equal(t, "close after five seconds", websocket.CloseStatus(err), websocket.StatusPolicyViolation)
}

// Rule: protocol.md, Logging in; NIP-42; NIP-98.
func TestSocketLoginIsBoundToChallengeRelayAndTime(t *testing.T) {
	relay := relaytest.Start(t)
	for name, spoil := range map[string]func(*wire, *event.Event){
		"another challenge": func(w *wire, e *event.Event) {
			*e = *event.SocketLogin{Relay: relay.Address.Socket(), Challenge: connect(t, w.member).challenge}.Event()
		},
		"another relay": func(w *wire, e *event.Event) {
			*e = *event.SocketLogin{Relay: "ws://relay.invalid", Challenge: w.challenge}.Event()
		},
		"too old":       func(_ *wire, e *event.Event) { e.CreatedAt -= 90 },
		"another kind":  func(_ *wire, e *event.Event) { e.Kind = kind.Message },
		"bad signature": func(w *wire, e *event.Event) { w.sign(e).Sig = strings.Repeat("1", 128) },
	} {
		w := connect(t, relay.Owner)
		e := w.loginEvent()
		spoil(w, e)
		equal(t, name, w.login(e), "false auth-required: verification failed")
		equal(t, "second attempt", w.login(w.loginEvent()), "false auth-required: authentication already failed")
	}
	w := connect(t, relay.Owner)
	alias := strings.Replace(relay.Address.Socket(), "127.0.0.1", "LocalHost", 1) + "/"
	equal(t, "loopback by name", w.login(event.SocketLogin{Relay: alias, Challenge: w.challenge}.Event()), "true ")
}

// Rule: protocol.md, Logging in; NIP-42; NIP-98.
func TestHTTPLoginIsBoundToOneRequest(t *testing.T) {
	relay := relaytest.Start(t)
	url, body, key := relay.Address.String()+"/query", `[{"kinds":[9]}]`, relay.Owner.Key
	stale := event.HTTPLogin{URL: url, Method: "POST"}.Event()
	stale.CreatedAt -= 90
	for name, login := range map[string]*event.Event{
		"path":   event.HTTPLogin{URL: relay.Address.String() + "/count", Method: "POST"}.Event(),
		"query":  event.HTTPLogin{URL: url + "?a=b", Method: "POST"}.Event(),
		"host":   event.HTTPLogin{URL: "http://relay.invalid/query", Method: "POST"}.Event(),
		"method": event.HTTPLogin{URL: url, Method: "GET"}.Event(),
		"body":   event.HTTPLogin{URL: url, Method: "POST", Payload: event.PayloadHash(nil)}.Event(),
		"time":   stale,
	} {
		contains(t, "another "+name, call(t, "POST", url, body, authorization(t, key.Sign(login))), "401 ")
	}
	header := authorization(t, key.Sign(event.HTTPLogin{URL: url + "/", Method: "post"}.Event()))
	equal(t, "first use", call(t, "POST", url, body, header), "200 []")
	contains(t, "second use", call(t, "POST", url, body, header), "401 ")

	url = relay.Address.String() + "/api/invites"
	contains(t, "invite without payload", call(t, "POST", url, "{}", authorization(t, key.Sign(event.HTTPLogin{URL: url, Method: "POST"}.Event()))), "401 ")
}

// Rule: protocol.md, Logging in; NIP-42; NIP-98.
func TestOnlyMembersGetInUnlessOpen(t *testing.T) {
	stranger := relaytest.Start(t).As(identity.Generate())
	w := connect(t, stranger)
	equal(t, "socket", w.login(w.loginEvent()), "false restricted: not a relay member")
	equal(t, "REQ after it", w.refused(chat()), "auth-required: not authenticated")
	for _, path := range []string{"/events", "/query", "/count", "/api/invites"} {
		equal(t, path, post(t, stranger, path, "{}"), `403 {"error":"relay_membership_required"}`)
	}

	guest := relaytest.Start(t, relaytest.Open()).As(identity.Generate())
	equal(t, "on an open relay", dial(t, guest).publish(event.Profile{Name: "guest"}.Event()), "true ")
}

// attested returns key acting for owner under conditions.
func attested(t *testing.T, key, owner *identity.Key, conditions string) *identity.Key {
	t.Helper()
	raw, err := hex.DecodeString(owner.Secret())
	must(t, err)
	secret, _ := btcec.PrivKeyFromBytes(raw)
	hash := event.AttestationHash(key.PubKey(), conditions)
	sig, err := schnorr.Sign(secret, hash[:])
	must(t, err)
	key, err = key.Attested(event.Attestation{Owner: owner.PubKey(), Conditions: conditions, Sig: hex.EncodeToString(sig.Serialize())})
	must(t, err)
	return key
}

// Rule: protocol.md, Logging in (agents).
func TestAgentGetsInOnTheWordOfAMember(t *testing.T) {
	relay := relaytest.Start(t)
	ana, ben := relay.Join("ana"), relay.Join("ben")
	secret := ana.CreatePrivate("secret")
	bare := identity.Generate()
	scout := relay.As(attested(t, bare, ana.Key, ""))
	equal(t, "its owner's channel", dial(t, scout).refused(chat(secret)), "restricted: not a channel member")

	relay.Restart()
	for name, key := range map[string]*identity.Key{
		"without the attestation": bare,
		"with a second owner":     attested(t, bare, ben.Key, ""),
		"of a stranger":           attested(t, identity.Generate(), identity.Generate(), ""),
		"of an agent":             attested(t, identity.Generate(), bare, ""),
		"expired":                 attested(t, bare, ana.Key, "created_at<1000"),
	} {
		w := connect(t, relay.As(key))
		equal(t, name, w.login(w.loginEvent()), "false restricted: not a relay member")
	}
	thief := connect(t, relay.As(identity.Generate()))
	login := thief.loginEvent()
	scout.Key.Attestation().Attach(login)
	equal(t, "with another's attestation", thief.login(login), "false restricted: not a relay member")

	l := event.HTTPLogin{URL: relay.Address.String() + "/count", Method: "POST"}
	header := authorization(t, bare.Sign(l.Event()))
	header.Set("X-Auth-Tag", scout.Key.Attestation().String())
	equal(t, "in a header", call(t, l.Method, l.URL, `[{"kinds":[0]}]`, header), `200 {"count":2}`)

	narrow := dial(t, relay.As(attested(t, bare, ana.Key, "kind=9")))
	equal(t, "a kind that is covered", narrow.publish(in(ana.CreateChannel("general"), kind.Message, "hi")), "true ")
	contains(t, "a kind that is not", narrow.publish(event.Profile{}.Event()), "false restricted: ")
}
