package cli

import (
	"os"

	"github.com/spf13/cobra"

	"buzz/core/agents"
	"buzz/core/agents/builtin"
)

func agentCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "agent",
		Short: "Run the built-in agent for an ACP client",
		Long: `Run the built-in agent, which speaks ACP on standard input and output.

The app and "buzz acp" start it themselves. It is set up by these variables:

  BUZZ_AGENT_PROVIDER   openai (or any compatible server) or anthropic
  OPENAI_COMPAT_API_KEY, OPENAI_COMPAT_MODEL, OPENAI_COMPAT_BASE_URL
  ANTHROPIC_API_KEY, ANTHROPIC_MODEL, ANTHROPIC_BASE_URL

docs/built-in-agent.md has the rest.`,
		Example: "  BUZZ_AGENT_PROVIDER=openai OPENAI_COMPAT_BASE_URL=http://localhost:11434/v1 OPENAI_COMPAT_MODEL=qwen3 buzz agent",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return builtin.Serve(cmd.Context(), os.Getenv, cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
}

// agentToolsCommand is the MCP server that the agent host gives to each harness.
func agentToolsCommand() *cobra.Command {
	return &cobra.Command{
		Use:    agents.ToolsCommand,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return agents.ServeTools(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
