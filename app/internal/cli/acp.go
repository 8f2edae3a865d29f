package cli

import (
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"buzz/core/fault"
)

func acpCommand() *cobra.Command {
	var o acpOptions
	cmd := &cobra.Command{
		Use:   "acp",
		Short: "Run one agent until stopped",
		Long: `Run one agent until stopped, without the app.

It hears its mentions in the channels that it is a member of, has an ACP harness
work on each, and posts the answer with a receipt. The harness never gets its key.

Each flag --some-name is also the variable BUZZ_ACP_SOME_NAME. See docs/agents.md.`,
		Example: "  BUZZ_PRIVATE_KEY=nsec1… buzz acp --relay-url ws://localhost:3000 \\\n" +
			"    --agent-command 'gemini --acp' --respond-to anyone",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			if err := readACPVariables(cmd.LocalFlags(), log); err != nil {
				return err
			}
			agent, err := o.agent()
			if err != nil {
				return err
			}
			if agent.Log = log; agent.Owner == "" {
				log.Warn("the agent has no owner, so nobody can approve its actions; set --agent-owner")
			}
			return agent.Run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.key, "private-key", "", "the agent's secret key; safer in BUZZ_PRIVATE_KEY")
	flags.StringVar(&o.relay, "relay-url", "ws://localhost:3000", "the community's address; also BUZZ_RELAY_URL")
	flags.StringVar(&o.authTag, "auth-tag", "", "its owner's attestation; also BUZZ_AUTH_TAG")
	flags.StringVar(&o.owner, "agent-owner", "", "public key of its owner, if there is no attestation")
	flags.StringVar(&o.dir, "data", "", "folder for its queue and work (default: in the user's data folder)")
	flags.StringVar(&o.command, "agent-command", "goose", "command that starts the harness; buzz-agent is the built-in one")
	flags.StringVar(&o.args, "agent-args", "", "more arguments for it, with commas between (default: acp, for goose and opencode)")
	flags.StringVar(&o.mcpCommand, "mcp-command", "", "command that starts one more MCP server")
	flags.StringVar(&o.prompt, "system-prompt", "", "its instructions")
	flags.StringVar(&o.promptFile, "system-prompt-file", "", "file that holds its instructions")
	flags.StringVar(&o.teamPrompt, "team-instructions", "", "instructions that follow its own")
	flags.StringVar(&o.respondTo, "respond-to", "owner-only", "who may ask: "+strings.Join(respondModes, ", "))
	flags.StringVar(&o.allowlist, "respond-to-allowlist", "", "public keys for the mode allowlist, with commas between")
	flags.StringVar(&o.allowedModes, "allowed-respond-to", "", "the modes that --respond-to may have, with commas between")
	flags.StringVar(&o.channels, "channels", "", "ids of the only channels to listen in, with commas between")
	flags.Uint8Var(&o.contextMessages, "context-message-limit", 12, "earlier messages that go with a mention, at most 100")
	flags.Uint32Var(&o.idleSeconds, "idle-timeout", 900, "seconds for which a working harness may send nothing")
	flags.Uint32Var(&o.turnSeconds, "max-turn-duration", 7200, "seconds that one turn may take")
	return cmd
}

const acpPrefix = "BUZZ_ACP_"

// acpVariables returns the variables that stand for a flag. The first that is set wins.
func acpVariables(flag string) []string {
	name := strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
	switch flag {
	case "private-key", "relay-url", "auth-tag":
		return []string{"BUZZ_" + name, acpPrefix + name}
	case "idle-timeout":
		return []string{acpPrefix + name, acpPrefix + "TURN_TIMEOUT"}
	}
	return []string{acpPrefix + name}
}

// readACPVariables fills in the flags that were not given, and warns of each
// variable with our prefix that no flag reads.
func readACPVariables(flags *pflag.FlagSet, log *slog.Logger) (err error) {
	var known []string
	flags.VisitAll(func(f *pflag.Flag) {
		for _, name := range acpVariables(f.Name) {
			known = append(known, name)
			if value := strings.TrimSpace(os.Getenv(name)); value != "" && !f.Changed && flags.Set(f.Name, value) != nil {
				err = fault.New(fault.ErrInvalid, fmt.Sprintf("%s is not a whole number in its range.", name), "See buzz acp --help.")
			}
		}
	})
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, acpPrefix) && !slices.Contains(known, name) {
			log.Warn("this setting has no effect", "variable", name)
		}
	}
	return err
}
