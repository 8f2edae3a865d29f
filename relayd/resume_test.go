package relayd_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/relaytest"
)

// Rule: protocol.md, Resuming.
func TestResumeGivesWhatFollowsANumber(t *testing.T) {
	relay := relaytest.Start(t)
	ana := relay.Join("ana")
	general := ana.CreateChannel("general")
	first, second := ana.Say(general, "first"), ana.Publish(dated(in(general, kind.Message, "dated earlier"), -600))
	ana.Publish(event.React(general, first.ID, "+"))
	f := event.Filter{Kinds: []kind.Kind{kind.Message, 20002}, Channels: []event.ChannelID{general}, Limit: new(1)}

	stored, end := dial(t, ana).req("s", after(0, f))
	equal(t, "in commit order, without limit", ids(eventsOf(stored)...), ids(first, second))
	equal(t, "numbers", []int64{stored[1].seq, end.seq}, []int64{stored[0].seq + 1, stored[0].seq + 2})

	relay.Restart()
	w := dial(t, ana)
	equal(t, "from the middle", ids(w.subscribe("s", after(stored[0].seq, f))...), ids(second))
	none, head := w.req("s", after(1<<62, f))
	equal(t, "from beyond the head", []int64{int64(len(none)), head.seq}, []int64{0, end.seq})
	plain, plainEnd := w.req("plain", f)
	equal(t, "items of ordinary frames", []int{plain[0].items, plainEnd.items}, []int{3, 2})

	ana.Publish(in(general, 20002, ""))
	ana.Say(general, "live")
	var got []string
	for _, f := range w.sync() {
		got = append(got, fmt.Sprint(f.subject, " ", f.event.Kind, f.items, f.seq))
	}
	slices.Sort(got)
	equal(t, "live frames", got, []string{"plain 20002 3 0", "plain 9 3 0", "s 20002 3 0", fmt.Sprint("s 9 4 ", end.seq+1)})
}

// Rule: protocol.md, Resuming.
func TestResumeHasNoGapOrRepeatWhileOthersWrite(t *testing.T) {
	t.Parallel()
	relay := relaytest.Start(t)
	one, two := relay.Owner.CreateChannel("one"), relay.Owner.CreateChannel("two")
	writer := dial(t, relay.Owner)
	sent := append(messages(two, 20, 0), messages(one, 1010, 0)...) // more than one step or page
	writer.flood(sent)
	equal(t, "rows of an ordinary request", len(writer.subscribe("s", chat())), 1000)

	var readers []*wire
	for range 5 {
		reader, burst := dial(t, relay.Owner), append(messages(one, 20, 0), messages(two, 20, 0)...)
		for i, e := range burst {
			if writer.send("EVENT", writer.sign(e)); i == 20 {
				reader.ask("REQ", "s", after(0, chat(one)), after(0, chat(two)))
			}
		}
		readers, sent = append(readers, reader), append(sent, burst...)
	}
	for _, reader := range readers {
		var got []event.ID
		for last, live := int64(0), false; len(got) < len(sent) || !live; {
			f := reader.next()
			if f.label == "EOSE" {
				equal(t, "head", f.seq, last)
				live = true
				continue
			}
			equal(t, "numbers grow", f.seq > last, true)
			got, last = append(got, f.event.ID), f.seq
		}
		equal(t, "events", got, ids(sent...))
		equal(t, "frames after them", len(reader.sync()), 0)
	}
}

// Rule: protocol.md, Limits.
func TestSlowReaderIsCutOffLiveButNotWhileCatchingUp(t *testing.T) {
	t.Parallel()
	relay := relaytest.Start(t)
	general := relay.Owner.CreateChannel("general")
	bulk := event.Filter{Kinds: []kind.Kind{kind.TurnStatus}, Channels: []event.ChannelID{general}}
	writer, stalled, paused := dial(t, relay.Owner), dial(t, relay.Owner), dial(t, relay.Owner)
	for i := range 20 { // each holds a copy, which makes 250 MB
		stalled.subscribe(fmt.Sprint(i), bulk)
	}
	events := messages(general, 52, 250_000)
	for _, e := range events {
		e.Kind = kind.TurnStatus
	}
	writer.flood(events[:40])
	paused.ask("REQ", "s", after(0, bulk))
	got := ids(paused.expect("EVENT").event)
	writer.flood(events[40:]) // more than is held for it

	for live := false; len(got) < len(events) || !live; {
		if f := paused.next(); f.label == "EOSE" {
			live = true
		} else {
			got = append(got, f.event.ID)
		}
	}
	equal(t, "the catch-up", got, ids(events...))

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var err error
	for err == nil {
		_, _, err = stalled.ws.Read(ctx)
	}
	equal(t, "the stalled socket was left open", errors.Is(err, context.DeadlineExceeded), false)
}

// Rule: protocol.md, Limits.
func TestASocketHasAtMost1024Subscriptions(t *testing.T) {
	t.Parallel()
	w := dial(t, relaytest.Start(t).Owner)
	for i := range 1024 {
		w.subscribe(fmt.Sprint(i), chat())
	}
	equal(t, "one more", w.refused(chat()), "error: too many subscriptions")
	w.subscribe("7", ofKind(kind.Profile)) // replacing one needs no room
}
