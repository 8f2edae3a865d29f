package identity

import (
	"errors"
	"fmt"

	"buzz/core/fault"
)

// A Keychain keeps secrets by name. Its methods are safe for concurrent use,
// and may block while the system asks for a password. Errors have the class
// fault.ErrLocked if the keychain will not open.
type Keychain interface {
	// Get returns an error of class fault.ErrNotFound if there is no such secret.
	Get(name string) (string, error)
	Set(name, secret string) error
	// Delete succeeds if there is no such secret.
	Delete(name string) error
}

// Load returns the key that is kept under name. It never makes a new one.
func Load(kc Keychain, name string) (*Key, error) {
	secret, err := kc.Get(name)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, fault.New(fault.ErrNotFound, "A key that Buzz saved is missing from the keychain.",
			"Sign in to this computer as the user who set Buzz up, or restore the keychain, then try again.")
	} else if err != nil {
		return nil, fmt.Errorf("read key %s: %w", name, err)
	}
	return Parse(secret)
}
