package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"buzz/core/event"
	"buzz/core/kind"
)

func messagesCommand() *cobra.Command {
	return group("messages", "Send, read and search messages",
		messagesSend(), messagesGet(), messagesSearch(), messagesThread(), messagesSendDiff(), messagesEdit(), messagesDelete(), messagesVote(),
		messagesPin("pin", "Pin a message to its channel", event.Pin), messagesPin("unpin", "Unpin a message", event.Unpin), messagesPins())
}

func messagesGet() *cobra.Command {
	v := newVerb("get", "Read a channel's latest messages, oldest first",
		"buzz messages get --channel '#general' --limit 20",
		"buzz messages get --channel $CHANNEL --since 2026-03-01 --all")
	channel, history := v.channel(), v.history(50, 200)
	kinds := many(v, "kinds", "KIND", "the kinds of event to read (default: messages, diffs, posts and comments)", parseKind)
	return v.does(func(ctx context.Context, s *session) error {
		if *kinds == nil {
			*kinds = kind.Messages()
		}
		events, err := s.newest(ctx, history, event.Filter{Kinds: *kinds, Channels: []event.ChannelID{*channel}})
		if err != nil {
			return err
		}
		slices.Reverse(events)
		return s.printEvents(events)
	})
}

func messagesThread() *cobra.Command {
	v := newVerb("thread", "Read a thread with its first message and its edits, oldest first",
		"buzz messages thread --channel '#general' --event $EVENT",
		"buzz messages thread --link 'buzz://message?channel=…&id=…'")
	channel := v.optionalChannel("the channel that the message must be in")
	id := v.eventID("event", "any message of the thread")
	link := one(v, "link", "LINK", "a message link, in place of --channel and --event", event.ParseLink)
	depth := v.count("depth-limit", "only replies this many levels deep")
	history := v.history(100, 500)
	v.MarkFlagsOneRequired("event", "link")
	v.MarkFlagsMutuallyExclusive("event", "link")
	v.MarkFlagsMutuallyExclusive("channel", "link")
	return v.does(func(ctx context.Context, s *session) error {
		if !v.given("link") {
			*link = event.Link{Channel: *channel, Message: *id}
		}
		message, err := s.messageIn(ctx, link.Channel, link.Message)
		if err != nil {
			return err
		}
		root := event.ReplyTo(message).Root
		if link.Root != "" && link.Root != root {
			return usage("The link's message is not in the link's thread.", "Copy the link again.")
		}
		replies, err := s.Replies(ctx, history.within(event.Filter{Channels: []event.ChannelID{message.Channel()}}), root, *depth, history.n())
		if err != nil {
			return err
		}
		first, err := s.Query(ctx, event.Filter{IDs: []event.ID{root}})
		if err != nil {
			return err
		}
		events := slices.Concat(first, replies.Events)
		edits, err := s.About(ctx, events, kind.Edit)
		if err != nil {
			return err
		}
		s.continues(replies)
		events = append(events, edits...)
		slices.SortFunc(events[len(first):], event.Compare)
		return s.printEvents(events)
	})
}

// messageIn returns an event of channel, or of any channel if that is "".
func (s *session) messageIn(ctx context.Context, channel event.ChannelID, id event.ID) (*event.Event, error) {
	e, err := s.event(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case e.Channel() == "":
		return nil, usage("That event is not in a channel.", "Give the id of a message.")
	case channel != "" && e.Channel() != channel:
		return nil, usage("That message is in another channel.", "Use --channel "+string(e.Channel())+".")
	}
	return e, nil
}
