// Package warm is imported for its effect: it has the table that signing needs
// unpacked while the rest of the program starts. That takes 14 ms, which would
// otherwise be nearly half of a short command's time.
package warm

import "github.com/decred/dcrd/dcrec/secp256k1/v4"

func init() { go secp256k1.PrivKeyFromBytes([]byte{1}).PubKey() }
