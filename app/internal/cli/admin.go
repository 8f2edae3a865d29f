package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"buzz/app/internal/host"
	"buzz/core/fault"
	"buzz/core/identity"
	"buzz/relayd"
)

// The exit codes of buzz admin, besides 1 for bad input.
const (
	exitAdminFailed = 5
)

func adminCommand() *cobra.Command {
	return group("admin", "Look after a community's data folder",
		adminGenerateKey(), adminVerify())
}

// administers finishes a command that works on a relay's data folder.
func (v *verb) administers(act func(ctx context.Context, dir string, out io.Writer) error) *cobra.Command {
	dir := v.Flags().String("data", "", "the `DIR` that holds the community (default: where buzz relay keeps it)")
	_ = v.MarkFlagDirname("data") // the flag is new
	v.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if !v.given("data") {
			if *dir, err = host.DefaultRelayDir(); err != nil {
				return exitError{err, exitAdminFailed}
			}
		}
		err = act(cmd.Context(), *dir, cmd.OutOrStdout())
		if _, coded := errors.AsType[exitError](err); err == nil || coded || errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrNotFound) {
			return err
		}
		return exitError{err, exitAdminFailed}
	}
	return v.Command
}

func adminGenerateKey() *cobra.Command {
	v := newVerb("generate-key", "Make a key for a person, an agent or a relay", "buzz admin generate-key")
	v.RunE = func(cmd *cobra.Command, _ []string) error {
		key := identity.Generate()
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "Public key:  %s\nSecret key:  %s\n\n%s\n", key.PubKey(), key.Secret(),
			"Share the public key. Keep the other to yourself, and put it in BUZZ_PRIVATE_KEY to act as this identity.")
		return err
	}
	return v.Command
}

func adminVerify() *cobra.Command {
	v := newVerb("verify", "Check every signature and the audit chain", "buzz admin verify --data ./acme")
	v.explain("Works while the relay runs. Exits 0 only if the log is whole, and otherwise names\nthe first bad entry.")
	return v.administers(func(ctx context.Context, dir string, out io.Writer) error {
		found, err := relayd.Verify(ctx, dir)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(out, "The log is whole: %d events, %d audit entries.\n", found.Events, found.Entries)
		return err
	})
}
