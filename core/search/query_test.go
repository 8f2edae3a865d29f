package search

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestParse(t *testing.T) {
	now := time.Date(2026, 6, 12, 15, 0, 0, 0, time.UTC)
	day := func(d int) time.Time { return time.Date(2026, 6, d, 0, 0, 0, 0, time.UTC) }
	for typed, want := range map[string]Query{
		`pool exhausted`:                   {Text: "pool exhausted"},
		`From:@ana pool in:#ops`:           {Text: "pool", From: []string{"ana"}, In: []string{"ops"}, Filters: []string{"From:@ana", "in:#ops"}},
		`from:“Ana López” has:File`:        {From: []string{"Ana López"}, Has: []Trait{File}, Filters: []string{"from:“Ana López”", "has:File"}},
		`after:2026-6-1 before:yesterday`:  {Since: day(2), Until: day(11), Filters: []string{"after:2026-6-1", "before:yesterday"}},
		`"failed in:prod" main:112 from: `: {Text: `"failed in:prod" main:112 from:`},
	} {
		got, err := Parse(typed, now)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("Parse(%q): %v\n%s", typed, err, diff)
		}
	}
	for typed, cause := range map[string]string{"before:soon": "“soon” is not a day", "has:wings": "“wings”", strings.Repeat("a ", maxQuery): "too long"} {
		if _, err := Parse(typed, now); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("Parse(%.20q) gave %v, want %s", typed, err, cause)
		}
	}
}

func TestNamedPrefersTheWholeName(t *testing.T) {
	all := []string{"Ana", "Anabel", "José Ana", "Diana"}
	for typed, want := range map[string]string{"ana": "Ana", "an": "Ana,Anabel,José Ana", "jose": "José Ana", "?": ""} {
		if got := strings.Join(Named(all, func(s string) string { return s }, typed), ","); got != want {
			t.Errorf("%q means %q, want %q", typed, got, want)
		}
	}
}
