package relayd_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd"
	"buzz/relayd/relaytest"
)

// Rule: relay.md, Rate limits.
func TestStrangersSpendTheirAddressAndSpareOthers(t *testing.T) {
	relay := relaytest.Start(t, relaytest.RateLimited())
	from := func(address string) string {
		return call(t, http.MethodPost, relay.Address.String()+"/query", "[]", http.Header{"X-Forwarded-For": {"198.51.100.1, " + address}})
	}
	tries := 0
	for strings.HasPrefix(from("2001:db8::1"), "401 ") {
		tries++
	}
	equal(t, "it had its burst", tries >= 120, true)
	contains(t, "another address", from("192.0.2.7"), "401 ")
	relay.Owner.CreateChannel("general")

	for range 64 {
		connect(t, relay.Owner)
	}
	_, answer, _ := websocket.Dial(t.Context(), relay.Address.Socket(), nil) //nolint:bodyclose // Dial owns the body
	equal(t, "one more socket without a login", answer.StatusCode, http.StatusTooManyRequests)
}

// Rule: relay.md, Rate limits.
func TestOurClientWaitsOutALimit(t *testing.T) {
	t.Parallel()
	relay := relaytest.Start(t, relaytest.RateLimited())
	general := relay.Owner.CreateChannel("general")
	w := dial(t, relay.Owner)
	sent := 0
	for w.publish(in(general, kind.Message, "x")) == ok {
		sent++
	}
	relay.Owner.Say(general, "patient")
	equal(t, "stored", len(relay.Owner.Query(chat())), sent+1)
}

// Rule: protocol.md, Limits.
func TestDeepNestingIsRefusedAndTheSocketGoesOn(t *testing.T) {
	relay := relaytest.Start(t)
	w, deep := dial(t, relay.Owner), strings.Repeat("[", 200_000)+strings.Repeat("]", 200_000)
	must(t, w.ws.Write(t.Context(), websocket.MessageText, []byte(`["REQ","s",`+deep+`]`)))
	w.expect("NOTICE")
	contains(t, "over HTTP", post(t, relay.Owner, "/query", deep), "400 ")
	equal(t, "in a profile", w.publish(event.New(kind.Profile, deep[100_000:300_000])), "false invalid: kind:0 content must be valid JSON")
	equal(t, "afterwards", w.publish(event.Note("fine", "")), ok)
}

// Rule: relay.md, Behind a proxy.
func TestRelayWithAnAddressAnswersToNoOtherName(t *testing.T) {
	address, err := client.ParseAddress("wss://chat.example.com")
	must(t, err)
	relay := relaytest.Start(t, func(c *relayd.Config) { c.Address, c.Origins = &address, []string{"https://app.example.com"} })
	ask := func(host, path, origin string) (int, string) {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, relay.Address.String()+path, nil)
		must(t, err)
		req.Host, req.Close = host, true
		req.Header.Set("Origin", origin)
		resp, err := http.DefaultClient.Do(req)
		must(t, err)
		defer resp.Body.Close()
		return resp.StatusCode, resp.Header.Get("Access-Control-Allow-Origin")
	}
	for _, c := range []struct {
		host, path, origin string
		status             int
		allowed            string
	}{
		{"Chat.example.com:443", "/", "https://app.example.com", 200, "https://app.example.com"},
		{"localhost", "/info", "https://other.example.com", 200, ""},
		{"other.example.com", "/", "", 404, ""},
		{"10.0.0.5", "/_readiness", "", 200, ""},
	} {
		status, allowed := ask(c.host, c.path, c.origin)
		equal(t, c.host, []any{status, allowed}, []any{c.status, c.allowed})
	}
	contains(t, "an invite", post(t, relay.Owner, "/api/invites", "{}"), `"url":"https://chat.example.com/invite/v2.`)
}
