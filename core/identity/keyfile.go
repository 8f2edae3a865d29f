package identity

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/natefinch/atomic"

	"buzz/core/fault"
)

const keyFileVersion = 1

// File returns a Keychain in a file that only the user can read, for systems
// that have no keychain. One process at a time may use it.
func File(path string) Keychain { return &keyFile{path: path} }

type keyFile struct {
	path string
	mu   sync.Mutex // guards the file between a read and the write that follows
}

type keyFileContent struct {
	Version int               `json:"version"`
	Secrets map[string]string `json:"secrets"`
}

func (f *keyFile) Get(name string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	content, err := f.read()
	if err != nil {
		return "", err
	}
	secret, ok := content.Secrets[name]
	if !ok {
		return "", fmt.Errorf("secret %s: %w", name, fault.ErrNotFound)
	}
	return secret, nil
}

func (f *keyFile) Set(name, secret string) error {
	return f.update(func(secrets map[string]string) { secrets[name] = secret })
}

func (f *keyFile) Delete(name string) error {
	return f.update(func(secrets map[string]string) { delete(secrets, name) })
}

func (f *keyFile) update(change func(secrets map[string]string)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	content, err := f.read()
	if err != nil {
		return err
	}
	change(content.Secrets)
	b, err := json.MarshalIndent(content, "", "  ")
	if err != nil {
		return err
	}
	// A new file gets the mode of the temporary one, 0600.
	return atomic.WriteFile(f.path, bytes.NewReader(b))
}

func (f *keyFile) read() (keyFileContent, error) {
	content := keyFileContent{Version: keyFileVersion, Secrets: map[string]string{}}
	b, err := os.ReadFile(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return content, nil
	case err != nil:
		return content, err
	}
	// The decoder's error could quote a secret, so it is left out.
	err = json.Unmarshal(b, &content)
	switch {
	case content.Version > keyFileVersion:
		return content, fmt.Errorf("%s: %w", f.path, fault.ErrTooNew)
	case err != nil || content.Secrets == nil:
		return content, fault.New(fault.ErrInvalid, fmt.Sprintf("The key file %s is damaged.", f.path), "Restore it from a backup.")
	}
	return content, nil
}
