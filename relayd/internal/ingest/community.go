package ingest

import (
	"context"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/internal/access"
	"buzz/relayd/internal/refusal"
	"buzz/relayd/internal/store"
)

// Start records the community's name and, unless it is "", its one owner; any
// other owner becomes an admin. It also signs the lists that a stop left stale.
func (p *Pipeline) Start(ctx context.Context, name string, owner event.PubKey) error {
	return p.do(ctx, func(g *group) error {
		if err := g.SetCommunity(store.Community{Relay: g.key.PubKey(), Name: name}); err != nil {
			return err
		}
		if owner != "" && g.State().Members[owner] != event.RoleOwner {
			for _, former := range g.State().Members.Holders(event.RoleOwner) {
				if err := g.setMember(former, event.RoleAdmin, g.key.PubKey()); err != nil {
					return err
				}
			}
			if err := g.setMember(owner, event.RoleOwner, g.key.PubKey()); err != nil {
				return err
			}
		}
		return g.refreshLists()
	})
}

func (g *group) setMember(key event.PubKey, role event.Role, actor event.PubKey) error {
	g.touch(kind.Roster, "")
	return g.SetMember(event.Member{PubKey: key, Role: role}, actor)
}

// Admit lets in an actor who has logged in, or refuses. The first member to
// vouch for an agent is recorded as its owner for good.
func (p *Pipeline) Admit(ctx context.Context, a access.Actor) error {
	isNewAgent := func(s *access.State) bool {
		return a.Attestation != nil && s.Owners[a.PubKey] == "" && s.Admits(access.Actor{PubKey: a.Attestation.Owner})
	}
	if isNewAgent(p.store.State()) {
		err := p.do(ctx, func(g *group) error {
			if !isNewAgent(g.State()) {
				return nil
			}
			return g.AddAgent(a.PubKey, a.Attestation.Owner)
		})
		if err != nil {
			return err
		}
	}
	if !p.store.State().Admits(a) {
		return refusal.ErrNotRelayMember
	}
	return nil
}
