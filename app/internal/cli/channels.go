package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"buzz/core/client"
	"buzz/core/event"
)

func channelsCommand() *cobra.Command {
	return group("channels", "List, create and manage channels",
		channelsList(), channelsCreate(),
		channelRequest("join", "Join an open channel", event.Join),
		channelsAddMember())
}

// A channelRow is a channel as list and get print it.
type channelRow struct {
	ID          event.ChannelID `json:"channel_id"`
	Name        string          `json:"name"`
	Description *string         `json:"description,omitempty"`
	CreatedAt   int64           `json:"created_at,omitempty"`
	PubKey      event.PubKey    `json:"pubkey,omitempty"`
}

func (s *session) channelRow(l client.Listing) channelRow {
	if s.compact {
		return channelRow{ID: l.ID, Name: l.Name}
	}
	return channelRow{ID: l.ID, Name: l.Name, Description: &l.About, CreatedAt: l.Events[0].CreatedAt}
}

func channelsList() *cobra.Command {
	v := newVerb("list", "List the channels that you can see",
		"buzz channels list",
		"buzz channels list --member --visibility private")
	visibility := choice(v, "visibility", "only channels of this visibility", "open", "private")
	member := v.toggle("member", "only channels that you are in")
	limit := v.limit(500, 0)
	return v.does(func(ctx context.Context, s *session) error {
		channels, err := s.Channels(ctx)
		if err != nil {
			return err
		}
		channels = slices.DeleteFunc(channels, func(l client.Listing) bool {
			return *member && !l.Has(s.me) || *visibility != "" && l.Private != (*visibility == "private")
		})
		return s.print(each(cut(s, limit, channels), s.channelRow))
	})
}

func channelsCreate() *cobra.Command {
	v := newVerb("create", "Create a channel, with you as its owner",
		"buzz channels create --name general --type stream --visibility open")
	name := one(v, "name", "NAME", "what to call it", event.CleanChannelName)
	form := choice(v, "type", "a stream of messages, or a forum of posts", event.Stream, event.Forum)
	visibility := choice(v, "visibility", "whether everyone in the community can read and join it", "open", "private")
	description := v.text("description", "what it is about")
	v.require("name", "type", "visibility")
	return v.does(func(ctx context.Context, s *session) error {
		c := event.Channel{ID: event.NewChannelID(), Name: *name, About: *description, Type: *form, Private: *visibility == "private"}
		ack, err := s.publish(ctx, c.Create())
		if err != nil {
			return err
		}
		return s.print(struct {
			client.Ack
			Channel event.ChannelID `json:"channel_id"`
		}{ack, c.ID})
	})
}

// channelRequest returns a command that needs only a channel.
func channelRequest(name, short string, build func(event.ChannelID) *event.Event) *cobra.Command {
	v := newVerb(name, short, "buzz channels "+name+" --channel '#general'")
	channel := v.channel()
	return v.does(func(ctx context.Context, s *session) error { return s.send(ctx, build(*channel)) })
}

func channelsAddMember() *cobra.Command {
	v := newVerb("add-member", "Add someone to a channel, or change their role in it",
		"buzz channels add-member --channel '#general' --pubkey @Ana",
		"buzz channels add-member --channel $CHANNEL --pubkey $AGENT --role bot")
	channel, who := v.channel(), v.person("pubkey", "who to add")
	role := choice(v, "role", "their role (default: member, or the one they have)",
		event.RoleOwner, event.RoleAdmin, event.RoleMember, event.RoleGuest, event.RoleBot)
	v.require("pubkey")
	return v.does(func(ctx context.Context, s *session) error {
		return s.send(ctx, event.AddMember(*channel, event.Member{PubKey: *who, Role: *role}))
	})
}
