package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"buzz/app/internal/host"
	"buzz/core/agents"
	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/identity"
)

// acpOptions holds the flags of buzz acp as they were typed.
type acpOptions struct {
	key, relay, authTag, owner, dir              string
	command, args, mcpCommand                    string
	prompt, promptFile, teamPrompt               string
	respondTo, allowlist, allowedModes, channels string
	contextMessages                              uint8
	idleSeconds, turnSeconds                     uint32
}

var respondModes = []string{"owner-only", "allowlist", "anyone", "nobody"}

// agent returns the agent that o describes, or the first thing wrong with o.
func (o acpOptions) agent() (agents.Headless, error) {
	a := agents.Headless{
		Command: o.command, Args: o.harnessArgs(), MCPCommand: o.mcpCommand, ContextMessages: int(o.contextMessages),
		SilenceLimit: time.Duration(o.idleSeconds) * time.Second, TurnLimit: time.Duration(o.turnSeconds) * time.Second,
	}
	for _, read := range []func(*agents.Headless) error{o.readIdentity, o.readPlaces, o.readGate, o.readInstructions} {
		if err := read(&a); err != nil {
			return a, err
		}
	}
	return a, nil
}

// harnessArgs adds the argument acp for harnesses that need it, and drops it
// for those that would refuse it.
func (o acpOptions) harnessArgs() []string {
	args := commaList(o.args)
	switch strings.TrimSuffix(filepath.Base(o.command), ".exe") {
	case "goose", "opencode":
		if args == nil {
			return []string{"acp"}
		}
	case "buzz-agent", "claude-agent-acp", "claude-code-acp", "codex-acp":
		if o.args == "acp" {
			return nil
		}
	}
	return args
}

func (o acpOptions) readIdentity(a *agents.Headless) (err error) {
	if o.key == "" {
		return fault.New(fault.ErrUnauthenticated, "The agent has no key.", "Set BUZZ_PRIVATE_KEY; buzz admin generate-key makes one.")
	}
	if a.Key, err = identity.Parse(o.key); err != nil {
		return fmt.Errorf("the agent's key: %w", err)
	}
	if o.authTag != "" {
		attestation, err := event.ParseAttestation(o.authTag)
		if err == nil {
			a.Owner = attestation.Owner
			a.Key, err = a.Key.Attested(*attestation)
		}
		return inFlag("auth-tag", err)
	}
	if o.owner != "" {
		a.Owner, err = event.ParsePubKey(o.owner)
	}
	return inFlag("agent-owner", err)
}

func (o acpOptions) readPlaces(a *agents.Headless) (err error) {
	if a.Address, err = client.ParseAddress(o.relay); err != nil {
		return inFlag("relay-url", err)
	}
	if a.Channels, err = parseEach(o.channels, event.ParseChannelID); err != nil {
		return inFlag("channels", err)
	}
	if a.Dir = o.dir; a.Dir == "" {
		if a.Dir, err = host.DefaultDir(); err != nil {
			return err
		}
		a.Dir = filepath.Join(a.Dir, "acp")
	}
	// Under the name of its link, the program would always run buzz acp.
	if a.Program, err = os.Executable(); err == nil {
		a.Program, err = filepath.EvalSymlinks(a.Program)
	}
	return err
}

func (o acpOptions) readGate(a *agents.Headless) (err error) {
	modes := respondModes
	if allowed := commaList(o.allowedModes); allowed != nil {
		modes = slices.DeleteFunc(allowed, func(mode string) bool { return !slices.Contains(respondModes, mode) })
	}
	switch {
	case !slices.Contains(modes, o.respondTo):
		return fault.New(fault.ErrInvalid, fmt.Sprintf("--respond-to cannot be %q.", o.respondTo), "Choose from: "+strings.Join(modes, ", ")+".")
	case o.respondTo == "nobody":
		return nil
	case o.respondTo == "allowlist":
		a.Allowed, err = parseEach(o.allowlist, event.ParsePubKey)
	}
	a.Anyone, a.AgentsOf = o.respondTo == "anyone", a.Owner
	if a.Owner != "" {
		a.Allowed = append(a.Allowed, a.Owner)
	}
	return inFlag("respond-to-allowlist", err)
}

func (o acpOptions) readInstructions(a *agents.Headless) error {
	if o.promptFile != "" {
		if o.prompt != "" {
			return fault.New(fault.ErrInvalid, "Both --system-prompt and --system-prompt-file are set.", "Remove one of them.")
		}
		text, err := os.ReadFile(o.promptFile)
		if err != nil {
			return &fault.Problem{Class: fault.ErrInvalid, Cause: err, What: "The file with the agent's instructions could not be read.", Next: "Check --system-prompt-file."}
		}
		o.prompt = string(text)
	}
	a.Instructions = o.prompt + "\n\n" + o.teamPrompt
	return nil
}

// inFlag says which flag err is about. It returns nil for nil.
func inFlag(name string, err error) error {
	if err != nil {
		return fmt.Errorf("--%s: %w", name, err)
	}
	return nil
}

// commaList returns the items of a list, or nil if it has none.
func commaList(list string) (items []string) {
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func parseEach[T any](list string, parse func(string) (T, error)) (values []T, err error) {
	for _, item := range commaList(list) {
		value, err := parse(item)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}
