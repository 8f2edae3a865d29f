package typeset

import (
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2/test"
)

func TestWrap(t *testing.T) {
	const family = "👨‍👩‍👧‍👦"
	for text, want := range map[string][]string{
		"":                        {""},
		"one two three":           {"one ", "two ", "three"},
		"hello world":             {"hello ", "world"},
		"a\n\nb\n":                {"a", "", "b", ""},
		"a abcdefghijkl":          {"a ", "abcde", "fghij", "kl"},
		"今日は晴れ。明日は雨":              {"今日は晴", "れ。明日は", "雨"},
		"a            b":          {"a     ", "      ", " b"},
		strings.Repeat(family, 6): {strings.Repeat(family, 5), family},
	} {
		var got []string
		for _, line := range Wrap(text, 5, func(int, string) float32 { return 1 }) {
			got = append(got, text[line.Start:line.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("Wrap(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAPileOfMarksIsCutUp(t *testing.T) {
	pile := "a" + strings.Repeat("\u0301", 1000)
	var joined strings.Builder
	for _, cluster := range Clusters(pile) {
		if len(cluster) > maxCluster+3 {
			t.Fatalf("got a cluster of %d bytes", len(cluster))
		}
		joined.WriteString(cluster)
	}
	if joined.String() != pile {
		t.Error("the clusters do not add up to the text")
	}
}

func TestOffsetAtFindsTheNearestBoundary(t *testing.T) {
	test.NewTempApp(t)
	font, text := Font{Size: 14}, "ne\u0301e"
	for x, want := range map[float32]int{-5: 0, 1: 0, font.Width("n") + 1: 1, font.Width("ne") - 1: 4, 500: 5} {
		if got := font.OffsetAt(text, x); got != want {
			t.Errorf("OffsetAt(%v) = %d, want %d", x, got, want)
		}
	}
}

func TestStretchesAreInTheOrderSeen(t *testing.T) {
	for line, want := range map[string][]string{
		"plain":           {"plain"},
		"say שלום now":    {"say ", "שלום", " now"},
		"אחת Ben שתיים":   {" שתיים", "Ben", "אחת "},
		"in אחת 12 שתיים": {"in ", " שתיים", "12", "אחת "},
	} {
		var got []string
		for _, s := range Stretches(line) {
			got = append(got, line[s.Start:s.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q is seen as %q, want %q", line, got, want)
		}
	}
}
