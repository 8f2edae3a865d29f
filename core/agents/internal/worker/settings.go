package worker

import (
	"cmp"
	"slices"
	"time"

	"buzz/core/agents/internal/bridge"
	"buzz/core/event"
)

// Settings are the parts of an agent that can change while it runs. A turn
// keeps those that it began with.
type Settings struct {
	Name         string // as far as known
	Instructions string
	Gate         Gate

	Harness bridge.Command
	BuiltIn bool
	Buzz    string          // the path of the program that has tools.Subcommand
	Servers []bridge.Server // further MCP servers

	ContextMessages int // how many earlier messages go with a mention
	Limits          Limits
}

// Limits bound a turn's waits. A zero field means its default.
type Limits struct {
	Silence  time.Duration // a harness that sends nothing
	Turn     time.Duration
	Decision time.Duration // the owner's answer to a permission request
	Idle     time.Duration // a harness with no work
	Patience time.Duration // a harness that ignores a cancel
}

// Defaults that upstream's bridge shares.
const (
	DefaultSilence         = 15 * time.Minute
	DefaultTurn            = 2 * time.Hour
	DefaultContextMessages = 12
)

func (l Limits) withDefaults() Limits {
	return Limits{
		Silence:  cmp.Or(l.Silence, DefaultSilence),
		Turn:     cmp.Or(l.Turn, DefaultTurn),
		Decision: cmp.Or(l.Decision, 10*time.Minute),
		Idle:     cmp.Or(l.Idle, 10*time.Minute),
		Patience: cmp.Or(l.Patience, 5*time.Second),
	}
}

// A Gate says who may ask an agent. Its zero value admits nobody.
type Gate struct {
	Anyone   bool
	People   []event.PubKey
	AgentsOf event.PubKey // admits the agents that this key has attested
}

func (g Gate) admits(asker event.PubKey, profile event.Profile) bool {
	return g.Anyone || slices.Contains(g.People, asker) || g.AgentsOf != "" && profile.Owner == g.AgentsOf
}
