package workspace_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/workspace"
	"buzz/relayd/relaytest"
)

func TestHistoryIsReadAndWhatFollowsIsUnread(t *testing.T) {
	t.Parallel()
	relay := relaytest.Start(t)
	ana, ben := relay.Join("Ana"), relay.Join("Ben")
	ops := ana.CreateChannel("ops", ben)
	old := ana.Say(ops, "old", ben)
	a := open(t, relay, ben)
	a.shows(in(ops), "old")

	ben.Say(ops, "mine")
	ana.Reply(old, "a quiet reply")
	ana.Reply(old, "a reply for Ben", ben)
	first := ana.Say(ops, "new")
	ana.Say(ops, "for Ben", ben)
	a.shows(in(ops), "old", "mine", "new", "for Ben")
	relay.Stop()
	a.restart()
	if c, _ := a.Channel(ops); c.Unread != 3 || c.Mentions != 2 || !c.Joined || c.Members != 2 || a.Community().Name != "Test community" {
		t.Errorf("without the relay: %+v in %+v", c, a.Community())
	}
	if id, err := a.FirstUnread(t.Context(), ops); id != first.ID {
		t.Errorf("first unread = %s, %v", id, err)
	}
	if root := a.shows(under(ops, old.ID), "old", "a quiet reply", "a reply for Ben")[0]; root.Replies != 2 || len(root.Repliers) != 1 || root.Repliers[0].Name != "Ana" {
		t.Errorf("summary: %+v", root)
	}
	a.check(a.MarkRead(t.Context(), ops))
	a.restart()
	if c, _ := a.Channel(ops); c.Unread != 0 || c.Mentions != 0 {
		t.Errorf("after reading: %+v", c)
	}
}

func TestWhatOthersTakeAwayGoes(t *testing.T) {
	t.Parallel()
	relay := relaytest.Start(t)
	ana, ben := relay.Join("Ana"), relay.Join("Ben")
	ops, closed, deleted := ana.CreateChannel("ops", ben), ana.CreateChannel("closed"), ana.CreateChannel("deleted", ben)
	spam := ben.Say(ops, "spam")
	ben.Say(ops, "kept")
	a := open(t, relay, ben)
	a.shows(in(ops), "spam", "kept")
	ana.Publish(event.Removal{Channel: ops, Target: spam.ID}.Event())
	a.shows(in(ops), "kept")
	ana.Publish(event.ChannelEdit{Private: new(true)}.Event(closed))
	a.await("the closed channel to go", func() bool { return len(a.Channels()) == 2 })
	ana.Publish(event.DropChannel(deleted))
	a.await("the deleted channel to go", func() bool { return len(a.Channels()) == 1 })

	// Archiving ends the subscription, which must not end the following.
	ana.Publish(event.ChannelEdit{Archived: new(true)}.Event(ops))
	ana.Publish(event.ChannelEdit{Archived: new(false)}.Event(ops))
	ana.Say(ops, "back")
	a.shows(in(ops), "kept", "back")
}

func TestPagesCoverAChannelInBothDirections(t *testing.T) {
	t.Parallel()
	relay := relaytest.Start(t)
	ana := relay.Join("Ana")
	ops := ana.CreateChannel("ops")
	var want []string
	for i := range 12 {
		want = append(want, ana.Say(ops, fmt.Sprint(i)).Content)
	}
	a := open(t, relay, ana)
	all := a.shows(in(ops), want...)

	var got []string
	for r, done := (workspace.Range{Place: in(ops), Before: 4}), false; !done; {
		page, err := a.Messages(t.Context(), r)
		a.check(err)
		got, r.At, done = append(texts(page.Messages), got...), page.Messages[0].Position(), page.AtStart
	}
	if !slices.Equal(got, want) {
		t.Errorf("backwards: %q", got)
	}
	page, err := a.Messages(t.Context(), workspace.Range{Place: in(ops), At: all[5].Position(), Before: 2, After: 3})
	if err != nil || !slices.Equal(texts(page.Messages), want[3:8]) || page.AtStart || page.AtEnd {
		t.Errorf("around the sixth: %q, %v", texts(page.Messages), err)
	}
}

func TestOpenChannelCanBeReadAndThenJoined(t *testing.T) {
	t.Parallel()
	relay := relaytest.Start(t)
	ana, ben := relay.Join("Ana"), relay.Join("Ben")
	a := open(t, relay, ben)
	ana.CreatePrivate("secret")
	news := ana.CreateChannel("news")
	ana.Say(news, "before")
	a.await("the new channel", func() bool { return len(a.Channels()) == 1 })
	a.check(a.Visit(t.Context(), news))
	ana.Say(news, "after")
	a.shows(in(news), "before", "after")
	if c, _ := a.Channel(news); c.Joined || c.Unread != 0 {
		t.Errorf("before joining: %+v", c)
	}
	a.check(a.Join(t.Context(), news))
	if c, _ := a.Channel(news); !c.Joined {
		t.Errorf("after joining: %+v", c)
	}
	if _, err := a.CreateChannel(t.Context(), event.Channel{Name: "#News "}); !errors.Is(err, fault.ErrConflict) {
		t.Errorf("a second #news: %v", err)
	}
}

func TestRemovalTakesAPrivateChannelOutOfTheCache(t *testing.T) {
	t.Parallel()
	relay := relaytest.Start(t)
	ana, ben := relay.Join("Ana"), relay.Join("Ben")
	a := open(t, relay, ben)
	secret := ana.CreatePrivate("secret", ben)
	ana.Say(secret, "the plan")
	a.shows(in(secret), "the plan")
	ana.Remove(secret, ben)
	a.await("the channel to go", func() bool { return len(a.Channels()) == 0 })
	relay.Stop()
	a.restart()
	if messages := a.page(in(secret)).Messages; len(messages) != 0 || len(a.Channels()) != 0 {
		t.Errorf("still there: %q in %v", texts(messages), a.Channels())
	}
}
