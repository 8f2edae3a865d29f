package relayd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"buzz/core/fault"
	"buzz/relayd/internal/store"
)

// A Report counts what Verify found whole.
type Report struct {
	Events  int64 `json:"events"`
	Entries int64 `json:"audit_entries"`
}

// Verify checks every signature and the audit chain of the community in dir,
// whether or not its relay is running. Damage is an error of class
// fault.ErrInvalid that names the first bad entry. A folder without a community
// is one of class fault.ErrNotFound, and is left as it is.
func Verify(ctx context.Context, dir string) (report Report, err error) {
	path := filepath.Join(dir, databaseFile)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist), err == nil && info.Size() == 0:
		return Report{}, fault.New(fault.ErrNotFound, "There is no relay database in "+dir+".", "Name the folder that holds "+databaseFile+".")
	case err != nil:
		return Report{}, err
	}
	s, err := store.Open(ctx, path, false)
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	totals, err := s.Verify(ctx)
	if damage, ok := errors.AsType[*store.Damage](err); ok {
		return Report{}, fault.New(fault.ErrInvalid, fmt.Sprintf("The log is damaged at %v.", damage), "Restore the folder from a backup.")
	}
	if err != nil {
		return Report{}, fmt.Errorf("verify %s: %w", path, err)
	}
	return Report(totals), nil
}
