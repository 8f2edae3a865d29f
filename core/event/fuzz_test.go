package event_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"buzz/core/event"
	"buzz/core/kind"
)

// A filter that was read says the same after it has been written and read again.
func FuzzFilter(f *testing.F) {
	f.Add(`{"kinds":[9],"#h":["a"],"#t":[],"#E":["x"],"until":5,"before_id":"b","top_level":true,"threadCursor":1}`)
	f.Fuzz(func(t *testing.T, text string) {
		var first, second event.Filter
		if json.Unmarshal([]byte(text), &first) != nil {
			return
		}
		written, err := json.Marshal(first)
		if err != nil || json.Unmarshal(written, &second) != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%s became %s, and then %+v (%v)", text, written, second, err)
		}
	})
}

// What a parser accepts, it reads alike from its own form.
func FuzzTypedText(f *testing.F) {
	address := event.Address{Kind: kind.Article, Author: "79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798", Identifier: "a:b"}
	for _, seed := range []string{
		address.String(), address.Naddr(), `["auth","a","kind=1&created_at<5","b"]`, "https://x/media/" + string(address.Author) + ".thumb.jpg",
		"buzz://message?channel=7e57ab1e-0000-4000-8000-000000000000&id=" + string(address.Author),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		settles(t, text, event.ParseAddress)
		settles(t, text, event.ParseLink)
		settles(t, text, event.ParseFileLink)
		if a, err := event.ParseAttestation(text); err == nil && a.Verify(address.Author) == nil {
			t.Errorf("%q passes for a signed attestation", text)
		}
	})
}

func settles[T interface {
	comparable
	String() string
}](t *testing.T, text string, parse func(string) (T, error)) {
	if first, err := parse(text); err == nil {
		if second, err := parse(first.String()); err != nil || first != second {
			t.Errorf("%q was read as %+v, and then as %+v (%v)", text, first, second, err)
		}
	}
}

// The readers that a relay trusts refuse what they do not understand, and never
// hand on a key or id that is malformed.
func FuzzTags(f *testing.F) {
	f.Add(`[["p","79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798","spam"],["-"],["expiration","5"],["imeta","url u","size 1"],["e"],[]]`, "{}")
	f.Fuzz(func(t *testing.T, tags, content string) {
		e := event.New(kind.Ban, content)
		if json.Unmarshal([]byte(tags), &e.Tags) != nil {
			return
		}
		report, badReport := event.ReadReport(e)
		restriction, badRestriction := event.ReadRestriction(e)
		retirement, badRetirement := event.ReadRetirement(e)
		grant, badGrant := event.ReadGrant(e)
		member, badMember := event.ReadMemberChange(e)
		removal, badRemoval := event.ReadRemoval(e)
		channel, badChannel := event.ReadCreateChannel(e)
		files, _ := e.Files()
		if badReport == nil && !report.Person.Valid() || badRestriction == nil && !restriction.Person.Valid() ||
			badRetirement == nil && !retirement.Subject.Valid() || badGrant == nil && !grant.Agent.Valid() ||
			badMember == nil && !member.PubKey.Valid() || badRemoval == nil && !removal.Target.Valid() ||
			badChannel == nil && !channel.ID.Valid() || len(files) > 0 && !files[0].Hash.Valid() {
			t.Errorf("a reader accepted %s", tags)
		}
	})
}
