package merge

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func both(ours, theirs string) string { return "<\n" + ours + "|\n" + theirs + ">\n" }

func lines(words string) string { return strings.Join(append(strings.Fields(words), ""), "\n") }

func TestLines(t *testing.T) {
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"far apart", "a b c d", "A b c d", "a b c D", "A b c D"},
		{"side by side", "a b", "A b", "a B", "A B"},
		{"the same change", "a b", "a X", "a X", "a X"},
		{"both add at the end", "a", "a x", "a y", "a y x"},
		{"one adds before the other's change", "a b", "a x b", "a B", "a x B"},
		{"one line in two ways", "a b c", "a X c", "a Y c", "a < X | Y > c"},
		{"changed and deleted", "a b c", "a X c", "a c", "a < X | > c"},
		{"both begin it", "", "x", "y", "y x"},
	} {
		if got := Lines(lines(c.base), lines(c.ours), lines(c.theirs), both); got != lines(c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, lines(c.want))
		}
	}
}

func TestNothingThatEitherWroteIsLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var base []string
		for i := range rapid.IntRange(0, 8).Draw(t, "lines") {
			base = append(base, fmt.Sprint("base", i))
		}
		edit := func(who string) (text []string) {
			for i, line := range append(slices.Clone(base), "") {
				if rapid.IntRange(0, 3).Draw(t, "add") == 0 {
					text = append(text, fmt.Sprint(who, i))
				}
				if line != "" && rapid.IntRange(0, 3).Draw(t, "drop") != 0 {
					text = append(text, line)
				}
			}
			return text
		}
		ours, theirs := edit("ours"), edit("theirs")
		text := func(all []string) string { return lines(strings.Join(all, " ")) }
		merged := strings.Fields(Lines(text(base), text(ours), text(theirs), both))
		for _, line := range slices.Concat(ours, theirs) {
			if keep := !slices.Contains(base, line) || slices.Contains(ours, line) && slices.Contains(theirs, line); keep && !slices.Contains(merged, line) {
				t.Fatalf("%q is not in %q", line, merged)
			}
		}
		if got := Lines(text(base), text(ours), text(base), both); got != text(ours) {
			t.Fatalf("with no other edit: %q, want %q", got, text(ours))
		}
	})
}
