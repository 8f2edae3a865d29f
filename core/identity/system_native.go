//go:build darwin || windows

package identity

// HasSystemKeychain reports whether there is a keychain for System to use,
// locked or not.
func HasSystemKeychain() bool { return true }
