package agents

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"buzz/core/agents/internal/words"
	"buzz/core/agents/internal/worker"
	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/fault"
)

// testLimit allows for a local model that has to be loaded first.
const testLimit = 90 * time.Second

// Test runs one real turn of the harness that spec describes, checks that it
// started Buzz's tools, and returns how long that took. It stores and posts
// nothing, and needs neither a name nor Run.
func (h *Host) Test(ctx context.Context, spec Spec) (time.Duration, error) {
	if tidy(spec.Name) == "" {
		spec.Name = "Agent"
	}
	_, settings, err := h.prepare(spec)
	if err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp("", "buzz-agent-test-")
	if err != nil {
		return 0, fmt.Errorf("make a folder for the test: %w", err)
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeoutCause(ctx, testLimit, fault.New(fault.ErrUnavailable,
		"The agent did not answer its test within "+words.Duration(testLimit)+".", "Check that its model is running, then test again."))
	defer cancel()
	began := time.Now()
	if err := worker.Try(ctx, dir, settings, h.cfg.Owner.PubKey()); err != nil {
		return 0, err
	}
	return time.Since(began), nil
}

func (h *Host) prepare(spec Spec) (Spec, worker.Settings, error) {
	spec, err := spec.clean()
	if err != nil {
		return spec, worker.Settings{}, err
	}
	settings, err := spec.settings(h.cfg.Owner.PubKey(), h.cfg.Program)
	return spec, settings, err
}

// Spec returns an agent's spec, API key included, for editing.
func (h *Host) Spec(id event.PubKey) (Spec, error) {
	r, err := h.current().find(id)
	if err != nil {
		return Spec{}, err
	}
	spec, err := r.spec(h.cfg.Keychain)
	if errors.Is(err, fault.ErrNotFound) {
		err = nil // editing is how the missing part is entered again
	}
	return spec, err
}

// Update replaces an agent's spec from its next turn on. The agent keeps its
// identity and channels.
func (h *Host) Update(ctx context.Context, id event.PubKey, spec Spec) error {
	spec, settings, err := h.prepare(spec)
	if err != nil {
		return err
	}
	h.editing.Lock()
	defer h.editing.Unlock()
	old, err := h.current().find(id)
	if err != nil {
		return err
	}
	if spec.Name != old.Name {
		if err := h.rename(ctx, id, spec.Name); err != nil {
			return err
		}
	}
	if err := saveSecret(h.cfg.Keychain, id, spec); err != nil {
		return err
	}
	if err := h.save(func(r *roster) { r.Agents[r.index(id)] = old.with(spec) }); err != nil {
		return err
	}
	h.tell(id, func(w *worker.Worker) { w.Configure(settings) })
	return nil
}

func (h *Host) rename(ctx context.Context, id event.PubKey, name string) error {
	key, err := h.key(id)
	if err != nil {
		return err
	}
	agent := client.New(h.cfg.Address, key)
	defer agent.Close()
	if err := checkName(ctx, agent, name, id); err != nil {
		return err
	}
	return publishName(ctx, agent, name)
}

// Stop cancels an agent's turn and ends its process. Mentions wait, visibly,
// until Start, even across restarts.
func (h *Host) Stop(id event.PubKey) error { return h.setStopped(id, true) }

// Start undoes Stop, and gives a Failed agent another try.
func (h *Host) Start(id event.PubKey) error { return h.setStopped(id, false) }

func (h *Host) setStopped(id event.PubKey, stopped bool) error {
	h.editing.Lock()
	defer h.editing.Unlock()
	if _, err := h.current().find(id); err != nil {
		return err
	}
	if err := h.save(func(r *roster) { r.Agents[r.index(id)].Stopped = stopped }); err != nil {
		return err
	}
	h.tell(id, func(w *worker.Worker) { w.Pause(stopped) })
	return nil
}

// tell passes a saved change to an agent's worker. An agent that has failed is
// started afresh instead, and one that is starting will read the change.
func (h *Host) tell(id event.PubKey, change func(*worker.Worker)) {
	h.change(func() {
		switch s := h.seats[id]; {
		case s == nil:
		case s.failure != nil:
			delete(h.seats, id)
		case s.worker != nil:
			change(s.worker)
		}
	})
}
