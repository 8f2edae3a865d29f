package event_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"buzz/core/event"
	"buzz/core/identity"
)

// The vector that NIP-OA publishes.
const vectorAgent = "c6047f9441ed7d6d3045406e95c07cd85c778e4b8cef3ca7abac09b95c709ee5"

var vector = event.Attestation{
	Owner:      "79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798",
	Conditions: "kind=1&created_at<1713957000",
	Sig:        "8b7df2575caf0a108374f8471722b233c53f9ff827a8b0f91861966c3b9dd5cb2e189eae9f49d72187674c2f5bd244145e10ff86c9f257ffe65a1ee5f108b369",
}

func TestPublishedAttestationHolds(t *testing.T) {
	if hash := event.AttestationHash(vectorAgent, vector.Conditions); hex.EncodeToString(hash[:]) != "08cdecd55af4c28d3801fd69615dcf5cc04fab3bc134b38a840bf157197069a6" {
		t.Errorf("hash = %x", hash)
	}
	if err := vector.Verify(vectorAgent); err != nil {
		t.Error(err)
	}
	if vector.Verify(identity.Generate().PubKey()) == nil {
		t.Error("it holds for another agent")
	}
	for _, c := range []struct {
		e    event.Event
		want bool
	}{
		{event.Event{Kind: 1, CreatedAt: 1713956999}, true},
		{event.Event{Kind: 1, CreatedAt: 1713957000}, false},
		{event.Event{Kind: 9, CreatedAt: 1713956999}, false},
	} {
		if got := vector.Covers(&c.e); got != c.want {
			t.Errorf("covers kind %d at %d = %v", c.e.Kind, c.e.CreatedAt, got)
		}
	}
}

func TestMalformedConditionsHoldForNothing(t *testing.T) {
	for _, conditions := range []string{"kind=01", "kind=1&", "kind = 1", "kind=65536", "created_at<4294967296", "size<3"} {
		if (event.Attestation{Conditions: conditions}).HoldsAt(1) {
			t.Errorf("%q holds", conditions)
		}
	}
}

func TestAttestationSurvivesAShell(t *testing.T) {
	for _, text := range []string{vector.String(), strings.ReplaceAll(vector.String(), `"`, "") + "\n"} {
		if a, err := event.ParseAttestation(text); err != nil || *a != vector {
			t.Errorf("ParseAttestation(%q) = %v, %v", text, a, err)
		}
	}
}

func TestProfileNamesOnlyAnOwnerWhoVouched(t *testing.T) {
	owner, agent, thief := identity.Generate(), identity.Generate(), identity.Generate()
	for key, want := range map[*identity.Key]event.PubKey{agent: owner.PubKey(), thief: ""} {
		e := event.Profile{DisplayName: "Scout"}.Event()
		owner.Attest(agent.PubKey()).Attach(e)
		if p, err := event.ReadProfile(key.Sign(e)); err != nil || p.Owner != want {
			t.Errorf("owner = %q, %v; want %q", p.Owner, err, want)
		}
	}
}
