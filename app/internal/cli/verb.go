package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"buzz/core/event"
)

// A verb is a command under construction: first its flags, then what it does.
type verb struct {
	*cobra.Command
	// lookups turn the names that flags were given into ids, once there is a session.
	lookups []action
}

// An action is what a client command does.
type action func(ctx context.Context, s *session) error

// newVerb starts a command. Each word of use after the first is an argument.
func newVerb(use, short string, examples ...string) *verb {
	want := strings.Fields(use)[1:]
	return &verb{Command: &cobra.Command{
		Use: use, Short: short, Example: "  " + strings.Join(examples, "\n  "),
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == len(want):
				return nil
			case len(want) == 0:
				return usage("`"+cmd.CommandPath()+"` takes only flags.", "Put quotes around a value that has spaces.")
			}
			return usage(fmt.Sprintf("`%s` takes exactly %s.", cmd.CommandPath(), strings.Join(want, " ")), seeHelp(cmd))
		},
	}}
}

// explain adds a paragraph to v's help.
func (v *verb) explain(text string) { v.Long = v.Short + ".\n\n" + text }

// require marks flags as required.
func (v *verb) require(names ...string) {
	for _, name := range names {
		v.Flags().Lookup(name).Usage += " (required)"
		_ = v.MarkFlagRequired(name) // the line above has found it
	}
}

// given reports whether the command line has a flag, even with an empty value.
func (v *verb) given(name string) bool { return v.Flags().Changed(name) }

// does finishes a client command.
func (v *verb) does(act action) *cobra.Command {
	v.RunE = func(cmd *cobra.Command, _ []string) error {
		s, err := newSession(cmd)
		if err != nil {
			return err
		}
		defer func() { s.Close() }() // a command may move to another relay
		for _, step := range append(v.lookups, act) {
			if err := step(cmd.Context(), s); err != nil {
				return classify(err, s.Address())
			}
		}
		return nil
	}
	return v.Command
}

// sends finishes a command that publishes one event.
func (v *verb) sends(build func() *event.Event) *cobra.Command {
	return v.does(func(ctx context.Context, s *session) error { return s.send(ctx, build()) })
}

// lists finishes a command that prints events.
func (v *verb) lists(find func(ctx context.Context, s *session) ([]*event.Event, error)) *cobra.Command {
	return v.does(func(ctx context.Context, s *session) error {
		events, err := find(ctx, s)
		if err != nil {
			return err
		}
		return s.printEvents(events)
	})
}
