package runtime

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestCutMiddleKeepsBothEndsWithinTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := "start" + rapid.StringN(0, 600, -1).Draw(t, "text") + strings.Repeat("é", rapid.IntRange(0, 300).Draw(t, "n")) + "end"
		limit := rapid.IntRange(minResultBytes, 600).Draw(t, "limit")
		got := cutMiddle(text, limit)
		if len(got) > limit || !utf8.ValidString(got) || !strings.HasPrefix(got, "start") || !strings.HasSuffix(got, "end") {
			t.Fatalf("cut to %d bytes: %q", len(got), got)
		}
		if len(text) <= limit && got != text {
			t.Fatalf("text within the limit became %q", got)
		}
	})
}
