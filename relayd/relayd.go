// Package relayd is the relay: the server that keeps one community's log of
// signed events and passes them on to its members.
package relayd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/identity"
	"buzz/relayd/internal/hub"
	"buzz/relayd/internal/ingest"
	"buzz/relayd/internal/limit"
	"buzz/relayd/internal/server"
	"buzz/relayd/internal/store"
)

const defaultName = "Buzz"

// Config describes a relay. Only Dir is required.
type Config struct {
	// Dir holds the community. It is created if need be.
	Dir string
	// Name is the community's name. If empty, the last one given stays.
	Name string
	// Owner becomes the one owner, and any other becomes an admin. If empty,
	// the owner stays as it is; see Invite for a community that has none.
	Owner event.PubKey
	// Key signs the relay's own events and identifies the community, so it can
	// never change. If nil, the relay keeps one in a private file in Dir.
	Key *identity.Key
	// Open admits any key that logs in, and not only members.
	Open bool
	// NoRateLimit lifts every quota, for tests and benchmarks.
	NoRateLimit bool
	// Logger receives faults and refused logins. If nil, nothing is logged.
	Logger *slog.Logger
}

// A Relay is an open community.
type Relay struct {
	lock     *flock.Flock
	store    *store.Store
	pipeline *ingest.Pipeline
	server   *server.Server
}

// New opens or creates the community in config.Dir. The caller must Close it.
// A folder that another relay has open, or that belongs to another key, is
// refused with fault.ErrConflict, and one from a later release with
// fault.ErrTooNew.
func New(ctx context.Context, config Config) (*Relay, error) {
	if config.Owner != "" && !config.Owner.Valid() {
		return nil, fault.New(fault.ErrInvalid, "The owner is not a public key.", "Give its 64 lowercase hex digits.")
	}
	lock, err := lockFolder(config.Dir)
	if err != nil {
		return nil, err
	}
	r := &Relay{lock: lock}
	if err := r.open(ctx, config); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Relay) open(ctx context.Context, config Config) (err error) {
	if r.store, err = store.Open(ctx, filepath.Join(config.Dir, databaseFile), config.Open); err != nil {
		return err
	}
	known := r.store.Community()
	key, err := relayKey(config, known.Relay)
	if err != nil {
		return err
	}
	log, h := cmp.Or(config.Logger, slog.New(slog.DiscardHandler)), &hub.Hub{}
	r.pipeline = ingest.New(r.store, h, key, log)
	r.server = &server.Server{Store: r.store, Hub: h, Pipeline: r.pipeline, Log: log}
	if !config.NoRateLimit {
		r.server.Limiter = limit.New()
	}
	if err := r.pipeline.Start(ctx, cmp.Or(strings.TrimSpace(config.Name), known.Name, defaultName), config.Owner); err != nil {
		return fmt.Errorf("start the community: %w", err)
	}
	return nil
}

// Run serves on l until ctx ends, and then returns nil once l and every
// connection are closed. It may be called once.
func (r *Relay) Run(ctx context.Context, l net.Listener) error { return r.server.Serve(ctx, l) }

// Close releases the folder. If Run was called, it must have returned.
func (r *Relay) Close() (err error) {
	if r.pipeline != nil {
		r.pipeline.Close()
	}
	if r.store != nil {
		err = r.store.Close()
	}
	r.pipeline, r.store = nil, nil
	return errors.Join(err, r.lock.Close())
}

// PubKey returns the key that identifies the community.
func (r *Relay) PubKey() event.PubKey { return r.server.Store.Community().Relay }

// Owner returns the community's owner, or "" if it has none yet.
func (r *Relay) Owner() event.PubKey {
	return cmp.Or(r.server.Store.State().Members.Holders(event.RoleOwner)...)
}

// Invite returns the code of a new invite, and needs no member's key. A zero
// life means 72 hours, and zero uses means any number. In a community that is
// not open and has no owner, the first to claim such an invite becomes the owner.
func (r *Relay) Invite(ctx context.Context, life time.Duration, uses int) (code string, err error) {
	var maxUses *int
	if uses != 0 {
		maxUses = &uses
	}
	life = cmp.Or(life, ingest.DefaultInviteSeconds*time.Second)
	invite, err := r.server.Pipeline.Mint(ctx, r.PubKey(), int64(life/time.Second), maxUses)
	if err != nil {
		return "", fmt.Errorf("create invite: %w", err)
	}
	return invite.Code, nil
}
