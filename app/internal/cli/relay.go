package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/spf13/cobra"

	"buzz/app/internal/host"
	"buzz/core/client"
	"buzz/core/event"
	"buzz/relayd"
)

func relayCommand() *cobra.Command {
	var config relayd.Config
	var listen, owner string
	cmd := &cobra.Command{
		Use:   "relay",
		Short: "Serve a community until stopped",
		Long: `Serve a community until stopped.

A community that has no owner yet prints an invite link. The first person to
use it becomes the owner.`,
		Example: "  buzz relay --data ./acme --name Acme --listen 0.0.0.0:3000",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if owner != "" {
				if config.Owner, err = event.ParsePubKey(owner); err != nil {
					return fmt.Errorf("--owner: %w", err)
				}
			}
			if config.Dir == "" {
				if config.Dir, err = host.DefaultRelayDir(); err != nil {
					return err
				}
			}
			config.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			return serve(cmd, config, listen)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Dir, "data", "", "folder that holds the community (default: in the user's data folder)")
	flags.StringVar(&listen, "listen", "127.0.0.1:3000", "address to serve on")
	flags.StringVar(&owner, "owner", "", "public key of the owner")
	flags.StringVar(&config.Name, "name", "", "name of the community")
	flags.BoolVar(&config.Open, "open", false, "admit any key that logs in, and not only members")
	flags.BoolVar(&config.NoRateLimit, "no-rate-limit", false, "lift every quota, for benchmarks")
	return cmd
}

func serve(cmd *cobra.Command, config relayd.Config, listen string) (err error) {
	ctx := cmd.Context()
	relay, err := relayd.New(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, relay.Close()) }()
	l, err := host.Listen(listen, "Stop that program, or choose another address with --listen.")
	if err != nil {
		return err
	}
	defer l.Close()
	config.Logger.Info("serving", "address", l.Addr(), "community", relay.PubKey())
	if relay.Owner() == "" && !config.Open {
		code, err := relay.Invite(ctx, 0, 1)
		if err != nil {
			return err
		}
		invite := client.Invite{Address: host.Reachable(l.Addr().(*net.TCPAddr)), Code: code}
		fmt.Fprintf(cmd.OutOrStdout(), "This community has no owner yet. To become it, paste this invite into the Buzz app:\n%s\n", invite.Link())
	}
	return relay.Run(ctx, l)
}
