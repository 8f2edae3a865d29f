package cli

import (
	"context"

	"github.com/spf13/cobra"

	"buzz/core/event"
)

func feedCommand() *cobra.Command {
	v := newVerb("get", "List what concerns you, newest first", "buzz feed get --since 1d", "buzz feed get --types needs_action,activity")
	history := v.history(20, 50)
	feeds := many(v, "types", "TYPE", "mentions, needs_action, activity or agent_activity (default: the first two)",
		oneOf(event.FeedMentions, event.FeedNeedsAction, event.FeedActivity, event.FeedAgentActivity))
	return group("feed", "Your mentions, and what waits for you", v.lists(func(ctx context.Context, s *session) ([]*event.Event, error) {
		if *feeds == nil {
			*feeds = []event.Feed{event.FeedMentions, event.FeedNeedsAction}
		}
		page, err := s.Feed(ctx, history.within(event.Filter{People: listOf(s.me), View: event.View{Feeds: *feeds}}), history.n())
		s.continues(page)
		return page.Events, err
	}))
}
