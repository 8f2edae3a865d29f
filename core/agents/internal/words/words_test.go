package words

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestSplitLosesNothing(t *testing.T) {
	piece := rapid.SampledFrom([]string{"word", " ", "\n", "\n\n", "日本語", "🐝", "\n```go\n", "\n```\n"})
	bare := strings.NewReplacer(fence, "", "\n", "")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 0, 200).Draw(t, "pieces"), "")
		limit := rapid.IntRange(40, 200).Draw(t, "limit")
		parts := Split(text, limit)
		for _, part := range parts {
			if len(part) > limit || !utf8.ValidString(part) {
				t.Fatalf("part %q is too long or is cut inside a character", part)
			}
		}
		if got, want := bare.Replace(strings.Join(parts, "")), bare.Replace(text); got != want {
			t.Fatalf("the parts say %q, want %q", got, want)
		}
	})
}

func TestSplitKeepsCodeAsCode(t *testing.T) {
	parts := Split("```go\n"+strings.Repeat("x := 1\n", 6)+"```", 40)
	want := []string{"```go\nx := 1\nx := 1\nx := 1\nx := 1\n```", "```\nx := 1\nx := 1\n```"}
	if strings.Join(parts, "|") != strings.Join(want, "|") {
		t.Errorf("got %q, want %q", parts, want)
	}
}

func TestWording(t *testing.T) {
	what, next := SplitAdvice("The key was refused. It may be old. Paste a new one.")
	for got, want := range map[string]string{
		Line(" a\n\tb\x1b ", 10):   "a b",
		Line("日本語", 7):             "日本…",
		Cut("日本語", 7):              "日本\n[3 more bytes are not shown]",
		Duration(2 * time.Hour):    "2 hours",
		Duration(time.Minute):      "1 minute",
		Duration(90 * time.Second): "90 seconds",
		what:                       "The key was refused. It may be old.",
		next:                       "Paste a new one.",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
