package audit

import (
	"bufio"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/identity"
	"buzz/core/kind"
)

// Checkpoint returns the statement that the chain has e.
func (e Entry) Checkpoint() event.Checkpoint {
	return event.Checkpoint{Entry: e.N, Hash: hex.EncodeToString(e.Hash)}
}

// Seal adds a signed checkpoint to the file at path, which holds one event on each line.
func Seal(path string, key *identity.Key, last Entry) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	line, _ := json.Marshal(key.Sign(last.Checkpoint().Event())) // strings and numbers always marshal
	// The line break comes first, to end a line that a crash has torn.
	_, err = f.Write(append([]byte{'\n'}, line...))
	return errors.Join(err, f.Sync(), f.Close())
}

// ReadCheckpoints returns the checkpoints in the file at path, which relay must have signed.
func ReadCheckpoints(path string, relay event.PubKey) ([]event.Checkpoint, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var all []event.Checkpoint
	lines := bufio.NewScanner(f)
	for n := 1; lines.Scan(); n++ {
		var e event.Event
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			continue // torn; whoever could tear it on purpose could as well remove it
		}
		c, err := event.ReadCheckpoint(&e)
		if err != nil || e.Kind != kind.Checkpoint || e.PubKey != relay || e.Verify() != nil {
			return nil, fault.New(fault.ErrInvalid, fmt.Sprintf("Line %d of %s is not a checkpoint that this community signed.", n, path), "Restore the folder from a backup.")
		}
		all = append(all, c)
	}
	return all, lines.Err()
}
