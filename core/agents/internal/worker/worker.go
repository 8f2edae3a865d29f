// Package worker runs one agent: it hears mentions, keeps them in a durable
// queue, and takes each through one turn to a visible outcome.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/kind"
)

// Config holds what stays the same for as long as a worker runs.
type Config struct {
	Dir      string            // for its queue and its work folders
	Client   *client.Client    // with the agent's key
	Relay    event.PubKey      // empty for any
	Owner    event.PubKey      // empty for none
	Channels []event.ChannelID // nil for all that it is in
	Since    time.Time         // on the first run, mentions before this are history
	Log      *slog.Logger

	// Changed is called after Status may have changed, and Shutdown when the
	// owner has said !shutdown. Neither may wait for Run to return.
	Changed  func()
	Shutdown func()
}

// Status is what a worker is doing.
type Status struct {
	Working bool
	Online  bool
	Problem error // why it is not online, if that is known
}

// A Worker is one agent. Its methods are safe for concurrent use.
type Worker struct {
	cfg   Config
	self  event.PubKey
	lock  *flock.Flock
	queue *queue
	wake  chan struct{}

	mu       sync.Mutex // guards the fields below
	settings *Settings  // replaced, never changed
	name     string     // what the agent was last seen to be called
	paused   bool
	conn     *client.Conn // nil while offline
	problem  error
	current  *turn
	rotated  []event.ChannelID // conversations to forget before the next turn
}

// Open opens an agent's queue, and reports any turn that a crash cut off. The
// caller must call Run, which closes it.
func Open(ctx context.Context, cfg Config, settings Settings) (*Worker, error) {
	if err := os.MkdirAll(cfg.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the agent's folder: %w", err)
	}
	lock := flock.New(filepath.Join(cfg.Dir, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the agent's folder: %w", err)
	} else if !locked {
		return nil, fault.New(fault.ErrConflict, "This agent is already running on this computer.", "Stop the other copy first.")
	}
	q, err := openQueue(ctx, cfg)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	w := &Worker{cfg: cfg, self: cfg.Client.Key().PubKey(), lock: lock, queue: q, wake: make(chan struct{}, 1)}
	w.Configure(settings)
	return w, nil
}

// lastCall is how long a worker that is ending tries to deliver its outbox.
const lastCall = 2 * time.Second

// Run works until ctx ends. What it cannot deliver by then goes out on the next run.
func (w *Worker) Run(ctx context.Context) error {
	syncing, stop := context.WithCancel(context.WithoutCancel(ctx))
	var background sync.WaitGroup
	background.Go(func() {
		kinds := append(kind.Messages(), kind.TurnCancel, kind.PermissionDecision)
		plan := client.Plan{Relay: w.cfg.Relay, Channel: []event.Filter{{Kinds: kinds, People: []event.PubKey{w.self}}}}
		w.cfg.Client.Sync(syncing, plan, intake{w})
	})
	err := w.work(ctx)
	if w.Status().Online {
		w.queue.drain(syncing, lastCall)
	}
	stop()
	background.Wait()
	return errors.Join(err, w.queue.db.Close(), w.lock.Close())
}

// work takes turns, one at a time. It fails only if the queue does.
func (w *Worker) work(ctx context.Context) error {
	var h *harness
	defer func() { h.close() }()
	var idle <-chan time.Time
	for ctx.Err() == nil {
		w.mu.Lock()
		settings, paused, online, rotated := w.settings, w.paused, w.conn != nil, w.rotated
		w.rotated = nil
		w.mu.Unlock()
		if h == nil || h.settings != settings || paused {
			h.close()
			h = newHarness(filepath.Join(w.cfg.Dir, "work"), settings, w.self, w.cfg.Owner)
		}
		for _, channel := range rotated {
			h.forget(ctx, channel)
		}
		if online && !paused {
			worked, err := w.next(ctx, h)
			if err != nil {
				return err
			}
			if worked {
				idle = time.After(settings.Limits.Idle)
				continue
			}
		}
		select {
		case <-w.wake:
		case <-idle:
			h.close()
		case <-ctx.Done():
		}
	}
	return nil
}

// Configure replaces the settings. The next turn starts a fresh harness.
func (w *Worker) Configure(s Settings) {
	s.Limits = s.Limits.withDefaults()
	w.change(func() { w.settings, w.name = &s, s.Name })
}

// Pause cancels the turn under way and holds the queue, or releases it.
// Mentions are still heard, and are told that they have to wait.
func (w *Worker) Pause(paused bool) {
	w.change(func() {
		if w.paused = paused; paused && w.current != nil {
			w.current.cancel(ending{event.TurnCancelled, "The agent's owner stopped it. Ask again once it is back."})
		}
	})
}

// Status returns what w is doing now.
func (w *Worker) Status() Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	return Status{Working: w.current != nil, Online: w.conn != nil, Problem: w.problem}
}

// change runs fn under the lock, and has the queue looked at again.
func (w *Worker) change(fn func()) {
	w.mu.Lock()
	fn()
	w.mu.Unlock()
	signal(w.wake)
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
