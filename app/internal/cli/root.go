// Package cli is the buzz command, with one file for each group of commands.
// A command parses, calls and prints: results go to stdout and errors to stderr.
package cli

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// Main runs the command line args, whose first item is the program's name, and
// returns the exit code. An interrupt or SIGTERM ends the command's context.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	root := newRoot()
	name, args := strings.TrimSuffix(filepath.Base(args[0]), ".exe"), args[1:]
	if group, linked := strings.CutPrefix(name, "buzz-"); linked {
		// A download may well be called buzz-1.0 or buzz-linux.
		if _, _, err := root.Find([]string{group}); err == nil {
			args = append([]string{group}, args...)
		}
	}
	root.SetArgs(args)
	if err := root.ExecuteContext(ctx); err != nil {
		return report(root.ErrOrStderr(), err)
	}
	return 0
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "buzz",
		Short:         "Talk in a Buzz community, or run one",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		relayCommand(),
	)
	return root
}
