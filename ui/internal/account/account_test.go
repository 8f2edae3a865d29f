package account

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"buzz/core/client"
	"buzz/core/fault"
	"buzz/core/identity"
)

func TestBackupOpensHoweverItWasSaved(t *testing.T) {
	key := identity.Generate()
	locked, err := key.Lock("plum tree")
	address, err2 := client.ParseAddress("https://chat.example.com")
	if err := errors.Join(err, err2); err != nil {
		t.Fatal(err)
	}
	clean := "This file is a backup.\n\n" + link(locked, address, false) + "\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, tc := range map[string]struct {
		content string
		want    error
	}{
		"clean":          {clean, nil},
		"from Notepad":   {"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), nil},
		"UTF-16":         {wide, nil},
		"newer":          {strings.Replace(clean, "v=1", "v=2", 1), fault.ErrTooNew},
		"cut short":      {clean[:len(clean)-20], fault.ErrInvalid},
		"something else": {"milk, eggs", fault.ErrInvalid},
	} {
		path := filepath.Join(t.TempDir(), "backup.txt")
		if err := os.WriteFile(path, []byte(tc.content), 0o600); err != nil {
			t.Fatal(err)
		}
		text, err := Read(path)
		var secret string
		if err == nil {
			secret, err = Open(text, "plum tree")
		}
		if !errors.Is(err, tc.want) || err == nil && (secret != key.Secret() || Address(text) != address.String()) {
			t.Errorf("%s: error %v, and the address %q", name, err, Address(text))
		}
	}
}
