package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/kind"
)

func communityInvite() *cobra.Command {
	v := newVerb("invite", "Make an invite link, as the owner or an admin", "buzz community invite --expires-in 7d --max-uses 5")
	life, uses := v.duration("expires-in", "how long it works (default 3d, at most 30d)"), v.count("max-uses", "how many can use it (default: any number)")
	return v.does(func(ctx context.Context, s *session) error {
		invite, err := s.CreateInvite(ctx, *life, *uses)
		if err != nil {
			return err
		}
		return s.print(struct {
			ID        string `json:"id"`
			Code      string `json:"code"`
			URL       string `json:"url"`
			ExpiresAt int64  `json:"expires_at"`
			MaxUses   *int   `json:"max_uses"`
		}{invite.ID(), invite.Code, invite.Link(), invite.Expires.Unix(), orNull(*uses)})
	})
}

func communityInvites() *cobra.Command {
	return newVerb("invites", "List the invites that still work", "buzz community invites").does(func(ctx context.Context, s *session) error {
		invites, err := s.Invites(ctx)
		if err != nil {
			return err
		}
		return s.print(list(invites))
	})
}

func communityRevokeInvite() *cobra.Command {
	v := newVerb("revoke-invite INVITE", "End an invite, named by its id or its link", "buzz community revoke-invite $LINK")
	return v.does(func(ctx context.Context, s *session) error {
		id := strings.TrimSpace(v.Flags().Arg(0))
		if invite, err := client.ParseInvite(id); err == nil {
			id = invite.ID()
		}
		if err := s.RevokeInvite(ctx, id); err != nil {
			return err
		}
		return s.print(struct {
			Revoked string `json:"revoked"`
		}{id})
	})
}

func communityJoin() *cobra.Command {
	v := newVerb("join LINK", "Use an invite, at the address in its link", "buzz community join $LINK")
	accept := v.toggle("accept-terms", "accept the community's terms, and confirm that you are of age if it asks")
	return v.does(func(ctx context.Context, s *session) error {
		invite, err := client.ParseInvite(v.Flags().Arg(0))
		if err != nil {
			return err
		}
		s.Client = s.At(invite.Address)
		policy, err := s.JoinPolicy(ctx)
		switch {
		case err != nil:
		case policy == nil:
			err = s.ClaimInvite(ctx, invite.Code)
		case *accept:
			err = s.AcceptAndClaim(ctx, invite.Code, *policy)
		default:
			terms := slices.DeleteFunc([]string{policy.Terms, policy.Privacy}, func(text string) bool { return text == "" })
			err = usage("This community has terms. Add --accept-terms if you agree to them and are of age.", strings.Join(terms, "\n\n"))
		}
		if err != nil {
			return err
		}
		return s.print(struct {
			Status string         `json:"status"`
			Relay  client.Address `json:"relay"`
		}{"member", invite.Address})
	})
}

func communityRequest() *cobra.Command {
	v := newVerb("request", "Ask to be let in, without an invite", "buzz community request --name Cleo --note 'I start on Monday'")
	name, note := one(v, "name", "NAME", "who you are", event.CleanName), v.text("note", "what the owner and admins should know")
	v.require("name")
	return v.sends(func() *event.Event { return event.JoinRequest{Name: *name, Note: *note}.Event() })
}

func communityStatus() *cobra.Command {
	v := newVerb("status", "Say whether you are a member, have asked to be, or neither", "buzz community status")
	return v.does(func(ctx context.Context, s *session) error {
		membership, err := s.Membership(ctx)
		if err != nil {
			return err
		}
		return s.print(membership)
	})
}

func communityRequests() *cobra.Command {
	type row struct {
		PubKey    event.PubKey `json:"pubkey"`
		Name      string       `json:"name"`
		Note      string       `json:"note"`
		CreatedAt int64        `json:"created_at"`
	}
	v := newVerb("requests", "List who is asking to join, as the owner or an admin", "buzz community requests")
	return v.does(func(ctx context.Context, s *session) error {
		switch own, err := s.Membership(ctx); {
		case err != nil:
			return err
		case !own.Role.Manages(): // or an empty list would mislead
			return fail(authError, "Only the community's owner and admins see requests to join.", "")
		}
		requests, err := s.All(ctx, event.Filter{Kinds: []kind.Kind{kind.JoinRequest}})
		if err != nil {
			return err
		}
		return s.print(each(requests, func(e *event.Event) row {
			r, _ := event.ReadJoinRequest(e) // it was accepted
			return row{e.PubKey, r.Name, r.Note, e.CreatedAt}
		}))
	})
}
