package event_test

import (
	"reflect"
	"testing"

	"buzz/core/event"
)

func TestFindMentions(t *testing.T) {
	members := []event.Name{{PubKey: "ana", Name: "Ana"}, {PubKey: "anamaria", Name: "Ana María"}, {PubKey: "ben1", Name: "Ben"}, {PubKey: "ben2", Name: "ben"}}
	named := func(keys ...event.PubKey) event.Mentions { return event.Mentions{Named: keys} }
	for text, want := range map[string]event.Mentions{
		"@ana, look":                     named("ana"),
		"ask @ANA MARÍA or\n@Ana? @Ana":  named("anamaria", "ana"),
		"@Ana。":                          named("ana"),
		"mail@Ana `@Ana` ```\n@Ana\n```": {},
		"```\n@Ana":                      {},
		"a ` and @Ana":                   named("ana"),
		"@Anastasia.":                    {Unknown: []string{"Anastasia"}},
		"@Ben":                           {Ambiguous: []string{"Ben"}},
		"nostr:npub10xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqpkge6d": {Linked: []event.PubKey{vector.Owner}},
	} {
		if got := event.FindMentions(text, members); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}
