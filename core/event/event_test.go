package event_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/identity"
)

func signed(t *testing.T, key *identity.Key, m event.Message) *event.Event {
	t.Helper()
	e, err := m.Event()
	if err != nil {
		t.Fatal(err)
	}
	return key.Sign(e)
}

func TestAnyTextKeepsItsSignatureOnTheWire(t *testing.T) {
	pieces := []string{"a", "<", "&", `"`, `\`, "\n", "\r", "\t", "\x00", "\x1f", "\x7f", "\u2028", "é", "日", "🎉", "\xff", "\xe2\x82"}
	random, key := rand.New(rand.NewPCG(1, 2)), identity.Generate()
	for range 100 {
		text := "x"
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		raw, err := json.Marshal(signed(t, key, event.Message{Text: text}))
		var received event.Event
		if err := errors.Join(err, json.Unmarshal(raw, &received), received.Verify()); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		received.Content += "!"
		if received.Verify() == nil {
			t.Fatalf("%q verifies after a change", text)
		}
	}
}

func TestQuickMessagesAreDistinctAndInOrder(t *testing.T) {
	key := identity.Generate()
	var events []*event.Event
	for range 50 {
		events = append(events, signed(t, key, event.Message{Text: "ok"}))
	}
	distinct := slices.CompactFunc(slices.Clone(events), func(a, b *event.Event) bool { return a.ID == b.ID })
	if len(distinct) != len(events) || !slices.IsSortedFunc(events, event.Compare) {
		t.Errorf("%d of %d are distinct, or they are out of order", len(distinct), len(events))
	}
}

func TestRepliesFindTheirRoot(t *testing.T) {
	key := identity.Generate()
	root := signed(t, key, event.Message{Text: "root"})
	reply := signed(t, key, event.Message{Text: "reply", Thread: event.ReplyTo(root)})
	nested := signed(t, key, event.Message{Text: "nested", Thread: event.ReplyTo(reply)})
	for e, want := range map[*event.Event]event.Thread{root: {}, reply: {Root: root.ID, Parent: root.ID}, nested: {Root: root.ID, Parent: reply.ID}} {
		if got := e.Thread(); got != want {
			t.Errorf("thread of %s = %v, want %v", e.Content, got, want)
		}
	}
	if got := nested.Retarget(root.ID, "new").Thread(); got != (event.Thread{Root: "new", Parent: reply.ID}) || nested.Verify() != nil {
		t.Errorf("retargeted thread = %v, or the original has changed", got)
	}
}

func TestMessagesThatCannotBeSent(t *testing.T) {
	for name, m := range map[string]event.Message{
		"blank":    {Text: " \n"},
		"long":     {Text: strings.Repeat("x", event.MaxMessageBytes+1)},
		"mentions": {Text: "x", Mentions: make([]event.PubKey, event.MaxMentions+1)},
	} {
		if _, err := m.Event(); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFilterKeepsTagsThatDifferInCase(t *testing.T) {
	var f, again event.Filter
	if err := json.Unmarshal([]byte(`{"kinds":[],"#e":["a"],"#E":["b"],"limit":0}`), &f); err != nil {
		t.Fatal(err)
	}
	if f.Kinds == nil || *f.Limit != 0 || !slices.Equal(f.Events, []event.ID{"a"}) || !slices.Equal(f.OtherTags["E"], []string{"b"}) {
		t.Errorf("filter = %+v", f)
	}
	raw, err := json.Marshal(f)
	if err := errors.Join(err, json.Unmarshal(raw, &again)); err != nil || !reflect.DeepEqual(f, again) {
		t.Errorf("%s reads back as %+v, %v", raw, again, err)
	}
}

func TestLinkReadsBack(t *testing.T) {
	link := event.Link{Channel: event.NewChannelID(), Message: event.ID(strings.Repeat("a", 64)), Root: event.ID(strings.Repeat("b", 64))}
	if got, err := event.ParseLink(" " + link.String() + "\n"); err != nil || got != link {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := event.ParseLink("buzz://message?channel=general"); !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("a broken link gives %v", err)
	}
}
