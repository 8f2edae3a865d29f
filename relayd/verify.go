package relayd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/relayd/internal/audit"
	"buzz/relayd/internal/store"
)

// A Report counts what Verify found whole.
type Report struct {
	Events  int64 `json:"events"`
	Entries int64 `json:"audit_entries"`
	Signed  int64 `json:"signed_entries"` // those up to the last checkpoint
}

// Verify checks every signature and the audit chain of the community in dir,
// whether or not its relay is running. It holds the chain to the checkpoints in
// dir, and to those in any copies of that file that were kept elsewhere.
//
// Damage is an error of class fault.ErrInvalid that names the first bad entry.
// A folder without a community is one of class fault.ErrNotFound, and is left as it is.
func Verify(ctx context.Context, dir string, copies ...string) (report Report, err error) {
	err = inspect(ctx, dir, func(s *store.Store) error {
		var checkpoints []event.Checkpoint
		for _, path := range append([]string{filepath.Join(dir, checkpointFile)}, copies...) {
			more, err := audit.ReadCheckpoints(path, s.Community().Relay)
			if errors.Is(err, fs.ErrNotExist) || err == nil && more == nil {
				return fault.New(fault.ErrInvalid, "There is no signed checkpoint in "+path+", so a cut or rewritten log would go unnoticed.", "Restore that file from a backup.")
			} else if err != nil {
				return err
			}
			checkpoints = append(checkpoints, more...)
		}
		totals, err := s.Verify(ctx, checkpoints)
		if damage, ok := errors.AsType[*store.Damage](err); ok {
			return fault.New(fault.ErrInvalid, fmt.Sprintf("The log is damaged at %v.", damage), "Restore the folder from a backup.")
		} else if err != nil {
			return fmt.Errorf("verify %s: %w", dir, err)
		}
		report = Report(totals)
		return nil
	})
	return report, err
}
