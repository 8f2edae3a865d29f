package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"buzz/core/event"
	"buzz/core/kind"
)

// aboutMessage finishes a command that sends one event about the message in --event.
func (v *verb) aboutMessage(build func(ctx context.Context, s *session, message *event.Event) (*event.Event, error)) *cobra.Command {
	id := v.target("the message")
	return v.does(func(ctx context.Context, s *session) error {
		message, err := s.messageIn(ctx, "", *id)
		if err != nil {
			return err
		}
		e, err := build(ctx, s, message)
		if err != nil {
			return err
		}
		return s.send(ctx, e)
	})
}

func messagesEdit() *cobra.Command {
	v := newVerb("edit", "Replace the text of your own or your agent's message", "buzz messages edit --event $EVENT --content 'Deployed at noon'")
	content := v.text("content", "the whole new text; - reads stdin")
	dropFiles := v.toggle("drop-files", "leave out the files that it carries")
	v.require("content")
	return v.aboutMessage(func(ctx context.Context, s *session, message *event.Event) (*event.Event, error) {
		text, err := s.content(ctx, *content)
		if err != nil {
			return nil, err
		}
		m := event.Message{Channel: message.Channel(), Text: text}
		if !*dropFiles {
			edits, err := s.LastEdits(ctx, listOf(message))
			if err != nil {
				return nil, err
			}
			m.Files = event.ReadMessage(cmp.Or(edits[message.ID], message)).Files
		}
		e, err := m.Edit(message.ID)
		if err != nil {
			return nil, err
		}
		return e, s.attachEmoji(ctx, e)
	})
}

func messagesDelete() *cobra.Command {
	v := newVerb("delete", "Delete a message, as its author or a moderator",
		"buzz messages delete --event $EVENT",
		"buzz messages delete --event $EVENT --reason-code spam --public-reason 'Off topic'")
	action := v.text("action-id", "the entry of the moderation audit that this carries out")
	code, reason := v.text("reason-code", "a word for why"), v.text("public-reason", "why, as the channel is told")
	return v.aboutMessage(func(_ context.Context, _ *session, message *event.Event) (*event.Event, error) {
		return event.Removal{Channel: message.Channel(), Target: message.ID, ActionID: *action, ReasonCode: *code, Reason: *reason}.Event(), nil
	})
}

func messagesVote() *cobra.Command {
	v := newVerb("vote", "Vote on a forum post or comment", "buzz messages vote --event $EVENT --direction up")
	direction := choice(v, "direction", "your vote, which replaces your last", "up", "down")
	v.require("direction")
	return v.aboutMessage(func(_ context.Context, _ *session, message *event.Event) (*event.Event, error) {
		return event.CastVote(message.Channel(), message.ID, *direction == "up"), nil
	})
}

func messagesPin(name, short string, build func(event.ChannelID, event.ID) *event.Event) *cobra.Command {
	return newVerb(name, short, "buzz messages "+name+" --event $EVENT").aboutMessage(
		func(_ context.Context, _ *session, message *event.Event) (*event.Event, error) {
			return build(message.Channel(), message.ID), nil
		})
}

func messagesPins() *cobra.Command {
	v := newVerb("pins", "List a channel's pinned messages, newest pin first", "buzz messages pins --channel '#general'")
	channel := v.channel()
	return v.does(func(ctx context.Context, s *session) error {
		pins, err := s.relayList(ctx, kind.Pins, string(*channel))
		if err != nil {
			return err
		}
		ids := list(event.ReadPins(pins))
		messages, err := s.Query(ctx, event.Filter{IDs: ids, Kinds: kind.Messages()})
		if err != nil {
			return err
		}
		slices.SortFunc(messages, func(a, b *event.Event) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
		return s.printEvents(messages)
	})
}
