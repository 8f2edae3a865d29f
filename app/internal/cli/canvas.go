package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/kind"
)

func canvasCommand() *cobra.Command {
	return group("canvas", "Read and write a channel's document", canvasGet(), canvasSet(), canvasHistory())
}

func canvasOf(channel event.ChannelID) event.Filter {
	return event.Filter{Kinds: []kind.Kind{kind.Canvas}, Channels: []event.ChannelID{channel}}
}

func canvasGet() *cobra.Command {
	v := newVerb("get", "Print the canvas as Markdown, or null if there is none", "buzz canvas get --channel '#general'")
	channel, revision := v.channel(), v.eventID("revision", "an earlier revision, from buzz canvas history")
	return v.does(func(ctx context.Context, s *session) error {
		f := canvasOf(*channel)
		f.IDs = listOf(*revision)
		canvas, err := s.first(ctx, f)
		switch {
		case err != nil:
			return err
		case canvas != nil:
			return s.printText(canvas.Content)
		case f.IDs != nil:
			return fail(notFound, "The canvas has no such revision.", "Run `buzz canvas history`.")
		}
		_, err = io.WriteString(s.cmd.OutOrStdout(), "null\n")
		return err
	})
}

func canvasSet() *cobra.Command {
	v := newVerb("set", "Replace the whole canvas",
		"buzz canvas set --channel '#general' --content - < plan.md",
		"buzz canvas set --channel $CHANNEL --content - --expected-revision $REVISION < plan.md")
	v.explain("With --expected-revision it exits 5, and saves nothing, if someone else has saved\nsince that revision. The event_id that it prints is the new revision.")
	channel, content := v.channel(), v.text("content", "the text, in Markdown; - reads stdin")
	expected := one(v, "expected-revision", "ID", "the revision that this changes, or none", func(s string) (event.ID, error) {
		if s == string(event.NoCanvas) {
			return event.NoCanvas, nil
		}
		return event.ParseID(s)
	})
	v.require("content")
	return v.does(func(ctx context.Context, s *session) error {
		text, err := s.content(ctx, *content)
		if err != nil {
			return err
		}
		// Even a plain save names the revision that it follows, or it could be dated behind another's and be lost.
		const attempts = 5
		for attempt := 1; ; attempt++ {
			head, err := s.first(ctx, canvasOf(*channel))
			if err != nil {
				return err
			}
			c := event.Canvas{Channel: *channel, Text: text, Expected: event.NoCanvas}
			if head != nil {
				c.Expected = head.ID
			}
			if *expected != "" && *expected != c.Expected {
				return fail(conflict, fmt.Sprintf("The canvas has changed, and is now at revision %s.", c.Expected), "Get it again, and repeat your change.")
			}
			if err = s.send(ctx, c.Event(head)); !errors.Is(err, fault.ErrConflict) || attempt == attempts {
				return err
			}
		}
	})
}

func canvasHistory() *cobra.Command {
	v := newVerb("history", "List the canvas's revisions, newest first", "buzz canvas history --channel '#general'")
	channel, history := v.channel(), v.history(20, 200)
	return v.lists(func(ctx context.Context, s *session) ([]*event.Event, error) {
		return s.newest(ctx, history, canvasOf(*channel))
	})
}
