package identity_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"buzz/core/fault"
	"buzz/core/identity"
)

func TestParseReadsAKeyAsItIsPasted(t *testing.T) {
	const hex = "67dea2ed018072d675f5415ecfaed7d2597555e202d85b3d65ea4e58d2d92ffa" // the example of NIP-19
	for _, text := range []string{hex, " " + strings.ToUpper(hex) + "\r\n", "nsec1vl029mgpspedva04g90vltkh6fvh240zqtv9k0t9af8935ke9laqsnlfe5"} {
		if key, err := identity.Parse(text); err != nil || key.Secret() != hex {
			t.Errorf("Parse(%q): %v", text, err)
		}
	}
	for _, text := range []string{hex[1:], strings.Repeat("0", 64), strings.Repeat("f", 64), "nsec1vl029mgpspedva04g90"} {
		if _, err := identity.Parse(text); !errors.Is(err, fault.ErrInvalid) || strings.Contains(err.Error(), text) {
			t.Errorf("Parse(%q): %v", text, err)
		}
	}
}

func TestKeyPrintsWithoutItsSecret(t *testing.T) {
	key := identity.Generate()
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%x"} {
		if got, want := fmt.Sprintf(verb, key), "key("+string(key.PubKey())+")"; got != want {
			t.Errorf("%s prints %s", verb, got)
		}
	}
}

// checkKeychain holds kc to the contract of identity.Keychain.
func checkKeychain(t *testing.T, kc identity.Keychain) {
	t.Helper()
	if _, err := identity.Load(kc, "me"); !errors.Is(err, fault.ErrNotFound) {
		t.Fatalf("loading a missing key: %v", err)
	}
	key := identity.Generate()
	if err := errors.Join(kc.Set("me", "old"), kc.Set("me", key.Secret()), kc.Set("other", "ü\n\"x"), kc.Delete("missing")); err != nil {
		t.Fatal(err)
	}
	if got, err := identity.Load(kc, "me"); err != nil || got.PubKey() != key.PubKey() {
		t.Errorf("loaded %v, %v", got, err)
	}
	if err := kc.Delete("me"); err != nil {
		t.Fatal(err)
	}
	if _, err := kc.Get("me"); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("after deleting: %v", err)
	}
	if got, err := kc.Get("other"); got != "ü\n\"x" || err != nil {
		t.Errorf("the other secret is %q, %v", got, err)
	}
}

func TestKeyFileIsForTheUserAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keys.json")
	checkKeychain(t, identity.File(path))
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("file: %v, %v", info, err)
	}
}

func TestKeyFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	for content, want := range map[string]error{`{"version":2,"secrets":[]}`: fault.ErrTooNew, `{"version":1,"secrets":{"me":"s3cret`: fault.ErrInvalid} {
		path := filepath.Join(t.TempDir(), "keys.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := identity.File(path).Set("new", "x"); !errors.Is(err, want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", content, err)
		}
		if after, _ := os.ReadFile(path); string(after) != content {
			t.Errorf("the file is now %s", after)
		}
	}
}
