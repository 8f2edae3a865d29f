package access

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"buzz/core/event"
	"buzz/relayd/internal/refusal"
)

// An Actor is a key that has logged in.
type Actor struct {
	PubKey      event.PubKey
	Attestation *event.Attestation // verified; nil for a person
}

// A Person is what the relay knows of a key, beyond its roles.
type Person struct {
	AddPolicy event.AddPolicy
	Archived  bool

	Ban, TimeOut Restraint
	RestrainedBy event.PubKey // who last changed either
	RestrainedAt int64

	// The rest is for an agent. It binds the key, whether or not that shows its attestation.
	Owner     event.PubKey
	Scopes    []event.Scope // nil means all
	Withdrawn bool
	Tier      event.Tier
}

// A Restraint is a ban or a time-out. Its zero value is none.
type Restraint struct {
	Until  int64 // Unix time, or Forever
	Reason string
}

// Forever is the end of a ban that has none.
const Forever = math.MaxInt64

// Holds reports whether r is in force.
func (r Restraint) Holds() bool { return r.Until != 0 && time.Now().Unix() < r.Until }

var unknown Person

// Person returns what is known of key. The caller must not modify it.
func (s *State) Person(key event.PubKey) *Person { return cmp.Or(s.People[key], &unknown) }

// Banned reports whether key, or the owner of key, is banned.
func (s *State) Banned(key event.PubKey) bool {
	p := s.Person(key)
	return p.Ban.Holds() || p.Owner != "" && s.Person(p.Owner).Ban.Holds()
}

// Admit says why a may not use the relay, or returns nil. An agent may while
// the first owner who vouched for it is a member, and that word has not expired.
func (s *State) Admit(a Actor) error {
	switch p := s.Person(a.PubKey); {
	case s.Banned(a.PubKey):
		return refusal.ErrBanned
	case p.Withdrawn:
		return refusal.ErrWithdrawn
	case s.Open, s.Role(a.PubKey) != "":
	case s.NoAgents, a.Attestation == nil, a.Attestation.Owner != p.Owner, s.Members[p.Owner] == "", !a.Attestation.HoldsAt(time.Now().Unix()):
		return refusal.ErrNotRelayMember
	}
	return nil
}

// Belongs reports whether key would be admitted if it logged in.
func (s *State) Belongs(key event.PubKey) bool {
	return s.Admit(Actor{key, &event.Attestation{Owner: s.Person(key).Owner}}) == nil
}

// Answers reports whether key is other, or the owner of the agent other.
func (s *State) Answers(key, other event.PubKey) bool {
	return key == other || key == s.Person(other).Owner
}

// Tier returns the rate limits that apply to key.
func (s *State) Tier(key event.PubKey) event.Tier {
	p := s.Person(key)
	if p.Owner == "" {
		return cmp.Or(p.Tier, event.TierHuman)
	}
	return cmp.Or(p.Tier, event.TierStandard)
}

// Has reports whether key has a scope.
func (s *State) Has(key event.PubKey, scope event.Scope) bool {
	granted := s.Person(key).Scopes
	return granted == nil || slices.Contains(granted, scope)
}

// Permit refuses a key that lacks a scope.
func (s *State) Permit(key event.PubKey, scope event.Scope) error {
	if s.Has(key, scope) {
		return nil
	}
	return refusal.Denied("insufficient scope: need " + string(scope))
}

// Unmuted refuses a key that is timed out, or whose owner is: anyone can make an
// agent to speak for them.
func (s *State) Unmuted(key event.PubKey) error {
	for _, p := range [...]*Person{s.Person(key), s.Person(s.Person(key).Owner)} {
		if p.TimeOut.Holds() {
			return refusal.Denied(fmt.Sprint("you are timed out until ", p.TimeOut.Until))
		}
	}
	return nil
}
