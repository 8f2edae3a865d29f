// Package agents hosts AI agents as members of a community.
//
// The host keeps each agent's key, hears its mentions, runs its harness over
// ACP and signs what it posts. See docs/agents.md.
package agents

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"buzz/core/agents/internal/worker"
	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/identity"
)

// Config describes the host of one person's agents in one community.
type Config struct {
	Dir      string // a folder for this host alone
	Address  client.Address
	Relay    event.PubKey // the community's key
	Owner    *identity.Key
	Keychain identity.Keychain
	Program  string       // the absolute path of the buzz program
	Log      *slog.Logger // may be nil

	// OnChange, if not nil, is called on any goroutine after the result of
	// Agents may have changed. It may call Agents, and must not block.
	OnChange func()
}

// A State is what an agent is doing.
type State string

// The states of an agent.
const (
	Starting State = "starting"
	Ready    State = "ready"
	Working  State = "working"
	Stopped  State = "stopped"
	Offline  State = "offline" // the community can't be reached; it keeps trying
	Failed   State = "failed"  // it can't run, as when the keychain is locked; Start tries again
)

// An Agent is one of a host's agents at one moment.
type Agent struct {
	ID      event.PubKey
	Name    string
	State   State
	Problem error // why it is Offline or Failed, for fault.Explain
}

// A Host runs agents. Its methods are safe for concurrent use, and all but
// Agents may block on the keychain, the disk or the relay.
type Host struct {
	cfg  Config
	wake chan struct{} // has Run start the agents that have no seat

	editing sync.Mutex // makes changes to agents take turns; comes before mu

	mu     sync.Mutex // guards the fields below
	roster roster
	seats  map[event.PubKey]*seat
}

// A seat is the place of an agent that Run has tried to start.
type seat struct {
	worker  *worker.Worker // nil while it starts, and once it has failed
	failure error
}

// New reads the list of agents in cfg.Dir. It starts none of them.
func New(cfg Config) (*Host, error) {
	r, err := readRoster(cfg.Dir)
	if err == nil {
		cfg.Dir, err = filepath.Abs(cfg.Dir)
	}
	if err != nil {
		return nil, err
	}
	cfg.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler))
	if cfg.OnChange == nil {
		cfg.OnChange = func() {}
	}
	return &Host{cfg: cfg, wake: make(chan struct{}, 1), roster: r, seats: map[event.PubKey]*seat{}}, nil
}

// Run runs the agents, with those created meanwhile, until ctx ends. It returns
// once their processes have ended. An agent that cannot run is listed as
// Failed, and does not stop the others.
func (h *Host) Run(ctx context.Context) {
	var running sync.WaitGroup
	for ctx.Err() == nil {
		h.mu.Lock()
		for _, r := range h.roster.Agents {
			if h.seats[r.ID] == nil {
				s := &seat{}
				h.seats[r.ID] = s
				running.Go(func() { h.occupy(ctx, r.ID, s) })
			}
		}
		h.mu.Unlock()
		select {
		case <-h.wake:
		case <-ctx.Done():
		}
	}
	running.Wait()
	h.change(func() { clear(h.seats) })
}

func (h *Host) occupy(ctx context.Context, id event.PubKey, s *seat) {
	w, err := h.open(ctx, id, s)
	if err == nil {
		err = w.Run(ctx)
	}
	if err != nil && ctx.Err() == nil {
		h.cfg.Log.Error("agent cannot run", "agent", id, "error", err)
		h.change(func() { s.worker, s.failure = nil, err })
	}
}

// clockSlack is how far a relay lets an author's clock be behind.
const clockSlack = 15 * time.Minute

// open seats an agent's worker.
func (h *Host) open(ctx context.Context, id event.PubKey, s *seat) (*worker.Worker, error) {
	h.editing.Lock()
	defer h.editing.Unlock()
	r, err := h.current().find(id)
	if err != nil {
		return nil, err
	}
	key, err := h.key(id)
	if err != nil {
		return nil, err
	}
	spec, err := r.spec(h.cfg.Keychain)
	if err != nil {
		return nil, err
	}
	settings, err := spec.settings(h.cfg.Owner.PubKey(), h.cfg.Program)
	if err != nil {
		return nil, err
	}
	log := h.cfg.Log.With("agent", id)
	w, err := worker.Open(ctx, worker.Config{
		Dir: agentDir(h.cfg.Dir, id), Client: client.New(h.cfg.Address, key), Relay: h.cfg.Relay, Owner: h.cfg.Owner.PubKey(),
		Since: r.Created.Add(-clockSlack), Log: log, Changed: h.cfg.OnChange,
		Shutdown: func() {
			if err := h.Stop(id); err != nil {
				log.Error("remember that the agent is stopped", "error", err)
			}
		},
	}, settings)
	if err != nil {
		return nil, err
	}
	w.Pause(r.Stopped)
	h.change(func() { s.worker = w })
	return w, nil
}

// agentDir uses only the start of the key, because Windows limits a path's length.
func agentDir(dir string, id event.PubKey) string { return filepath.Join(dir, string(id[:16])) }

// key returns an agent's key, acting for the owner.
func (h *Host) key(id event.PubKey) (*identity.Key, error) {
	key, err := identity.Load(h.cfg.Keychain, keyName(id))
	if err != nil {
		return nil, err
	}
	return key.Attested(h.cfg.Owner.Attest(id))
}

// Agents returns the agents in the order of their creation. It does not block.
func (h *Host) Agents() []Agent {
	h.mu.Lock()
	defer h.mu.Unlock()
	agents := make([]Agent, len(h.roster.Agents))
	for i, r := range h.roster.Agents {
		agents[i] = Agent{ID: r.ID, Name: r.Name, State: Stopped}
		if !r.Stopped {
			agents[i].State, agents[i].Problem = h.seats[r.ID].state()
		}
	}
	return agents
}

func (s *seat) state() (State, error) {
	switch {
	case s != nil && s.failure != nil:
		return Failed, s.failure
	case s == nil || s.worker == nil:
		return Starting, nil
	}
	switch status := s.worker.Status(); {
	case status.Problem != nil:
		return Offline, status.Problem
	case status.Working:
		return Working, nil
	case status.Online:
		return Ready, nil
	}
	return Starting, nil
}

// current returns a copy of the roster.
func (h *Host) current() roster {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.roster
	r.Agents = slices.Clone(r.Agents)
	return r
}

// save stores a change to the roster, and then makes it current. The caller holds editing.
func (h *Host) save(edit func(*roster)) error {
	r := h.current()
	edit(&r)
	if err := r.write(h.cfg.Dir); err != nil {
		return err
	}
	h.change(func() { h.roster = r })
	return nil
}

// change runs fn under mu, and tells Run and the host's user.
func (h *Host) change(fn func()) {
	h.mu.Lock()
	fn()
	h.mu.Unlock()
	select {
	case h.wake <- struct{}{}:
	default:
	}
	h.cfg.OnChange()
}
