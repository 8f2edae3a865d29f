// Package workspace is one member's view of one community: a copy on disk that
// follows the relay, what is unread, and what waits to be sent.
//
// Reads never touch the network. Messages, reactions and decisions are stored
// first and delivered exactly once, whenever the relay can be reached. Changes
// to channels and members need the relay, and report its answer.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/internal/outbox"
	"buzz/core/kind"
	"buzz/core/workspace/internal/cache"
)

// Config describes a workspace.
type Config struct {
	Path   string // of the cache, which is created if need be
	Client *client.Client
	Relay  event.PubKey // the community's key
}

// A Status is the state of the connection. Its zero value means connecting.
type Status struct {
	Online  bool
	Problem error // why the last attempt failed, for fault.Explain
}

// A Workspace is safe for concurrent use. Methods that take no context answer
// from memory.
type Workspace struct {
	client *client.Client
	relay  event.PubKey
	me     event.PubKey
	cache  *cache.Cache
	outbox *outbox.Outbox
	wake   chan struct{}

	counting sync.Mutex // keeps an older count from overwriting a newer; comes before mu

	mu        sync.RWMutex // guards the fields below
	directory directory
	info      client.Info
	status    Status
	visited   map[event.ChannelID]bool // followed without being joined
	progress  map[turnKey]*event.Event // the latest step of each working turn
	redated   map[event.ID]event.ID    // the new ids of messages that waited long
	watchers  map[*func(Change)]bool
}

// Open reads the cache. The caller must Close the workspace.
func Open(ctx context.Context, cfg Config) (*Workspace, error) {
	me := cfg.Client.Key().PubKey()
	c, err := cache.Open(ctx, cfg.Path, me)
	if err != nil {
		return nil, err
	}
	w := &Workspace{
		client: cfg.Client, relay: cfg.Relay, me: me, cache: c, wake: make(chan struct{}, 1),
		directory: newDirectory(), visited: map[event.ChannelID]bool{}, progress: map[turnKey]*event.Event{},
		redated: map[event.ID]event.ID{}, watchers: map[*func(Change)]bool{},
	}
	w.outbox = outbox.New(c.DB, outbox.Hooks{Sent: w.sent, Redated: w.rename, Changed: w.deliveryChanged})
	if err := w.load(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("read %s: %w", cfg.Path, err), c.Close())
	}
	return w, nil
}

func (w *Workspace) load(ctx context.Context) (err error) {
	if w.info, err = w.cache.Relay(ctx); err != nil {
		return err
	}
	events, err := w.cache.Directory(ctx)
	if err != nil {
		return err
	}
	for _, e := range events {
		w.directory.apply(e)
	}
	_, err = w.recount(ctx, w.directory.channelIDs())
	return err
}

// Run follows the relay and delivers what waits, until ctx ends.
func (w *Workspace) Run(ctx context.Context) {
	said := append(kind.Messages(), kind.Reaction, kind.Deletion, kind.Removal, kind.Edit)
	w.client.Sync(ctx, client.Plan{
		Relay:     w.relay,
		Community: []event.Filter{{Kinds: []kind.Kind{kind.Profile, kind.Roster}}},
		Channel:   []event.Filter{{Kinds: append(said, kind.Turns()...)}},
		Wake:      w.wake,
	}, replica{w})
}

// Close closes the cache. If Run was called, it must have returned.
func (w *Workspace) Close() error { return w.cache.Close() }

// Reconnect cuts short the wait before the next attempt to connect.
func (w *Workspace) Reconnect() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// Status returns the state of the connection.
func (w *Workspace) Status() Status {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.status
}

// Community returns what the relay last said of itself: its name and which
// extensions it has. It is zero until the first connection.
func (w *Workspace) Community() client.Info {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.info
}
