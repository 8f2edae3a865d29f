package relayd_test

import (
	"strings"
	"testing"

	"buzz/core/event"
	"buzz/core/identity"
	"buzz/core/kind"
	"buzz/relayd/relaytest"
)

func openDM(t *testing.T, m *relaytest.Member, request *event.Event) event.DMAnswer {
	t.Helper()
	answer, err := event.ParseDMAnswer(strings.TrimPrefix(try(t, m, request), ok))
	must(t, err)
	return answer
}

// Rule: protocol.md, Direct messages (41010, 41011).
func TestEachSetOfPeopleHasOneDMThatNobodyElseCanFind(t *testing.T) {
	relay := relaytest.Start(t)
	ana, ben, cy := relay.Join("ana"), relay.Join("ben"), relay.Join("cy")
	request := event.OpenDM(ben.PubKey)
	dm := openDM(t, ana, request)
	again := event.DMAnswer{Channel: dm.Channel}
	equal(t, "created", dm.Created, true)
	equal(t, "a retry", openDM(t, ana, request), again)
	equal(t, "from the other side", openDM(t, ben, event.OpenDM(ana.PubKey, ben.PubKey)), again)
	ana.Say(dm.Channel, "between us")

	info := ben.Query(listOf(kind.ChannelInfo, dm.Channel))[0]
	equal(t, "its description", []any{event.ReadChannelInfo(info).Type, info.Tags.Has("hidden"), len(info.People())}, []any{event.DM, true, 2})
	equal(t, "seen by the owner", len(relay.Owner.Query(ofKind(kind.Message, kind.OpenDM, kind.ChannelInfo, kind.ChannelMembers, kind.System))), 0)
	const fixed = "false invalid: a DM's members and settings cannot be changed"
	play(t,
		step{cy, event.ExtendDM(dm.Channel, cy.PubKey), "false forbidden: not a member of this DM"},
		step{ana, event.AddMember(dm.Channel, event.Member{PubKey: cy.PubKey}), fixed},
		step{ana, event.ChannelEdit{Private: new(false)}.Event(dm.Channel), fixed},
		step{ana, event.Leave(dm.Channel), fixed},
		step{ana, event.OpenDM(ana.PubKey), "false invalid: a DM has 2 to 9 participants"},
	)
	wider := openDM(t, ana, event.ExtendDM(dm.Channel, cy.PubKey))
	cy.Say(wider.Channel, "three of us")
	equal(t, "seen by the third", texts(cy.Query(chat())), "three of us")
}

// Rule: protocol.md, Direct messages (41012, 30622).
func TestHiddenDMComesBackWithAMessage(t *testing.T) {
	relay := relaytest.Start(t)
	ana, ben := relay.Join("ana"), relay.Join("ben")
	dm := openDM(t, ana, event.OpenDM(ben.PubKey)).Channel
	hidden := func() []event.ChannelID {
		return event.ReadHiddenDMs(ana.Query(event.Filter{Kinds: []kind.Kind{kind.HiddenDMs}, People: []event.PubKey{ana.PubKey}})[0])
	}
	for _, show := range []func(){func() { ben.Say(dm, "hello?") }, func() { ana.Publish(event.OpenDM(ben.PubKey)) }} {
		equal(t, "OK", try(t, ana, event.HideDM(dm)), "true {}")
		equal(t, "hidden", hidden(), []event.ChannelID{dm})
		show()
		equal(t, "shown", hidden(), nil)
	}
	equal(t, "what the other learns", len(ben.Query(ofKind(kind.HideDM))), 0)
}

// Rule: protocol.md, Direct messages (1059); NIP-17; NIP-59.
func TestGiftWrapsAreBackDatedAndOnlyForTheirRecipient(t *testing.T) {
	relay := relaytest.Start(t)
	ana, ben := relay.Join("ana"), relay.Join("ben")
	wrap := func(shift int64) *event.Event {
		return identity.Generate().Sign(dated(event.New(kind.GiftWrap, "sealed", event.Tag{"p", string(ben.PubKey)}), shift))
	}
	inbox := event.Filter{Kinds: []kind.Kind{kind.GiftWrap}, People: []event.PubKey{ben.PubKey}}
	w, e := dial(t, ben), wrap(-2*24*60*60)
	w.subscribe("s", inbox)
	const off = "false invalid: event timestamp too far from server time"
	play(t, step{ana, e, ok}, step{ana, wrap(-3 * 24 * 60 * 60), off}, step{ana, wrap(1000), off})
	equal(t, "live", ids(eventsOf(w.sync())...), ids(e))
	equal(t, "stored", ids(ben.Query(inbox)...), ids(e))
	equal(t, "by id, for another", len(ana.Query(event.Filter{IDs: ids(e)})), 0)
	equal(t, "searched", len(ben.Query(searching("sealed", inbox))), 0)
	contains(t, "over HTTP", post(t, ana, "/events", asJSON(t, wrap(0))), "only accepted via WebSocket")
}
