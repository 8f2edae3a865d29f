package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/kind"
)

func dmsCommand() *cobra.Command {
	return group("dms", "Open and list direct messages", dmsList(), dmsOpen(), dmsAddMember(), dmsHide())
}

func dmsList() *cobra.Command {
	v := newVerb("list", "List your DMs, newest first", "buzz dms list")
	limit, withHidden := v.limit(50, 0), v.toggle("include-hidden", "list those that you have hidden too")
	type row struct {
		ID           event.ChannelID `json:"dm_id"`
		Participants []event.PubKey  `json:"participants"`
		CreatedAt    int64           `json:"created_at"`
	}
	return v.does(func(ctx context.Context, s *session) error {
		mine := []event.PubKey{s.me}
		found, err := s.All(ctx, event.Filter{Kinds: []kind.Kind{kind.ChannelInfo, kind.HiddenDMs}, People: mine})
		if err != nil {
			return err
		}
		var hidden []event.ChannelID
		if i := slices.IndexFunc(found, func(e *event.Event) bool { return e.Kind == kind.HiddenDMs }); i >= 0 && !*withHidden {
			hidden = event.ReadHiddenDMs(found[i])
		}
		found = slices.DeleteFunc(found, func(e *event.Event) bool {
			return e.Kind != kind.ChannelInfo || event.ReadChannelInfo(e).Type != event.DM || slices.Contains(hidden, e.Channel())
		})
		return s.print(each(cut(s, limit, found), func(e *event.Event) row { return row{e.Channel(), e.People(), e.CreatedAt} }))
	})
}

func dmsOpen() *cobra.Command {
	v := newVerb("open", "Find or start a DM; its dm_id works as a --channel", "buzz dms open --pubkey @Ana --pubkey @Ben")
	others := v.people("pubkey", "who else is in it")
	v.require("pubkey")
	return v.does(func(ctx context.Context, s *session) error {
		if len(*others) >= event.MaxDMPeople {
			return usage(fmt.Sprintf("A DM has at most %d others.", event.MaxDMPeople-1), "Create a private channel.")
		}
		return s.openDM(ctx, event.OpenDM(*others...))
	})
}

func dmsAddMember() *cobra.Command {
	v := newVerb("add-member", "Find or start the DM that has one more person, without this one's history", "buzz dms add-member --channel $DM --pubkey @Cleo")
	channel, who := v.channel(), v.subject("who to add")
	return v.does(func(ctx context.Context, s *session) error { return s.openDM(ctx, event.ExtendDM(*channel, *who)) })
}

func (s *session) openDM(ctx context.Context, request *event.Event) error {
	ack, err := s.publish(ctx, request)
	if err != nil {
		return err
	}
	answer, err := event.ParseDMAnswer(ack.Message)
	if err != nil {
		return fail(otherError, "The relay accepted the request, but named no DM.", "Run `buzz dms list`.")
	}
	return s.print(struct {
		client.Ack
		ID event.ChannelID `json:"dm_id"`
	}{ack, answer.Channel})
}

func dmsHide() *cobra.Command {
	v := newVerb("hide", "Take a DM off your list until it has a new message", "buzz dms hide --channel $DM")
	channel := v.channel()
	return v.sends(func() *event.Event { return event.HideDM(*channel) })
}
