package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"buzz/core/agents/internal/tools"
	"buzz/core/agents/internal/words"
	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/kind"
)

const (
	defaultRead = 20
	maxPosts    = 10 // in one turn
	maxSummary  = 80 // of the model's own words in a receipt
)

// A toolbox does Buzz's tools for one turn, and writes each call into its receipt.
type toolbox struct{ *turn }

// record lists an action while it runs, and then as what it came to.
func (t toolbox) record(class event.ActionClass, doing string, do func() (text, done string, err error)) (string, error) {
	end := t.receipt.begin(class, doing)
	text, done, err := do()
	if err != nil {
		what, _ := fault.Explain(err)
		done = doing + ": " + words.Line(what, 2*maxSummary)
	}
	end(done, err != nil)
	return text, err
}

func readLimit(n int) int {
	if n <= 0 {
		return defaultRead
	}
	return min(n, MaxRead)
}

func (t toolbox) ListChannels(ctx context.Context, _ tools.ListChannels) (string, error) {
	return t.record(event.ActionRead, "Listing channels", func() (string, string, error) {
		s, err := t.room.scope(ctx)
		var b strings.Builder
		for _, c := range s.channels {
			fmt.Fprintf(&b, "%s, id %s, %s. %s\n", describeChannel(c.Channel), c.ID, words.Count(len(c.Members), "member"), words.Line(c.About, maxLabel))
		}
		return b.String(), "Listed " + words.Count(len(s.channels), "channel"), err
	})
}

func (t toolbox) Search(ctx context.Context, args tools.Search) (string, error) {
	query := "“" + words.Line(args.Query, maxSummary) + "”"
	return t.record(event.ActionSearch, "Searching for "+query, func() (string, string, error) {
		s, err := t.room.scope(ctx)
		if err == nil && args.Channel != "" {
			s, err = s.only(args.Channel)
		}
		if err != nil {
			return "", "", err
		}
		found, err := s.search(ctx, args.Query, readLimit(args.Limit), t.mention.id) // the question is no answer to itself
		if err != nil {
			return "", "", err
		}
		if len(found) == 0 {
			return "No messages match " + query + ". Fewer or different words may find some.", "Searched for " + query + " and found nothing", nil
		}
		count := words.Count(len(found), "message")
		return "Found " + count + ", best first.\n" + t.quoteAll(s, found), "Searched for " + query + " and found " + count, nil
	})
}

func (t toolbox) Read(ctx context.Context, args tools.Read) (string, error) {
	return t.record(event.ActionRead, "Reading messages", func() (string, string, error) {
		s, err := t.room.scope(ctx)
		if err != nil {
			return "", "", err
		}
		var end *event.Event
		if args.Before != "" {
			if end, err = s.message(ctx, args.Before); err != nil {
				return "", "", err
			}
			args.Channel = cmp.Or(args.Channel, string(end.Channel()))
		}
		p, err := s.place(ctx, args.Channel, args.Thread)
		if err != nil {
			return "", "", err
		}
		messages, err := t.room.read(ctx, p.ID, p.root(), end, readLimit(args.Limit))
		what := words.Count(len(messages), "message") + " in " + p.String()
		return what + ", oldest first.\n" + t.quoteAll(s, messages), "Read " + what, err
	})
}

// quoteAll shares out room between messages, so that a few can be read whole.
func (t toolbox) quoteAll(s scope, messages []*event.Event) string {
	var b strings.Builder
	for _, e := range messages {
		b.WriteString(t.room.quote(e, " in "+channelName(s.byID[e.Channel()].Channel), max(maxQuoted, event.MaxMessageBytes/len(messages))))
	}
	return b.String()
}

func (t toolbox) Post(ctx context.Context, args tools.Post) (string, error) {
	return t.record(event.ActionPost, "Posting a message", func() (string, string, error) {
		p, e, err := t.compose(ctx, args)
		if err != nil {
			return "", "", err
		}
		done := "Posted in " + p.String()
		// A post that may have landed is followed through, so that the receipt is true.
		if _, err = t.room.client.Publish(ctx, e); errors.Is(err, fault.ErrUnconfirmed) {
			done, err = "Sent a message to "+p.String()+", to be delivered when the community can be reached", t.w.queue.send(ctx, e)
		}
		if err != nil {
			return "", "", err
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.posted = append(t.posted, e.ID); p.root() == rootOf(t.room.asked) {
			t.replied = e.ID
		}
		return done + ": " + event.LinkTo(e).String(), done, nil
	})
}

// compose returns the signed message that args ask for, if the turn may post it.
func (t toolbox) compose(ctx context.Context, args tools.Post) (place, *event.Event, error) {
	s, err := t.room.scope(ctx)
	if err != nil {
		return place{}, nil, err
	}
	if args.Channel == "" && args.Thread == "" {
		args.Thread = string(t.mention.id)
	}
	p, err := s.place(ctx, args.Channel, args.Thread)
	if err != nil {
		return p, nil, err
	}
	if p.ID != t.room.ID && (t.room.Private || s.byID[t.room.ID].Private) {
		return p, nil, fault.New(fault.ErrForbidden, "Nothing can be posted from a private channel to another channel.", "Answer here instead.")
	}
	names, err := t.room.people.names(ctx, p.Members)
	if err != nil {
		return p, nil, err
	}
	message := say(p.ID, args.Text, names)
	if p.thread != nil {
		message = replyTo(p.thread, args.Text, names)
	} else if p.Type == event.Forum {
		message.Kind = kind.ForumPost
	}
	e, err := message.Event()
	if err != nil {
		return p, nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.posts++; t.posts > maxPosts {
		return p, nil, fault.New(fault.ErrForbidden, fmt.Sprintf("A turn can post at most %d messages.", maxPosts), "Put the rest in your answer.")
	}
	return p, t.w.queue.key.Sign(e), nil
}
