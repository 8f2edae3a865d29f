package host

import (
	"context"
	"net/netip"

	"buzz/core/client"
	"buzz/core/fault"
)

// Invite makes an invite. For a hosted community it first settles who can
// reach it from now on: this computer alone, or its network too.
func (c *Community) Invite(ctx context.Context, network bool) (client.Invite, error) {
	address := c.entry.Address
	if c.Hosted() {
		if network {
			ip, ok := networkIP()
			if !ok {
				return client.Invite{}, fault.New(fault.ErrUnavailable, "This computer isn't on a network.", "Connect to Wi-Fi or plug in a cable, then try again.")
			}
			address = addressOf(netip.AddrPortFrom(ip, uint16(c.entry.Port)))
		}
		if err := c.server.reach(network); err != nil {
			return client.Invite{}, err
		}
		if err := c.host.save(func(s *settings) { s.entry(c.ID).Network = network }); err != nil {
			return client.Invite{}, err
		}
		c.client.Close() // its idle connections may lead to the listener that has gone
	}
	invite, err := c.client.CreateInvite(ctx, 0, 0)
	invite.Address = address
	return invite, err
}
