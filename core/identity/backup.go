package identity

import (
	"regexp"
	"strings"

	"github.com/btcsuite/btcd/btcutil/bech32"
	"github.com/nbd-wtf/go-nostr/nip49"

	"buzz/core/fault"
)

// The work that a password takes to try, as a power of two KiB of memory.
const (
	lockCost    = 16
	maxLockCost = 20
)

var lockedPattern = regexp.MustCompile(`ncryptsec1[02-9ac-hj-np-z]{152}`)

// Lock returns k encrypted with a password (NIP-49). It is slow on purpose.
func (k *Key) Lock(password string) (string, error) {
	return nip49.Encrypt(k.Secret(), password, lockCost, nip49.ClientDoesNotTrackThisData)
}

// Locked reports whether text holds the start of what Lock returns.
func Locked(text string) bool { return strings.Contains(strings.ToLower(text), "ncryptsec1") }

// Unlock finds what Lock returned in text, even if it has been broken over
// lines, and decrypts it.
func Unlock(text, password string) (*Key, error) {
	locked := lockedPattern.FindString(strings.ToLower(strings.Join(strings.Fields(text), "")))
	// The library checks neither the length nor the cost.
	_, bits, err := bech32.DecodeNoLimit(locked)
	var data []byte
	if err == nil {
		data, err = bech32.ConvertBits(bits, 5, 8, false)
	}
	switch {
	case err != nil:
		return nil, fault.New(fault.ErrInvalid, "That backup is damaged or incomplete.", "Try another copy of it.")
	case data[0] > 2:
		return nil, fault.New(fault.ErrTooNew, "That backup was made by a newer version of Buzz.", "Install the latest version to open it.")
	case data[1] > maxLockCost:
		return nil, fault.New(fault.ErrInvalid, "That backup would take more than 1 GB of memory to open.", "Export it again with a lower cost.")
	}
	secret, err := nip49.Decrypt(locked, password)
	if err != nil {
		return nil, fault.New(fault.ErrUnauthenticated, "That password or code is not the right one.", "Check it and type it again.")
	}
	return Parse(secret)
}
