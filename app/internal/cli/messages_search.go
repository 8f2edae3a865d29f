package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"buzz/core/event"
	"buzz/core/kind"
)

func messagesSearch() *cobra.Command {
	v := newVerb("search", "Find messages, best first",
		"buzz messages search --query ECONNRESET",
		`buzz messages search --query '"connection reset"' --author Ana --since 7d`)
	v.explain("Without --query, lists an author's messages, newest first. A message is found by\nits present text; if it was edited, its last edit follows it in the list.")
	query := v.text("query", `the words to find; "double quotes" mark a phrase`)
	author := v.author("author", "only by this member")
	channel := v.optionalChannel("only in this channel")
	prefix, page := v.toggle("prefix", "let the last word be the start of a longer one"), v.count("page", "which page of --limit matches to print")
	history := v.history(20, 100)
	v.Flags().Var(v.Flags().Lookup("before").Value, "until", "the same as --before")
	v.MarkFlagsOneRequired("query", "author")
	v.MarkFlagsMutuallyExclusive("query", "before-id")
	v.MarkFlagsMutuallyExclusive("page", "all")
	return v.does(func(ctx context.Context, s *session) (err error) {
		f := event.Filter{Kinds: kind.Messages(), Channels: listOf(*channel), Authors: listOf(*author), Search: strings.TrimSpace(*query)}
		if *prefix {
			f.SearchMode = event.SearchPrefix
		}
		var found []*event.Event
		switch {
		case f.Search != "":
			found, err = s.search(ctx, history.within(f), history.n(), max(*page, 1))
		case f.Authors == nil:
			err = usage("--query is empty.", "Give the words to find.")
		case v.given("page"):
			err = usage("--page needs --query.", "Go on with --before and --before-id.")
		default:
			found, err = s.newest(ctx, history, f)
		}
		if err != nil {
			return err
		}
		edits, err := s.LastEdits(ctx, found)
		if err != nil {
			return err
		}
		var shown []*event.Event
		for _, e := range found {
			shown = append(append(shown, e), listOf(edits[e.ID])...)
		}
		return s.printEvents(shown)
	})
}

// search returns one page of n matches, or all of them if n is 0.
func (s *session) search(ctx context.Context, f event.Filter, n, page int) (found []*event.Event, err error) {
	const mostRows = 500
	ask := func(size, page int) ([]*event.Event, error) {
		f.Limit, f.Page = &size, page
		return s.Query(ctx, f)
	}
	for page := 1; n == 0; page++ {
		more, err := ask(mostRows, page)
		if found = append(found, more...); len(more) < mostRows {
			return found, err
		}
	}
	if found, err = ask(n, page); len(found) < n {
		return found, err
	}
	next, err := ask(1, page*n+1)
	if len(next) > 0 {
		s.more(fmt.Sprintf("--page %d", page+1))
	}
	return found, err
}
