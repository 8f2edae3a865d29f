package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"buzz/core/event"
	"buzz/core/kind"
)

func reactionsCommand() *cobra.Command {
	return group("reactions", "React to messages", reactionsAdd(), reactionsRemove(), reactionsGet())
}

func reactionsAdd() *cobra.Command {
	v := newVerb("add", "React to a message", "buzz reactions add --event $EVENT --emoji 👍", "buzz reactions add --event $EVENT --emoji :shipit:")
	id, emoji := v.target("the message"), v.text("emoji", "an emoji, or the :code: of a custom one")
	picture := one(v, "emoji-url", "URL", "the picture of a custom emoji that the community lacks", parseWebURL)
	v.require("emoji")
	return v.does(func(ctx context.Context, s *session) error {
		target, err := s.event(ctx, *id)
		if err != nil {
			return err
		}
		e := event.React(target.Channel(), target.ID, *emoji)
		if *picture == "" {
			err = s.attachEmoji(ctx, e)
		} else {
			custom := event.CustomEmoji{URL: *picture}
			custom.Code, err = event.ParseShortcode(*emoji)
			e.Content = ":" + custom.Code + ":"
			custom.Attach(e)
		}
		if err != nil {
			return err
		}
		return s.send(ctx, e)
	})
}

func reactionsTo(id event.ID) event.Filter {
	return event.Filter{Kinds: []kind.Kind{kind.Reaction}, Events: []event.ID{id}}
}

func reactionsRemove() *cobra.Command {
	v := newVerb("remove", "Take back your reaction", "buzz reactions remove --event $EVENT --emoji 👍")
	id, emoji := v.target("the message"), v.text("emoji", "the emoji or :code:")
	v.require("emoji")
	return v.does(func(ctx context.Context, s *session) error {
		f := reactionsTo(*id)
		f.Authors = []event.PubKey{s.me}
		own, err := s.All(ctx, f)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(own, func(e *event.Event) bool { return e.Emoji() == *emoji || e.Emoji() == ":"+*emoji+":" })
		if i < 0 {
			return fail(notFound, "You have not reacted to that message with that emoji.", "Run `buzz reactions get`.")
		}
		return s.send(ctx, event.Delete(own[i].Channel(), own[i].ID))
	})
}

func reactionsGet() *cobra.Command {
	v := newVerb("get", "List the reactions to a message", "buzz reactions get --event $EVENT")
	id := v.target("the message")
	type tally struct {
		Emoji  string         `json:"emoji"`
		Count  int            `json:"count"`
		People []event.PubKey `json:"pubkeys"`
	}
	return v.does(func(ctx context.Context, s *session) error {
		reactions, err := s.All(ctx, reactionsTo(*id))
		if err != nil {
			return err
		}
		slices.SortFunc(reactions, func(a, b *event.Event) int { return cmp.Or(cmp.Compare(a.Emoji(), b.Emoji()), event.Compare(a, b)) })
		tallies := []tally{}
		for _, e := range slices.DeleteFunc(reactions, func(e *event.Event) bool { return e.Target() != *id }) {
			if n := len(tallies); n == 0 || tallies[n-1].Emoji != e.Emoji() {
				tallies = append(tallies, tally{Emoji: e.Emoji()})
			}
			t := &tallies[len(tallies)-1]
			t.Count, t.People = t.Count+1, append(t.People, e.PubKey)
		}
		return s.print(struct {
			Reactions []tally `json:"reactions"`
		}{tallies})
	})
}
