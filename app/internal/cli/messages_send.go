package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/kind"
)

func messagesSend() *cobra.Command {
	v := newVerb("send", "Send a message, a reply or a forum post",
		"buzz messages send --channel '#general' --content 'Deployed, @Ana'",
		"make test 2>&1 | buzz messages send --channel $CHANNEL --reply-to $EVENT --content -")
	v.explain("@Name mentions a member of the channel. If a name is unknown or shared, nothing\nis sent, unless --mention says who is meant.")
	channel := v.channel()
	content := v.text("content", "the text, in Markdown; - reads stdin")
	form := one(v, "kind", "KIND", "9 message (default), 45001 forum post or 45003 forum comment", parseKind)
	replyTo := v.eventID("reply-to", "the message to reply to")
	broadcast := v.toggle("broadcast", "show a reply in the channel too")
	mentions := v.people("mention", "who else to mention")
	files := v.Flags().StringArray("file", nil, "the `PATH` of a file to attach; may be repeated")
	v.require("content")
	return v.does(func(ctx context.Context, s *session) (err error) {
		switch {
		case v.given("kind") && !slices.Contains([]kind.Kind{kind.Message, kind.ForumPost, kind.Comment}, *form):
			return usage("--kind takes 9, 45001 or 45003.", "")
		case *form == kind.Comment && *replyTo == "":
			return usage("A forum comment needs --reply-to.", "Give the id of the post.")
		case *form == kind.ForumPost && *replyTo != "":
			return usage("A forum post cannot be a reply.", "Use --kind 45003 for a comment.")
		}
		m := event.Message{Kind: *form, Channel: *channel, Broadcast: *broadcast}
		if m.Text, err = s.content(ctx, *content); err != nil {
			return err
		}
		if m.Thread, err = s.replyTo(ctx, *channel, *replyTo); err != nil {
			return err
		}
		if m.Mentions, err = s.mentions(ctx, *channel, m.Text, *mentions); err != nil {
			return err
		}
		for _, path := range *files {
			file, err := s.UploadPath(ctx, path)
			if err != nil {
				return err
			}
			m.Files = append(m.Files, file)
		}
		e, err := m.Event()
		if err == nil {
			err = s.attachEmoji(ctx, e)
		}
		if err != nil {
			return err
		}
		ack, err := s.publish(ctx, e)
		if err != nil {
			return err
		}
		return s.print(struct {
			client.Ack
			Mentions []event.PubKey `json:"mention_pubkeys"`
		}{ack, list(m.Mentions)})
	})
}

// replyTo returns the place of a reply to parent, or the top level if parent is "".
func (s *session) replyTo(ctx context.Context, channel event.ChannelID, parent event.ID) (event.Thread, error) {
	if parent == "" {
		return event.Thread{}, nil
	}
	e, err := s.messageIn(ctx, channel, parent)
	if err != nil {
		return event.Thread{}, err
	}
	return event.ReplyTo(e), nil
}

// mentions returns the members that a message mentions: those in explicit,
// then those that text links to or names. It refuses a mention that would not
// be heard.
func (s *session) mentions(ctx context.Context, channel event.ChannelID, text string, explicit []event.PubKey) ([]event.PubKey, error) {
	linked := event.FindMentions(text, nil).Linked
	if len(explicit)+len(linked) == 0 && !strings.Contains(text, "@") {
		return nil, nil
	}
	listing, err := s.listing(ctx, channel)
	if err != nil {
		return nil, err
	}
	names, err := s.Names(ctx, listing)
	if err != nil {
		return nil, err
	}
	found := event.FindMentions(text, names)
	if len(explicit)+len(linked) == 0 {
		if err := unresolved(found, names); err != nil {
			return nil, err
		}
	}
	keys := event.Mentions{Named: slices.Concat(explicit, found.Keys())}.Keys()
	if absent := slices.DeleteFunc(slices.Clone(keys), listing.Has); len(absent) > 0 {
		return nil, notInChannel(channel, absent)
	}
	return keys, nil
}

func unresolved(found event.Mentions, names []event.Name) error {
	if len(found.Ambiguous) > 0 {
		var keys []string
		for _, n := range names {
			if strings.EqualFold(n.Name, found.Ambiguous[0]) {
				keys = append(keys, string(n.PubKey))
			}
		}
		return usage(fmt.Sprintf("The mention @%s is ambiguous, so nothing was sent.", found.Ambiguous[0]),
			"Add --mention with one of "+strings.Join(keys, ", ")+".")
	}
	if len(found.Unknown) > 0 {
		return usage(fmt.Sprintf("The mention @%.30s does not match a member of the channel, so nothing was sent.", found.Unknown[0]),
			"Add --mention with their key, or put it in `backticks` if it is no mention.")
	}
	return nil
}

// notInChannel returns a failure whose message is itself JSON, from which an
// agent can take its next command.
func notInChannel(channel event.ChannelID, absent []event.PubKey) error {
	var message strings.Builder
	_ = encoder(&message).Encode(struct { // a Builder never fails
		Message string         `json:"message"`
		Missing []event.PubKey `json:"missing_member_pubkeys"`
		Command string         `json:"add_member_command"`
	}{
		"Some of those mentioned are not in the channel, so nothing was sent. Add them first.", absent,
		fmt.Sprintf("buzz channels add-member --channel %s --pubkey %s", channel, absent[0]),
	})
	return usage(message.String(), "")
}
