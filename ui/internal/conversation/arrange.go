package conversation

import (
	"slices"
	"time"

	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/core/workspace"
	"buzz/ui/internal/timeline"
)

const (
	// groupGap is the longest pause within a run of posts under one name.
	groupGap = 5 * time.Minute
	// hostGrace is how long a running host may take to see a mention.
	hostGrace = 3 * time.Second
)

// newKey is the key of the divider above the first unread post.
const newKey = "new"

type item = timeline.Item[entry]

// Marks are what a reader's visit has added to the posts of a place.
type marks struct {
	firstUnread event.ID
	marked      event.ID
	opened      map[event.ID]bool // receipts
	// seams are posts that were in view with nothing above them. They keep their
	// name when older ones arrive, so that their text stays where it is.
	seams map[event.ID]bool
}

// An arrangement turns a window of posts into rows.
type arrangement struct {
	marks
	now      time.Time
	offline  bool
	stopping map[turnKey]bool
	person   func(event.PubKey) workspace.Person
}

func floating(key string, kind entryKind, text string) item {
	return item{Key: key, Floating: true, Value: entry{kind: kind, text: text}}
}

// channel arranges a channel's posts.
func (a arrangement) channel(c workspace.Channel, w window) []item {
	items := make([]item, 0, len(w.posts)+4)
	switch {
	case !w.atStart:
	case w.complete:
		start := intro{Channel: c.Channel, vacant: c.Joined && len(w.posts) == 0}
		items = append(items, item{Key: "intro", Floating: true, Value: entry{kind: introEntry, intro: start}})
	default:
		items = append(items, a.loading())
	}
	var previous post
	for i, p := range w.posts {
		before := len(items)
		if (i > 0 || w.atStart) && !sameDay(p.Time, previous.Time) {
			items = append(items, floating("day "+string(p.ID), dayEntry, dayWords(p.Time, a.now)))
		}
		if p.ID == a.firstUnread {
			items = append(items, floating(newKey, newEntry, lang.L("New")))
		}
		e := a.entry(p, len(items) == before && a.continues(previous, p), p.Time.Format(clock))
		e.summary, e.turns = a.summarise(p, e.turns)
		items = append(items, item{Key: string(p.ID), Value: e})
		previous = p
	}
	return items
}

func (a arrangement) loading() item {
	if a.offline {
		return floating("note", noteEntry, lang.L("Earlier messages will load when this community is back in reach."))
	}
	return floating("note", noteEntry, lang.L("Loading messages…"))
}

// thread arranges a thread's first post and its replies, with a live card at
// the end for each agent that is working.
func (a arrangement) thread(w window) []item {
	var items, cards []item
	switch {
	case !w.atStart || len(w.posts) > 0 && w.posts[0].Root == "":
	case w.complete:
		items = append(items, floating("note", noteEntry, lang.L("The message that began this thread is gone.")))
	default:
		items = append(items, a.loading())
	}
	var previous post
	for _, p := range w.posts {
		e := a.entry(p, previous.Root != "" && a.continues(previous, p), momentWords(p.Time, a.now))
		e.turns = slices.DeleteFunc(e.turns, func(t turn) bool {
			if t.State == event.TurnWorking && w.atEnd {
				t.elapsed = durationWords(a.now.Sub(t.Started))
				cards = append(cards, item{Key: "live " + string(t.Mention) + string(t.Agent.Key), Value: entry{kind: liveEntry, live: t}})
				return true
			}
			// The answer and its receipt say it.
			return t.State == event.TurnAnswered && t.Answer != "" && len(t.requests) == 0
		})
		items = append(items, item{Key: string(p.ID), Value: e})
		if p.Root == "" && len(w.posts) > 1 {
			items = append(items, floating("replies", repliesEntry, counted(max(p.Replies, len(w.posts)-1), "1 reply", "%d replies")))
		}
		previous = p
	}
	return append(items, cards...)
}

func (a arrangement) continues(previous, p post) bool {
	return previous.Author.Key == p.Author.Key && p.Time.Sub(previous.Time) < groupGap && !p.Edited && !a.seams[p.ID]
}

func (a arrangement) entry(p post, grouped bool, time string) entry {
	e := entry{
		post: p, grouped: grouped, time: time,
		marked: p.ID == a.marked, opened: a.opened[p.ID], stalled: p.Pending && a.offline,
	}
	if p.Edited {
		e.time = say("%s · edited", time)
	}
	for _, t := range p.Turns {
		e.turns = append(e.turns, a.turn(p, t))
	}
	return e
}

func (a arrangement) turn(p post, report workspace.Turn) turn {
	t := turn{Turn: report, thread: p.thread(), overdue: report.State == turnUnseen && a.now.Sub(p.Time) >= hostGrace}
	t.stopping = t.MayStop && a.stopping[t.key()]
	if t.Agent.Owner != "" {
		t.owner = a.person(t.Agent.Owner).Name
	}
	for _, permission := range t.Permissions {
		r := request{Permission: permission, approver: a.person(permission.Approver).Name}
		switch left := time.Unix(r.ExpiresAt, 0).Sub(a.now); {
		case r.Decided && r.Allowed:
			r.outcome = allowed
		case r.Decided:
			r.outcome = denied
		case left <= 0:
			r.outcome = expired
		case t.State.Ended():
			r.outcome = withdrawn
		default:
			r.remaining = remainingWords(left)
		}
		t.requests = append(t.requests, r)
	}
	return t
}

// summarise returns the line that leads to p's thread, and the turns that it does not tell of.
func (a arrangement) summarise(p post, turns []turn) (summary, []turn) {
	for i := range turns {
		// Settled requests are history, which the thread keeps.
		turns[i].requests = slices.DeleteFunc(turns[i].requests, func(r request) bool { return r.outcome != undecided })
	}
	if p.Replies == 0 {
		return summary{}, turns
	}
	s := summary{
		thread:   p.thread(),
		repliers: p.Repliers[:min(len(p.Repliers), 3)],
		count:    counted(p.Replies, "1 reply", "%d replies"),
		detail:   say("Last reply %s", momentWords(p.LastReply, a.now)),
	}
	if i := slices.IndexFunc(turns, func(t turn) bool { return t.State == event.TurnAnswered }); i >= 0 {
		_, _, s.detail = turns[i].status()
		turns = slices.Delete(turns, i, i+1)
	}
	return s, turns
}

// nextChange returns how soon the passing of time alone changes items.
func nextChange(items []item, now time.Time) time.Duration {
	ticks := func(t turn) bool { return t.needsApproval() || t.State == turnUnseen && !t.overdue }
	for i := range items {
		if e := &items[i].Value; e.kind == liveEntry || slices.ContainsFunc(e.turns, ticks) {
			return time.Second
		}
	}
	year, month, day := now.Date()
	return time.Date(year, month, day+1, 0, 0, 1, 0, now.Location()).Sub(now)
}
