package cli

import (
	"bytes"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/cobra"
)

func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, child := range cmd.Commands() {
		walk(child, visit)
	}
}

func TestEveryCommandHasAnExampleWhoseFlagsExist(t *testing.T) {
	walk(newRoot(), func(cmd *cobra.Command) {
		if cmd.Hidden || cmd.HasSubCommands() {
			return
		}
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			_, rest, _ := strings.Cut(line, cmd.CommandPath())
			words, _ := shellwords.Parse(rest) // it stops at what only a shell knows
			for _, word := range words {
				if name, isFlag := strings.CutPrefix(word, "--"); isFlag && name != "" && cmd.Flag(name) == nil {
					t.Errorf("%s has no flag %s, which its example uses", cmd.CommandPath(), word)
				}
			}
		}
	})
}

func TestShellsCompleteCommandsAndChoices(t *testing.T) {
	for args, want := range map[string]string{
		"completion bash": "__start_buzz", "completion zsh": "compdef", "completion fish": "complete -c buzz", "completion powershell": "Register-ArgumentCompleter",
		"__complete messages sea": "search", "__complete messages vote --direction d": "down",
	} {
		var out bytes.Buffer
		root := newRoot()
		root.SetOut(&out)
		root.SetErr(&out)
		root.SetArgs(strings.Fields(args))
		if err := root.Execute(); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("buzz %s: error %v, and no %q in the output", args, err, want)
		}
	}
}
