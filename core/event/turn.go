package event

import (
	"slices"

	"buzz/core/kind"
)

// A TurnState is how far an agent has got with a mention.
type TurnState string

// A turn is queued, then working, and ends in exactly one of the other states.
const (
	TurnQueued    TurnState = "queued"
	TurnWorking   TurnState = "working"
	TurnAnswered  TurnState = "answered"
	TurnRefused   TurnState = "refused"
	TurnFailed    TurnState = "failed"
	TurnTimedOut  TurnState = "timed_out"
	TurnCancelled TurnState = "cancelled"
)

// Ended reports whether s is an outcome. A state from a later release counts
// as one, so that nothing seems to run for ever.
func (s TurnState) Ended() bool { return !slices.Contains([]TurnState{TurnQueued, TurnWorking}, s) }

// An ActionClass groups the actions of a receipt.
type ActionClass string

// The classes of action. The host performs the first three itself; it only
// hears of the last from the harness.
const (
	ActionSearch ActionClass = "search"
	ActionRead   ActionClass = "read"
	ActionPost   ActionClass = "post"
	ActionTool   ActionClass = "tool"
)

// An Action is one thing that an agent did in a turn.
type Action struct {
	Class   ActionClass `json:"class"`
	Summary string      `json:"summary"` // in plain words
	Running bool        `json:"running,omitempty"`
	Failed  bool        `json:"failed,omitempty"`
}

// A Receipt is the host's record of a turn: what happened, not what the model claims.
type Receipt struct {
	Actions []Action `json:"actions,omitempty"`
	Millis  int64    `json:"millis,omitempty"` // time worked so far
	Tokens  int64    `json:"tokens,omitempty"` // zero if unknown
}

// A Turn is an agent's report on one mention.
type Turn struct {
	Channel ChannelID `json:"-"`
	Mention ID        `json:"-"`
	State   TurnState `json:"state"`
	Reason  string    `json:"reason,omitempty"` // for a person: why there is no answer, and the next step
	Answer  ID        `json:"answer,omitempty"` // the message that the receipt belongs under
	Receipt Receipt   `json:"receipt,omitzero"`
}

// Event builds the stored record that t reached its state.
func (t Turn) Event() *Event {
	return newOrdered(kind.TurnStatus, encode(t), channelTag(t.Channel), eventTag(t.Mention))
}

// Progress builds the live, unstored form of t, for the steps of a working turn.
func (t Turn) Progress() *Event {
	e := t.Event()
	e.Kind = kind.TurnProgress
	return e
}

// ReadTurn reads a kind.TurnStatus or kind.TurnProgress event.
func ReadTurn(e *Event) (Turn, error) {
	t := Turn{Channel: e.Channel(), Mention: e.Target()}
	if err := decode(e, &t); err != nil {
		return Turn{}, err
	}
	if !t.Mention.Valid() || t.State == "" {
		return Turn{}, invalid("a turn needs an e tag and a state")
	}
	return t, nil
}

// CancelTurn builds the request that agent stop working on mention. An agent
// heeds it from the author of the mention and from its owner.
func CancelTurn(channel ChannelID, mention ID, agent PubKey) *Event {
	return newOrdered(kind.TurnCancel, "", channelTag(channel), eventTag(mention), personTag(agent))
}

// A Permission is an agent's request to take one action.
type Permission struct {
	Channel   ChannelID `json:"-"`
	Mention   ID        `json:"-"`
	Approver  PubKey    `json:"-"`
	Title     string    `json:"title"`
	Detail    string    `json:"detail,omitempty"` // the exact action
	ExpiresAt int64     `json:"expires_at"`       // Unix time, after which it is denied
}

// Event builds p.
func (p Permission) Event() *Event {
	return newOrdered(kind.PermissionRequest, encode(p), channelTag(p.Channel), eventTag(p.Mention), personTag(p.Approver))
}

// ReadPermission reads a kind.PermissionRequest event.
func ReadPermission(e *Event) (Permission, error) {
	p := Permission{Channel: e.Channel(), Mention: e.Target(), Approver: PubKey(e.Tags.Value("p"))}
	if err := decode(e, &p); err != nil {
		return Permission{}, err
	}
	if !p.Mention.Valid() || !p.Approver.Valid() {
		return Permission{}, invalid("a permission request needs an e tag and a p tag")
	}
	return p, nil
}

// A Decision answers a Permission. Only the approver's first one counts.
type Decision struct {
	Channel ChannelID `json:"-"`
	Request ID        `json:"-"`
	Agent   PubKey    `json:"-"`
	Allow   bool      `json:"allow"`
}

// Event builds d.
func (d Decision) Event() *Event {
	return newOrdered(kind.PermissionDecision, encode(d), channelTag(d.Channel), eventTag(d.Request), personTag(d.Agent))
}

// ReadDecision reads a kind.PermissionDecision event.
func ReadDecision(e *Event) (Decision, error) {
	d := Decision{Channel: e.Channel(), Request: e.Target(), Agent: PubKey(e.Tags.Value("p"))}
	if err := decode(e, &d); err != nil {
		return Decision{}, err
	}
	if !d.Request.Valid() || !d.Agent.Valid() {
		return Decision{}, invalid("a decision needs an e tag and a p tag")
	}
	return d, nil
}
