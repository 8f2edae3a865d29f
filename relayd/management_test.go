package relayd_test

import (
	"slices"
	"testing"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/relaytest"
)

func systems(t *testing.T, events []*event.Event) (all []event.System) {
	t.Helper()
	for _, e := range slices.SortedFunc(slices.Values(events), event.Compare) {
		if e.Kind == kind.System {
			s, err := event.ReadSystem(e)
			must(t, err)
			all = append(all, s)
		}
	}
	return all
}

// happened returns the types of the system messages that m can see in a channel.
func happened(t *testing.T, m *relaytest.Member, c event.ChannelID) (types []event.SystemType) {
	t.Helper()
	for _, s := range systems(t, m.Query(event.Filter{Kinds: []kind.Kind{kind.System}, Channels: []event.ChannelID{c}})) {
		types = append(types, s.Type)
	}
	return types
}

func infoOf(m *relaytest.Member, c event.ChannelID) event.Channel {
	for _, e := range m.Query(listOf(kind.ChannelInfo, c)) {
		return event.ReadChannelInfo(e)
	}
	return event.Channel{}
}

// Rule: protocol.md, Channels (9002, 40099); NIP-29.
func TestRolesDecideWhoEditsAChannel(t *testing.T) {
	relay := relaytest.Start(t)
	ana, ben, cy := relay.Join("ana"), relay.Join("ben"), relay.Join("cy")
	c := ana.CreateChannel("general", ben)
	play(t,
		step{ben, event.ChannelEdit{Topic: new("Spring")}.Event(c), ok},
		step{cy, event.ChannelEdit{Purpose: new("Mine")}.Event(c), "false invalid: only members may change a channel's topic or purpose"},
		step{ben, event.ChannelEdit{Name: new("mine")}.Event(c), "false invalid: only owners/admins may change a channel's name, about, visibility, archived or ttl"},
		step{ana, event.ChannelEdit{Name: new(" #All "), About: new("Us")}.Event(c), ok},
		step{ana, event.ChannelEdit{Name: new("#")}.Event(c), "false invalid: channel name must have 1 to 255 characters"},
		step{ana, event.ChannelEdit{AutoJoin: new(true)}.Event(c), "false invalid: only the community's owner and admins may change auto_join"},
		step{relay.Owner, event.ChannelEdit{AutoJoin: new(true)}.Event(c), ok},
		step{cy, event.AddMember(c, as(relay.Owner, "guest")), "false invalid: only owners/admins may decide who writes in an open channel"},
		step{ana, event.ChannelEdit{ReadOnly: new(true)}.Event(c), ok},
		step{ben, event.AddMember(c, as(cy, "member")), "false invalid: only owners/admins may decide who writes in an open channel"},
		step{cy, in(c, kind.Message, "hello"), "false restricted: guests can only read"},
		step{ben, event.DropChannel(c), "false invalid: only an owner may delete a channel"},
		step{ben, event.Leave(c), ok},
	)
	dee := relay.Join("dee")
	relay.Restart()
	equal(t, "the channel", infoOf(cy, c), event.Channel{ID: c, Name: "All", About: "Us", Type: event.Stream, Topic: "Spring", ReadOnly: true, AutoJoin: true})
	equal(t, "a newcomer", roles(cy.Query(listOf(kind.ChannelMembers, c)))[dee.PubKey], event.RoleGuest)
	equal(t, "its story", happened(t, cy, c), []event.SystemType{"channel_created", "member_joined", "topic_changed", "member_left", "member_joined"})

	scouts := ben.NewAgent("scout").CreatePrivate("scouts")
	play(t, step{ben, event.ChannelEdit{Name: new("by its owner")}.Event(scouts), ok}, step{ben, event.DropChannel(scouts), ok})
}

// Rule: protocol.md, Channels (9007, 9000, 10100).
func TestAddPolicyBindsWhoeverAdds(t *testing.T) {
	relay := relaytest.Start(t)
	ana, ben := relay.Join("ana"), relay.Join("ben")
	c, scout := ben.CreateChannel("general"), ana.NewAgent("scout")
	add := event.AddMember(c, event.Member{PubKey: scout.PubKey})
	create := event.Channel{ID: event.NewChannelID(), Name: "with first members"}.Create()
	create.Tags = append(create.Tags, event.Tag{"p", string(scout.PubKey), "bot"})
	const ownerOnly = "false invalid: policy:owner_only - only its owner may add this agent"
	play(t,
		step{scout, event.AddByOwner.Event(nil), ok},
		step{ben, new(*add), ownerOnly},
		step{ben, new(*create), ownerOnly},
		step{ana, add, ok},
		step{ana, create, ok},
		step{ben, event.AddByNobody.Event(nil), ok},
		step{ana, event.AddMember(create.Channel(), event.Member{PubKey: ben.PubKey}), "false invalid: policy:nobody - this key has turned off being added to channels"},
		step{ben, event.Join(create.Channel()), ok},
	)
	equal(t, "members", roles(ana.Query(listOf(kind.ChannelMembers, create.Channel()))),
		map[event.PubKey]event.Role{ana.PubKey: "owner", scout.PubKey: "bot", ben.PubKey: "member"})
}

// Rule: protocol.md, Channels (archived).
func TestArchivingEndsSubscriptionsAndWritesButNotReading(t *testing.T) {
	relay := relaytest.Start(t)
	ana, ben := relay.Join("ana"), relay.Join("ben")
	c := ana.CreateChannel("old", ben)
	said, w := ana.Say(c, "kept"), dial(t, ben)
	w.subscribe("s", chat(c))
	w.subscribe("notices", notices(ben))
	ana.Publish(event.ChannelEdit{Archived: new(true)}.Event(c))
	equal(t, "the subscription", w.expect("CLOSED").text, "restricted: channel access revoked")
	for _, e := range []*event.Event{in(c, kind.Message, "x"), event.React("", said.ID, "x"), event.Join(c), event.ChannelEdit{Topic: new("x")}.Event(c)} {
		equal(t, "a write", w.publish(e), "false invalid: channel is archived")
	}
	equal(t, "history", texts(w.subscribe("s", chat(c))), "kept")
	ana.Publish(event.ChannelEdit{Archived: new(false)}.Event(c))
	equal(t, "told to come back", kindsOf(eventsOf(w.sync())), []kind.Kind{kind.AddedToChannel})
	ben.Say(c, "again")
}

// Rule: protocol.md, Channels (ttl).
func TestIdleChannelIsArchivedEvenAcrossARestart(t *testing.T) {
	t.Parallel()
	relay := relaytest.Start(t)
	ana := relay.Join("ana")
	idle, kept := event.Channel{ID: event.NewChannelID(), Name: "idle", TTL: 2}, event.Channel{ID: event.NewChannelID(), Name: "kept", TTL: 3600}
	created := ana.Publish(kept.Create())
	equal(t, "the deadline is announced", infoOf(ana, kept.ID).Deadline >= created.CreatedAt+3600, true)
	ana.Publish(idle.Create())
	relay.Restart()
	eventually(t, "the channel to be archived", func() bool { return infoOf(ana, idle.ID).Archived })
	equal(t, "its story", happened(t, ana, idle.ID), []event.SystemType{"channel_created", "channel_auto_archived"})
	equal(t, "the other", infoOf(ana, kept.ID).Archived, false)
}

// Rule: protocol.md, Channels (9008, visibility).
func TestClosedOrDeletedChannelIsTakenFromThoseWhoSawIt(t *testing.T) {
	relay := relaytest.Start(t)
	ana, ben := relay.Join("ana"), relay.Join("ben")
	c := ana.CreateChannel("plans")
	said := ana.Say(c, "secret")
	for _, e := range []*event.Event{event.ChannelEdit{Private: new(true)}.Event(c), event.DropChannel(c)} {
		w := dial(t, ben)
		w.subscribe("s", chat(c))
		w.subscribe("community", ofKind(kind.Deletion, kind.ChannelInfo))
		ana.Publish(e)
		frames := w.sync()
		equal(t, "the subscription", frames[0].text, "restricted: channel access revoked")
		equal(t, "the notice", each(eventsOf(frames), (*event.Event).Identifier), []string{string(c)})
		equal(t, "still seen", len(ben.Query(event.Filter{IDs: ids(said)}, listOf(kind.ChannelInfo, c))), 0)
		if e.Kind == kind.EditChannel {
			ana.Publish(event.ChannelEdit{Private: new(false)}.Event(c))
			equal(t, "announced again", len(eventsOf(w.sync())), 1)
		}
	}
	relay.Restart()
	equal(t, "its id again", try(t, ben, event.Channel{ID: c, Name: "mine now"}.Create()), "false duplicate: channel already exists")
	equal(t, "seen by its owner", len(ana.Query(chat())), 0)
}
