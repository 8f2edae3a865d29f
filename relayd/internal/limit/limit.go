// Package limit holds each key to its quotas.
package limit

import (
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/internal/refusal"
)

// A Quota is one kind of use. Spending one never drains another.
type Quota int

// The quotas.
const (
	HumanEvents Quota = iota
	AgentEvents
	TurnEvents
	EphemeralEvents
	Reads // REQ and COUNT frames
	HumanCalls
	AgentCalls
	Claims
)

// A burst has room for a client that reconnects or empties its outbox.
var allowances = [...]struct{ perMinute, burst int }{
	HumanEvents:     {60, 120},
	AgentEvents:     {120, 240},
	TurnEvents:      {600, 600},
	EphemeralEvents: {6000, 600},
	Reads:           {600, 1024},
	HumanCalls:      {300, 300},
	AgentCalls:      {600, 600},
	Claims:          {10, 10},
}

// ForEvent returns the quota that publishing an event of kind k spends.
func ForEvent(k kind.Kind, agent bool) Quota {
	switch {
	case k.Ephemeral():
		return EphemeralEvents
	case slices.Contains(kind.Turns(), k):
		return TurnEvents
	case agent:
		return AgentEvents
	}
	return HumanEvents
}

// ForCall returns the quota that an HTTP request spends.
func ForCall(agent bool) Quota {
	if agent {
		return AgentCalls
	}
	return HumanCalls
}

type account struct {
	key   event.PubKey
	quota Quota
}

// A Limiter is safe for concurrent use. A nil Limiter allows everything.
type Limiter struct {
	mu      sync.Mutex // guards the rest
	buckets map[account]*rate.Limiter
	swept   time.Time
}

// New returns a Limiter in which every quota is full.
func New() *Limiter { return &Limiter{buckets: map[account]*rate.Limiter{}} }

// Spend takes one from a quota of key, or returns a refusal with the wait.
func (l *Limiter) Spend(key event.PubKey, q Quota) error {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if now.Sub(l.swept) > time.Minute {
		l.swept = now
		maps.DeleteFunc(l.buckets, func(_ account, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(b.Burst()) })
	}
	bucket := l.buckets[account{key, q}]
	if bucket == nil {
		bucket = rate.NewLimiter(rate.Limit(allowances[q].perMinute)/60, allowances[q].burst)
		l.buckets[account{key, q}] = bucket
	}
	reservation := bucket.ReserveN(now, 1)
	if wait := reservation.DelayFrom(now); wait > 0 {
		reservation.CancelAt(now)
		return refusal.Limited(wait)
	}
	return nil
}
