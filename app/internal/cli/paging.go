package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"buzz/core/client"
	"buzz/core/event"
)

// A limit is how much of a listing to print.
type limit struct {
	usual, most int
	asked       *int
	all         *bool
}

// limit declares --limit and --all.
func (v *verb) limit(usual, most int) *limit {
	help := fmt.Sprintf("how many to print (default %d, at most %d)", usual, most)
	if most == 0 {
		help, most = fmt.Sprintf("how many to print (default %d)", usual), math.MaxInt
	}
	l := &limit{usual: usual, most: most, asked: v.count("limit", help), all: v.toggle("all", "print all of them, however many there are")}
	v.MarkFlagsMutuallyExclusive("limit", "all")
	return l
}

// n returns how many to print, or 0 for all.
func (l *limit) n() int {
	switch {
	case *l.all:
		return 0
	case *l.asked == 0:
		return l.usual
	}
	return min(*l.asked, l.most)
}

// cut returns the items that l allows, and says so if there are more.
func cut[T any](s *session, l *limit, items []T) []T {
	if n := l.n(); n > 0 && len(items) > n {
		s.more("")
		return items[:n]
	}
	return items
}

// more says on stderr that a listing stops short. next holds the flags that
// continue it, if any do.
func (s *session) more(next string) {
	notice := struct {
		More    bool   `json:"more"`
		Message string `json:"message"`
		Next    string `json:"next,omitempty"`
	}{true, "There are more. Use --all for all of them.", next}
	if next != "" {
		notice.Message = "There are more. Use --all for all of them, or the flags in next for the next page."
	}
	_ = encoder(s.cmd.ErrOrStderr()).Encode(notice) // the result still counts without it
}

// A history is a limit with a place in time to read back from.
type history struct {
	*limit
	since, before **int64
	beforeID      *event.ID
}

// history declares the flags of a listing that runs back in time.
func (v *verb) history(usual, most int) *history {
	h := &history{
		limit:    v.limit(usual, most),
		since:    v.time("since", "only from this time on: Unix seconds, a date, or like 2h (ago)"),
		before:   v.time("before", "only up to this time"),
		beforeID: v.eventID("before-id", "with --before: continue from this event, the oldest of the last page"),
	}
	v.PreRunE = func(*cobra.Command, []string) error {
		if *h.beforeID != "" && *h.before == nil {
			return usage("--before-id needs --before.", "Give that event's created_at.")
		}
		return nil
	}
	return h
}

// within returns f held to h's times.
func (h *history) within(f event.Filter) event.Filter {
	f.Since, f.Until, f.BeforeID = *h.since, *h.before, *h.beforeID
	return f
}

// newest returns h's page of what matches f, newest first.
func (s *session) newest(ctx context.Context, h *history, f event.Filter) ([]*event.Event, error) {
	page, err := s.Newest(ctx, h.within(f), h.n())
	s.continues(page)
	return page.Events, err
}

// continues says how to go on from page, if there is more.
func (s *session) continues(page client.Page) {
	if page.More {
		last := page.Events[len(page.Events)-1]
		s.more(fmt.Sprintf("--before %d --before-id %s", last.CreatedAt, last.ID))
	}
}
