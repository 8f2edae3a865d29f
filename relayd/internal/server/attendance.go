package server

import (
	"sync"
	"time"

	"github.com/coder/websocket"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/internal/access"
)

// presenceLife is how long a presence holds without being sent again.
const presenceLife = 3 * time.Minute

// An attendance knows who has logged in on which socket, and who says that they
// are present. Its zero value is ready for use, and no method blocks.
type attendance struct {
	mu      sync.Mutex // guards the rest
	sockets map[event.PubKey]map[*socket]access.Actor
	seen    map[event.PubKey]sighting
}

type sighting struct {
	presence event.Presence
	at       time.Time
}

func (a *attendance) enter(c *socket, actor access.Actor) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sockets == nil {
		a.sockets, a.seen = map[event.PubKey]map[*socket]access.Actor{}, map[event.PubKey]sighting{}
	}
	if a.sockets[actor.PubKey] == nil {
		a.sockets[actor.PubKey] = map[*socket]access.Actor{}
	}
	a.sockets[actor.PubKey][c] = actor
}

// leave reports whether c was the last socket of a key that was present.
func (a *attendance) leave(c *socket, key event.PubKey) (gone bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if delete(a.sockets[key], c); len(a.sockets[key]) > 0 {
		return false
	}
	_, gone = a.seen[key]
	delete(a.sockets, key)
	delete(a.seen, key)
	return gone
}

// shutOut ends the sockets of those whom state does not admit.
func (a *attendance) shutOut(state *access.State) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, sockets := range a.sockets {
		for c, actor := range sockets {
			if err := state.Admit(actor); err != nil {
				c.end(websocket.CloseError{Code: websocket.StatusPolicyViolation, Reason: err.Error()})
			}
		}
	}
}

// note takes in an accepted event, if it is a presence: its author's own, or
// that of the author's agents.
func (a *attendance) note(e *event.Event, state *access.State) {
	subjects := []event.PubKey{e.PubKey}
	switch e.Kind {
	case kind.Presence:
	case kind.AgentPresence:
		subjects = e.People()
	default:
		return
	}
	presence, _ := event.ReadPresence(e) // it was accepted
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, key := range subjects {
		switch {
		case !state.Answers(e.PubKey, key):
		case presence == event.Offline:
			delete(a.seen, key)
		default:
			a.seen[key] = sighting{presence, time.Now()}
		}
	}
}

// present returns an unsigned presence for each of keys who is there.
func (a *attendance) present(keys []event.PubKey) (events []*event.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, key := range keys {
		if s, ok := a.seen[key]; ok && time.Since(s.at) < presenceLife {
			e := s.presence.Of(key)
			e.CreatedAt = s.at.Unix()
			events = append(events, e)
		}
	}
	return events
}
