package relayd_test

import (
	"cmp"
	"slices"
	"testing"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/relaytest"
)

// Rule: protocol.md, Reading; NIP-01.
func TestEveryRouteAgreesWithFilterMatching(t *testing.T) {
	relay := relaytest.Start(t)
	ana, ben := relay.Join("ana"), relay.Join("ben")
	one, two := ana.CreateChannel("one"), ana.CreatePrivate("two", ben)
	root := ana.Say(one, "root", ben)
	all := []*event.Event{
		root, ben.Reply(root, "reply", ana), ben.Say(two, "aside", ben),
		ana.Publish(in(two, kind.ForumPost, "post", event.Tag{"t", "go"}, event.Tag{"E", "upper"})),
		ben.Publish(event.React(one, root.ID, "+")),
	}
	old := in(one, kind.Message, "old")
	old.CreatedAt -= 100
	all = append(all, ana.Publish(old))
	slices.SortFunc(all, func(a, b *event.Event) int {
		return cmp.Or(cmp.Compare(b.CreatedAt, a.CreatedAt), cmp.Compare(a.ID, b.ID))
	})

	w := dial(t, ben)
	for name, f := range map[string]event.Filter{
		"everything":       {},
		"no kinds":         {Kinds: []kind.Kind{}},
		"one kind":         {Kinds: []kind.Kind{kind.Reaction}},
		"ids":              {IDs: ids(root, old)},
		"no ids":           {IDs: []event.ID{}},
		"author":           {Authors: []event.PubKey{ben.PubKey}},
		"author, channel":  {Authors: []event.PubKey{ben.PubKey}, Channels: []event.ChannelID{two}},
		"channels":         {Channels: []event.ChannelID{one, two, one}},
		"no channels":      {Channels: []event.ChannelID{}},
		"thread":           {Events: ids(root)},
		"mentions":         {People: []event.PubKey{ben.PubKey}},
		"two tags":         {Events: ids(root), People: []event.PubKey{ana.PubKey, ben.PubKey}},
		"other tags":       {OtherTags: map[string][]string{"t": {"go", "rust"}, "E": {"upper"}}},
		"case of tag name": {OtherTags: map[string][]string{"T": {"go"}}},
		"since":            {Since: new(old.CreatedAt + 1)},
		"until":            {Until: new(old.CreatedAt)},
	} {
		if f.Kinds == nil {
			f.Kinds = []kind.Kind{kind.Message, kind.ForumPost, kind.Reaction}
		}
		want := slices.DeleteFunc(slices.Clone(all), func(e *event.Event) bool { return !f.Matches(e, e.Channel()) })
		equal(t, name+" on /query", ids(ben.Query(f)...), ids(want...))
		equal(t, name+" on REQ", ids(w.subscribe("s", f)...), ids(want...))
		equal(t, name+" twice over", ids(w.subscribe("s", f, f)...), ids(want...))
		equal(t, name+" resumed", texts(w.subscribe("s", after(0, f))), texts(want))
		n, err := ben.Client.Count(t.Context(), f, f)
		must(t, err)
		w.ask("COUNT", "n", f)
		equal(t, name+" counted", []int64{n, w.expect("COUNT").seq}, []int64{int64(len(want)), int64(len(want))})
	}
}

// Rule: protocol.md, Reading; NIP-01.
func TestCursorPagesThroughOneSecond(t *testing.T) {
	relay := relaytest.Start(t)
	general := relay.Owner.CreateChannel("general")
	w, events := dial(t, relay.Owner), messages(general, 25, 0)
	for _, e := range events {
		e.CreatedAt = events[0].CreatedAt
	}
	w.flood(events)
	for route, query := range map[string]func(...event.Filter) []*event.Event{
		"/query": relay.Owner.Query,
		"REQ":    func(f ...event.Filter) []*event.Event { return w.subscribe("s", f...) },
	} {
		var got []event.ID
		f := chat(general)
		f.Limit = new(10)
		for page := query(f); len(page) > 0; page = query(f) {
			equal(t, "page size", len(page), min(10, 25-len(got)))
			got = append(got, ids(page...)...)
			f.Until, f.BeforeID = &events[0].CreatedAt, got[len(got)-1]
		}
		equal(t, route, got, slices.Sorted(slices.Values(ids(events...))))
	}
}

// Rule: protocol.md, Reading; NIP-01.
func TestFiltersThatCouldMatchOthersNoticesAreGated(t *testing.T) {
	relay := relaytest.Start(t)
	ana, ben := relay.Join("ana"), relay.Join("ben")
	general := ana.CreateChannel("general")
	notice := ana.Query(notices(ana))[0]
	const gated = "restricted: p-gated events require #p matching your pubkey"

	w := dial(t, ben)
	for _, f := range []event.Filter{
		{}, ofKind(kind.Message, kind.GiftWrap), notices(ana), {People: []event.PubKey{ben.PubKey, ana.PubKey}},
		{IDs: ids(notice), Kinds: []kind.Kind{kind.AgentUsage}},
	} {
		equal(t, "CLOSED", w.refused(chat(), f), gated)
		_, err := ben.Client.Query(t.Context(), f)
		contains(t, "/query", err.Error(), gated)
	}
	equal(t, "another's notice by id", len(ben.Query(event.Filter{IDs: ids(notice)})), 0)
	equal(t, "own notice by id", len(ana.Query(event.Filter{IDs: ids(notice)})), 1)
	equal(t, "a channel without kinds", slices.Sorted(slices.Values(kindsOf(w.subscribe("s", event.Filter{Channels: []event.ChannelID{general}})))),
		[]kind.Kind{kind.CreateChannel, kind.ChannelInfo, kind.ChannelAdmins, kind.ChannelMembers, kind.System})
}

// Rule: protocol.md, Reading; NIP-01.
func TestBadFiltersAreClosedAsInvalid(t *testing.T) {
	relay := relaytest.Start(t)
	w := dial(t, relay.Owner)
	for name, filters := range map[string][]event.Filter{
		"none":                    {},
		"eleven":                  slices.Repeat([]event.Filter{chat()}, 11),
		"negative limit":          {{Limit: new(-1)}},
		"before_id without until": {{BeforeID: event.ID(relay.PubKey)}},
		"long tag name":           {{OtherTags: map[string][]string{"order": {"1"}}}},
		"search and plain":        {searching("x", chat()), chat()},
		"after_seq and search":    {after(0, searching("x", chat()))},
		"after_seq on one":        {chat(), after(0, chat())},
		"after_seq differing":     {after(1, chat()), after(0, chat())},
		"negative after_seq":      {after(-1, chat())},
	} {
		contains(t, name, w.refused(filters...), "invalid: ")
	}
	_, err := relay.Owner.Client.Query(t.Context(), after(0, chat()))
	contains(t, "after_seq on HTTP", err.Error(), "invalid: after_seq")
}

// Rule: protocol.md, Search; NIP-50.
func TestSearchFindsTextAsPeopleTypeIt(t *testing.T) {
	relay := relaytest.Start(t)
	ana := relay.Join("Ana Müller")
	general, other := ana.CreateChannel("general"), ana.CreateChannel("other")
	const (
		trace    = "read: ECONNRESET at orders/store.go:112"
		shuffled = "go to the store for 112 orders"
		french   = "Déjà vu au CAFÉ, Straße 🎉"
		chinese  = "数据库连接错误了"
		japanese = "サーバーがダウンしました"
		syntax   = `terms: NOT a* OR "b" NEAR(c)`
	)
	for _, text := range []string{trace, shuffled, french, chinese, japanese, syntax} {
		ana.Say(general, text)
	}
	ana.Say(other, "econnreset again")
	ana.Publish(in(general, kind.TurnStatus, "ECONNRESET"))

	f := event.Filter{Kinds: []kind.Kind{kind.Message, kind.TurnStatus}, Channels: []event.ChannelID{general}}
	for query, want := range map[string]string{
		"econnreset": trace, "orders/store.go:112": trace, " store.go\r\n": trace,
		"orders store": shuffled + "|" + trace, `"the store"`: shuffled, `“store the”`: "", `"store the`: shuffled,
		"deja cafe": french, "cafe\u0301 STRASSE": french, "🎉": french,
		"连接": chinese, "库": chinese, "接连": "", "ダウン": japanese, "ｻｰﾊﾞｰ": japanese, "タウン": "",
		"NOT": syntax, "a* OR": syntax, "NEAR(c": syntax, "terms:": syntax, "econn*": "", "cafe OR store": "",
		`"`: "", "*": "", "-": "", " ": "", "a\x00": syntax, string(general): "",
	} {
		equal(t, query, texts(ana.Query(searching(query, f))), want)
	}
	equal(t, "in every channel", len(ana.Query(searching("ECONNRESET", chat()))), 2)
	equal(t, "a profile", len(ana.Query(searching("muller", ofKind(kind.Profile)))), 1)
	n, err := ana.Client.Count(t.Context(), searching("store", f), searching("cafe", f))
	must(t, err)
	equal(t, "count", n, 3)
}

// Rule: protocol.md, Search; NIP-50.
func TestSearchIsRankedAndOneShot(t *testing.T) {
	relay := relaytest.Start(t)
	general := relay.Owner.CreateChannel("general")
	best := relay.Owner.Say(general, "deploy deploy")
	worst := relay.Owner.Say(general, "we might deploy it some time after lunch if all goes well")
	w := dial(t, relay.Owner)
	equal(t, "order", ids(w.subscribe("s", searching("deploy", chat(general)))...), ids(best, worst))
	relay.Owner.Say(general, "deploy now")
	equal(t, "live frames", len(w.sync()), 0)
}
