// Package refusal words the reasons for which a relay says no. Clients match
// these texts, so they are part of the protocol.
package refusal

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"buzz/core/fault"
)

// A Prefix starts the text of an OK or CLOSED frame (NIP-01).
type Prefix string

// The prefixes.
const (
	AuthRequired Prefix = "auth-required"
	Restricted   Prefix = "restricted"
	Invalid      Prefix = "invalid"
	Duplicate    Prefix = "duplicate"
	RateLimited  Prefix = "rate-limited"
	Fault        Prefix = "error"
)

// An Error is a refusal: the request was understood and changed nothing.
type Error struct {
	Prefix Prefix
	Reason string
	Wait   time.Duration // for RateLimited, in whole seconds
}

// The refusals that more than one route gives.
var (
	ErrNotAuthenticated = New(AuthRequired, "not authenticated")
	ErrNotRelayMember   = New(Restricted, "not a relay member")
	ErrNotChannelMember = New(Restricted, "not a channel member")
	ErrRevoked          = New(Restricted, "channel access revoked")
	ErrGated            = New(Restricted, "p-gated events require #p matching your pubkey")
	// ErrInternal is all that a client is told of a fault in the relay.
	ErrInternal = New(Fault, "internal server error")
)

// New returns a refusal.
func New(prefix Prefix, reason string) *Error { return &Error{Prefix: prefix, Reason: reason} }

// Invalidf returns the refusal of a request that will be wrong again.
func Invalidf(format string, args ...any) error { return New(Invalid, fmt.Sprintf(format, args...)) }

// Limited returns the refusal of a request that can succeed after wait.
func Limited(wait time.Duration) error {
	seconds := time.Duration(math.Ceil(wait.Seconds()))
	return &Error{Prefix: RateLimited, Reason: fmt.Sprintf("quota exceeded; retry in %ds", seconds), Wait: seconds * time.Second}
}

func (e *Error) Error() string { return string(e.Prefix) + ": " + e.Reason }

// Of returns err as a refusal, or nil if err is nil or the relay's own fault.
func Of(err error) *Error {
	if r, ok := errors.AsType[*Error](err); ok {
		return r
	}
	if errors.Is(err, fault.ErrInvalid) {
		return New(Invalid, strings.TrimPrefix(err.Error(), "invalid: "))
	}
	return nil
}
