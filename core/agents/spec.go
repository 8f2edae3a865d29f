package agents

import (
	"fmt"
	"strings"

	"buzz/core/agents/internal/bridge"
	"buzz/core/agents/internal/worker"
	"buzz/core/event"
	"buzz/core/fault"
)

// A Provider is the API through which the built-in harness reaches a model.
type Provider string

// The providers.
const (
	OpenAI    Provider = "openai" // and any server that is compatible with it
	Anthropic Provider = "anthropic"
)

// A Spec is what a person decides about an agent, as they typed it.
type Spec struct {
	Name         string
	Instructions string
	// OwnerOnly lets only the owner ask, rather than anyone in its channels.
	OwnerOnly bool

	// Command starts any ACP harness, as in "gemini --acp". If it is empty the
	// agent uses the built-in harness, with the fields below.
	Command string

	Provider Provider
	APIKey   string // may be empty for a server that needs none
	BaseURL  string // empty for the provider's own service
	Model    string
}

// String returns the name alone, so that a key cannot reach a log by accident.
func (s Spec) String() string { return s.Name }

const maxInstructionBytes = 64 << 10

var variablePrefix = map[Provider]string{OpenAI: "OPENAI_COMPAT_", Anthropic: "ANTHROPIC_"}

// clean returns s tidied, with the fields of the harness that it does not use
// left empty, or says what is wrong with it.
func (s Spec) clean() (_ Spec, err error) {
	for _, field := range []*string{&s.Name, &s.Instructions, &s.Command, &s.APIKey, &s.BaseURL, &s.Model} {
		*field = tidy(*field)
	}
	if s.Name, err = event.CleanName(strings.TrimLeft(s.Name, "@")); err != nil {
		return s, err
	}
	switch {
	case len(s.Instructions) > maxInstructionBytes:
		err = fault.New(fault.ErrInvalid, fmt.Sprintf("The instructions are longer than %d KB.", maxInstructionBytes>>10), "Shorten them.")
	case s.Command != "":
		s.Provider, s.APIKey, s.BaseURL, s.Model = "", "", "", ""
		_, err = bridge.ParseCommand(s.Command)
	case variablePrefix[s.Provider] == "":
		err = fault.New(fault.ErrInvalid, "The agent has neither a provider nor a command.", "Choose one.")
	case s.Model == "":
		err = fault.New(fault.ErrInvalid, "The agent has no model.", "Type the name of one that your provider offers.")
	case s.APIKey == "" && s.BaseURL == "":
		err = fault.New(fault.ErrInvalid, "The agent has no API key.", "Paste one from your provider.")
	}
	return s, err
}

// tidy removes what pasting adds to text.
func tidy(text string) string {
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\uFEFF", "", "\u200B", "", "\x00", "").Replace(text))
}

// settings returns how a worker runs the clean spec s.
func (s Spec) settings(owner event.PubKey, buzz string) (_ worker.Settings, err error) {
	settings := worker.Settings{
		Name: s.Name, Instructions: s.Instructions, Buzz: buzz, BuiltIn: s.Command == "",
		Gate:            worker.Gate{Anyone: !s.OwnerOnly, People: []event.PubKey{owner}},
		ContextMessages: worker.DefaultContextMessages,
	}
	if !settings.BuiltIn {
		settings.Harness, err = bridge.ParseCommand(s.Command)
		return settings, err
	}
	// Empty values are set too, so that none is inherited.
	prefix := variablePrefix[s.Provider]
	settings.Harness = bridge.Command{Program: buzz, Args: []string{"agent"}, Env: []string{
		"BUZZ_AGENT_PROVIDER=" + string(s.Provider), "BUZZ_AGENT_MODEL=",
		prefix + "MODEL=" + s.Model, prefix + "API_KEY=" + s.APIKey, prefix + "BASE_URL=" + s.BaseURL,
	}}
	return settings, nil
}
