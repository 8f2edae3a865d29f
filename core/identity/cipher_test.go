package identity_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/nbd-wtf/go-nostr/nip49"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/identity"
	"buzz/core/kind"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestWrapOpensForItsRecipientAndNamesItsTrueAuthor(t *testing.T) {
	ana, ben, eve := identity.Generate(), identity.Generate(), identity.Generate()
	people := []event.PubKey{ana.PubKey(), ben.PubKey()}
	said := event.New(kind.Message, "between us").Confide(ana.PubKey(), people)
	wrap := must(ana.Wrap(said, ben.PubKey()))
	if raw := string(must(json.Marshal(wrap))); strings.Contains(raw, "between") || strings.Contains(raw, string(ana.PubKey())) {
		t.Errorf("the wrap gives away its text or author: %s", raw)
	}
	if got := must(ben.Unwrap(wrap)); got.ID != said.ID || got.Content != "between us" || got.Channel() != event.SealedChannel(people...) {
		t.Errorf("unwrapped %+v, want %+v", got, said)
	}
	for name, c := range map[string]struct {
		reader *identity.Key
		wrap   *event.Event
	}{
		"someone else's":       {eve, wrap},
		"in another's name":    {ben, must(eve.Wrap(said, ben.PubKey()))},
		"another conversation": {eve, must(ana.Wrap(said, eve.PubKey()))},
		"only line breaks":     {ben, eve.Sign(event.GiftWrap(ben.PubKey(), strings.Repeat("\n", 200)))},
	} {
		if got, err := c.reader.Unwrap(c.wrap); err == nil {
			t.Errorf("%s opened as %+v", name, got)
		}
	}
}

func TestCipherDoesNotPrintItsKey(t *testing.T) {
	key := identity.Generate()
	if printed := fmt.Sprintf("%v", must(key.Cipher(key.PubKey()))); len(printed) > 24 {
		t.Errorf("a cipher prints as %s", printed)
	}
}

func TestUnlock(t *testing.T) {
	key := identity.Generate()
	locked := must(nip49.Encrypt(key.Secret(), "ünïcode", 4, nip49.ClientDoesNotTrackThisData))
	for _, saved := range []string{locked, "\ufeffKey: " + locked + "\r\nmore", locked[:70] + "\r\n  " + locked[70:], strings.ToUpper(locked)} {
		if got, err := identity.Unlock(saved, "u\u0308ni\u0308code"); err != nil || got.PubKey() != key.PubKey() {
			t.Errorf("Unlock(%q) = %v, %v", saved, got, err)
		}
	}
	if _, err := identity.Unlock(locked, "wrong"); !errors.Is(err, fault.ErrUnauthenticated) {
		t.Errorf("a wrong password gave %v", err)
	}
	for _, damaged := range []string{"", locked[:100], locked[:100] + locked[104:] + "qqqq"} {
		if _, err := identity.Unlock(damaged, "ünïcode"); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("Unlock(%q) gave %v", damaged, err)
		}
	}
}
