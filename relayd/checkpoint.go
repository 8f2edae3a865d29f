package relayd

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"buzz/relayd/internal/audit"
)

// sealEvery bounds what could be cut off the end of the log unnoticed after a crash.
const sealEvery = time.Minute

// seal signs the end of the audit chain, if that has moved.
func (r *Relay) seal() error {
	last := r.store.LastEntry()
	if r.sealed != nil && *r.sealed == last.N {
		return nil
	}
	if err := audit.Seal(filepath.Join(r.dir, checkpointFile), r.server.Key, last); err != nil {
		return fmt.Errorf("write a checkpoint: %w", err)
	}
	r.sealed = &last.N
	return nil
}

func (r *Relay) keepSealed(ctx context.Context) {
	for tick := time.Tick(sealEvery); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		if err := r.seal(); err != nil {
			r.server.Log.Error("keep the audit chain signed", "error", err)
		}
	}
}
