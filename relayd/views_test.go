package relayd_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/relaytest"
)

func viewing(view event.View, f event.Filter) event.Filter {
	f.View = view
	return f
}

func only(events []*event.Event, kinds ...kind.Kind) []*event.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e *event.Event) bool { return !slices.Contains(kinds, e.Kind) })
}

// inOneSecond publishes n messages that share their created_at, and returns their ids in order.
func inOneSecond(t *testing.T, m *relaytest.Member, n int, template event.Message) []event.ID {
	t.Helper()
	var events []*event.Event
	second := time.Now().Truncate(time.Second)
	for i := range n {
		template.Text = fmt.Sprint("word ", i)
		e, err := template.Event()
		must(t, err)
		events = append(events, e.At(second))
	}
	dial(t, m).flood(events)
	return slices.Sorted(slices.Values(ids(events...)))
}

// Rule: protocol.md, Views (top_level, thread_window).
func TestWindowsPageExactlyAndSayWhenTheyEnd(t *testing.T) {
	relay := relaytest.Start(t)
	ana := relay.Join("ana")
	c := ana.CreatePrivate("ops")
	rows := inOneSecond(t, ana, 6, event.Message{Channel: c})
	replies := inOneSecond(t, ana, 6, event.Message{Channel: c, Thread: event.InThread(rows[0])})
	thread := viewing(event.View{ThreadWindow: true, DepthLimit: 100}, chat(c))
	thread.Events = rows[:1]
	for _, w := range []struct {
		event.Filter
		bounds kind.Kind
		want   []event.ID
	}{{viewing(event.View{TopLevel: true}, chat(c)), kind.WindowBounds, rows}, {thread, kind.ThreadBounds, replies}} {
		f := w.Filter
		f.Limit = new(3)
		equal(t, "for an outsider", len(relay.Owner.Query(f)), 0)
		for i, want := range [][]event.ID{w.want[:3], w.want[3:]} {
			page := ana.Query(f)
			equal(t, "rows", ids(page[:3]...), want)
			equal(t, "the end", []any{len(page), page[3].Kind, page[3].PubKey}, []any{4, w.bounds, relay.PubKey})
			bounds, err := event.ReadBounds(page[3])
			must(t, err)
			if equal(t, "more", bounds.More, i == 0); bounds.More {
				f.Until, f.BeforeID = &bounds.Next.CreatedAt, bounds.Next.ID
			}
		}
	}
	contains(t, "half a cursor", post(t, ana, "/query", fmt.Sprintf(`[{"#h":[%q],"top_level":true,"until":1}]`, c)), "400 ")
	contains(t, "no channel", post(t, ana, "/query", `[{"kinds":[9],"top_level":true}]`), "400 ")
}

// Rule: protocol.md, Views (include_aux, include_summaries, 39005).
func TestWindowBringsWhatIsAboutItsRows(t *testing.T) {
	relay := relaytest.Start(t)
	ana, ben := relay.Join("ana"), relay.Join("ben")
	c := ana.CreateChannel("general")
	root, w := ana.Say(c, "root"), dial(t, ben)
	w.subscribe("s", event.Filter{Kinds: []kind.Kind{kind.ThreadSummary}, Channels: []event.ChannelID{c}})
	reply := ana.Reply(root, "reply")
	broadcast, err := event.Message{Channel: c, Text: "broadcast", Thread: event.InThread(root.ID), Broadcast: true}.Event()
	must(t, err)
	ana.Publish(broadcast)
	ana.Publish(event.Delete(c, ana.Reply(root, "regretted").ID))
	last := ben.Reply(reply, "deeper")
	ben.Publish(event.React(c, root.ID, "👍"))
	ben.Publish(event.React(c, reply.ID, "about no row"))
	ana.Publish(edit(t, root, "edited"))

	page := ben.Query(viewing(event.View{TopLevel: true, IncludeAux: true, IncludeSummaries: true}, chat(c)))
	equal(t, "rows and what is about them", texts(only(page, kind.Message, kind.Reaction, kind.Edit)), "broadcast|edited|root|👍")
	want := event.Summary{Channel: c, Root: root.ID, Replies: 2, Descendants: 3, LastReplyAt: &last.CreatedAt, Participants: []event.PubKey{ben.PubKey, ana.PubKey}}
	live := eventsOf(w.sync())
	for _, e := range append(only(page, kind.ThreadSummary), live[len(live)-1]) {
		summary, err := event.ReadSummary(e)
		must(t, err)
		equal(t, "the summary", summary, want)
	}
	equal(t, "summaries", []int{len(only(page, kind.ThreadSummary)), len(live), len(ben.Query(ofKind(kind.ThreadSummary)))}, []int{1, 5, 0})
}

// Rule: protocol.md, Views (depth_limit).
func TestThreadIsReadOldestFirstToADepth(t *testing.T) {
	relay := relaytest.Start(t)
	ana := relay.Join("ana")
	c := ana.CreateChannel("general")
	root := ana.Say(c, "root")
	direct := inOneSecond(t, ana, 5, event.Message{Channel: c, Thread: event.InThread(root.ID)})
	inOneSecond(t, ana, 1, event.Message{Channel: c, Thread: event.Thread{Root: root.ID, Parent: direct[0]}})
	f := event.Filter{Events: ids(root), Limit: new(2), View: event.View{DepthLimit: 1}}
	var got []event.ID
	for page := ana.Query(f); len(page) > 0; page = ana.Query(f) {
		got = append(got, ids(page...)...)
		f.ThreadCursor, f.ThreadCursorID = &page[len(page)-1].CreatedAt, page[len(page)-1].ID
	}
	equal(t, "direct replies", got, direct)
	equal(t, "all replies", len(ana.Query(event.Filter{Events: ids(root), View: event.View{DepthLimit: 2}})), 6)
}

// Rule: protocol.md, Views (feed_types).
func TestFeedsHoldWhatConcernsTheirReader(t *testing.T) {
	relay := relaytest.Start(t)
	ana, ben := relay.Join("ana"), relay.Join("ben")
	c := ana.CreateChannel("general")
	ana.Say(c, "mention", ben)
	ana.Say(c, "chatter")
	ana.Say(ana.CreatePrivate("own"), "behind his back", ben)
	ana.Publish(in(c, kind.PermissionRequest, "approve", event.Tag{"p", string(ben.PubKey)}))
	for want, feeds := range map[string][]event.Feed{
		"mention": {"mentions"}, "approve": {"needs_action", "unknown"}, "chatter|mention": {"activity", "agent_activity", "mentions"},
	} {
		equal(t, fmt.Sprint(feeds), texts(ben.Query(event.Filter{View: event.View{Feeds: feeds}})), want)
	}
	many := inOneSecond(t, ana, 120, event.Message{Channel: c, Mentions: []event.PubKey{relay.Owner.PubKey}})
	page, err := relay.Owner.Client.Feed(t.Context(), event.Filter{View: event.View{Feeds: []event.Feed{"mentions"}}}, 0)
	must(t, err)
	equal(t, "paged to the end", ids(page.Events...), many)
}

// Rule: protocol.md, Search; NIP-50.
func TestSearchPagesByPrefixAuthorAndTime(t *testing.T) {
	relay := relaytest.Start(t)
	ana, ben := relay.Join("ana"), relay.Join("ben")
	c := ana.CreateChannel("general")
	all, old := inOneSecond(t, ana, 5, event.Message{Channel: c}), ben.Publish(dated(in(c, kind.Message, "word deployment"), -600))
	find := func(text string, change func(*event.Filter)) []event.ID {
		f := searching(text, chat(c))
		change(&f)
		return ids(ana.Query(f)...)
	}
	prefix := func(f *event.Filter) { f.SearchMode = event.SearchPrefix }
	equal(t, "a prefix", find("word DEPL", prefix), ids(old))
	equal(t, "only the last word is a prefix", find("wor deployment", prefix), nil)
	equal(t, "a typed star", find("depl*", func(*event.Filter) {}), nil)
	equal(t, "no words", find("*", prefix), nil)
	equal(t, "by author", find("word", func(f *event.Filter) { f.Authors = []event.PubKey{ben.PubKey} }), ids(old))
	equal(t, "by time", find("word", func(f *event.Filter) { f.Until = new(old.CreatedAt) }), ids(old))
	for _, sort := range []event.SearchSort{"", event.SearchNewest} {
		var got []event.ID
		for page := 1; page <= 3; page++ {
			got = append(got, find("word", func(f *event.Filter) { f.Limit, f.Page, f.SearchSort = new(4), page, sort })...)
		}
		equal(t, "pages", got, append(all, old.ID))
	}
	contains(t, "too far", post(t, ana, "/query", `[{"kinds":[9],"page":9223372036854775807}]`), "400 ")
}

// Rule: protocol.md, Reading.
func TestFilterWithManyChannelsCoversThemAll(t *testing.T) {
	relay := relaytest.Start(t)
	writer, reader := dial(t, relay.Owner), dial(t, relay.Join("ana"))
	var channels []event.ChannelID
	var creations, before, after []*event.Event
	for range 150 {
		c := event.Channel{ID: event.NewChannelID(), Name: "one of many"}
		channels, creations = append(channels, c.ID), append(creations, c.Create())
		before, after = append(before, in(c.ID, kind.Message, "stored")), append(after, in(c.ID, kind.Message, "live"))
	}
	writer.flood(append(creations, before...))
	equal(t, "stored", len(reader.subscribe("s", chat(channels...))), 150)
	writer.flood(after)
	equal(t, "live", ids(eventsOf(reader.sync())...), ids(after...))
}
