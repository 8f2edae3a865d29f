package workspace_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"buzz/core/event"
	"buzz/core/identity"
	"buzz/core/kind"
	"buzz/core/workspace"
)

func (a *app) converse(encrypted bool, others ...event.PubKey) event.ChannelID {
	a.t.Helper()
	id, err := a.Converse(a.t.Context(), others, encrypted)
	a.check(err)
	return id
}

func TestEncryptedConversationIsHiddenFromTheHost(t *testing.T) {
	p := newPair(t)
	ana, ben := p.open(t, p.ana), p.open(t, p.ben)
	p.Stop()
	dm := ana.converse(true, p.ben.PubKey)
	first := ana.send(in(dm), "the zebra crosses at dawn")
	ana.restart()
	p.Restart()
	m := ben.shows(in(dm), "the zebra crosses at dawn")[0]
	ben.counts(dm, 1, 1)
	if c, _ := ben.Channel(dm); c.Name != "Ana" || c.Type != event.DM || m.ID != first.ID {
		t.Errorf("Ben has %+v in %+v", m, c)
	}

	ben.check(ben.React(t.Context(), dm, m.ID, "👍"))
	ben.send(under(dm, m.ID), "which zebra?")
	ana.check(ana.Edit(t.Context(), m, "the zebra crosses at dusk"))
	ana.check(ana.Delete(t.Context(), workspace.Message{Channel: dm, ID: ana.send(in(dm), "oops").ID}))
	ana.send(in(dm), "last")
	for _, a := range []*app{ana, ben, p.open(t, p.ana)} {
		a.shows(in(dm), "the zebra crosses at dusk", "last")
		a.message(m.ID, "the reaction and the reply", func(m workspace.Message) bool { return len(m.Reactions) == 1 && m.Replies == 1 })
		a.finds("zebra", "which zebra?", "the zebra crosses at dusk")
	}

	p.Stop()
	files, _ := filepath.Glob(filepath.Join(p.Dir, "*.db*"))
	for _, file := range files {
		if raw, err := os.ReadFile(file); err != nil || bytes.Contains(raw, []byte("zebra")) || bytes.Contains(raw, []byte(dm)) {
			t.Errorf("%s holds the text or the conversation's id (%v)", file, err)
		}
	}
	if len(files) == 0 {
		t.Error("the relay has no database")
	}
}

func TestEncryptedEventsActOnlyOnTheirAuthorsOwn(t *testing.T) {
	p := newPair(t)
	public := p.ben.Say(p.ops, "public")
	ben := p.open(t, p.ben)
	dm := ben.converse(true, p.ana.PubKey)
	private := ben.send(in(dm), "private").ID
	for _, target := range []event.ID{public.ID, private} {
		edit, err := event.Message{Channel: dm, Text: "forged"}.Edit(target)
		ben.check(err)
		for _, e := range []*event.Event{edit, event.Delete(dm, target), event.React(p.ops, public.ID, "💥")} {
			p.whisper(ben, p.ana.Key, e)
		}
	}
	spam, err := event.Message{Channel: dm, Text: "from nobody"}.Event()
	ben.check(err)
	p.whisper(ben, identity.Generate(), spam)
	p.open(t, p.ana).sendTo(p.ben.PubKey, "that was all")
	ben.shows(in(dm), "private", "that was all")
	if m := ben.shows(in(p.ops), "public")[0]; len(m.Reactions) > 0 {
		t.Errorf("the channel's message has %+v", m.Reactions)
	}
	ben.finds("forged")
	if listed := ben.Channels(); len(listed) != 2 {
		t.Errorf("a stranger has begun a conversation: %+v", listed)
	}
}

// whisper has Ana's connection deliver e to Ben, encrypted, as written by author.
func (p pair) whisper(ben *app, author *identity.Key, e *event.Event) {
	wrap, err := author.Wrap(e.Confide(author.PubKey(), []event.PubKey{author.PubKey(), p.ben.PubKey}), p.ben.PubKey)
	ben.check(err)
	conn, err := p.ana.Client.Dial(ben.t.Context(), p.PubKey)
	ben.check(err)
	defer conn.Close()
	_, err = conn.Publish(ben.t.Context(), wrap)
	ben.check(err)
}

func TestLateEncryptedMessageIsUnreadOnEveryDevice(t *testing.T) {
	p := newPair(t)
	ana, laptop, desk := p.open(t, p.ana), p.open(t, p.ben), p.open(t, p.ben)
	dm := ana.converse(true, p.ben.PubKey)
	late, err := event.Message{Channel: dm, Text: "written offline", Files: []event.File{
		{URL: p.Address.String() + "/media/" + strings.Repeat("a", 64), Hash: event.FileHash(strings.Repeat("a", 64)), Type: "image/png", Size: 1},
	}}.Event()
	ana.check(err)
	late = late.At(time.Now())
	ana.send(in(dm), "first")
	desk.counts(dm, 1, 1)
	laptop.counts(dm, 1, 1)
	laptop.check(laptop.Hide(t.Context(), dm))
	desk.counts(dm, 0, 0)
	p.whisper(desk, p.ana.Key, late)
	for _, a := range []*app{laptop, desk} {
		a.counts(dm, 1, 1)
		if c, _ := a.Channel(dm); c.Hidden || len(a.page(in(dm)).Messages[0].Files) > 0 {
			t.Errorf("it is hidden, or its file is offered: %+v", c)
		}
	}
}

func (a *app) sendTo(p event.PubKey, text string) { a.send(in(a.converse(true, p)), text) }

func TestStandardConversationsAndNotes(t *testing.T) {
	p := newPair(t)
	scout := p.ana.NewAgent("Scout")
	ana, ben := p.open(t, p.ana), p.open(t, p.ben)
	dm := ana.converse(false, p.ben.PubKey)
	ana.send(in(dm), "hello")
	ben.counts(dm, 1, 1)
	for _, id := range []event.ChannelID{dm, ben.converse(false)} {
		hidden := func(want bool) {
			t.Helper()
			ben.await("the conversation to close or open", func() bool { c, _ := ben.Channel(id); return c.Hidden == want })
		}
		ben.check(ben.Hide(t.Context(), id))
		hidden(true)
		ben.send(in(id), "again")
		hidden(false)
	}

	ana.await("Scout", func() bool { return ana.Person(scout.PubKey).Agent })
	if _, err := ana.Converse(t.Context(), []event.PubKey{scout.PubKey}, true); err == nil {
		t.Error("an agent was offered a conversation that it cannot read")
	}
	withScout := ana.converse(false, scout.PubKey)
	ana.send(in(withScout), "no tag")
	ana.shows(in(withScout), "no tag")
	if asked := scout.Query(event.Filter{Kinds: kind.Messages(), People: []event.PubKey{scout.PubKey}}); len(asked) != 1 {
		t.Errorf("the agent is addressed by %d messages", len(asked))
	}
}
