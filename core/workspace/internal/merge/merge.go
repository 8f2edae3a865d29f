// Package merge brings together two edits of one text, line by line.
package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A change replaces some lines of the base, on one side.
type change struct {
	udiff.Edit
	ours bool
}

// Lines returns base with the changes of both ours and theirs. Where they
// changed the same lines in different ways, clash is given both versions and
// returns what stands there. The three texts should end in a newline.
func Lines(base, ours, theirs string, clash func(ours, theirs string) string) string {
	changes := append(changesOf(base, theirs, false), changesOf(base, ours, true)...)
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	var merged strings.Builder
	done := 0
	for len(changes) > 0 {
		start, end, n := changes[0].Start, changes[0].End, 1
		for ; n < len(changes) && (changes[n].Start < end || changes[n].End == start); n++ {
			end = max(end, changes[n].End)
		}
		before := base[start:end]
		mine, other := apply(base, start, end, changes[:n], true), apply(base, start, end, changes[:n], false)
		merged.WriteString(base[done:start])
		switch {
		case mine == other, other == before:
			merged.WriteString(mine)
		case mine == before:
			merged.WriteString(other)
		case before == "": // both only added lines
			merged.WriteString(other + mine)
		default:
			merged.WriteString(clash(mine, other))
		}
		done, changes = end, changes[n:]
	}
	return merged.String() + base[done:]
}

// changesOf returns one change for each run of lines that differs.
func changesOf(base, text string, ours bool) (changes []change) {
	for _, e := range udiff.Lines(base, text) {
		if last := len(changes) - 1; last >= 0 && changes[last].End == e.Start {
			changes[last].End, changes[last].New = e.End, changes[last].New+e.New
		} else {
			changes = append(changes, change{e, ours})
		}
	}
	return changes
}

// apply returns a range of base as one side has it.
func apply(base string, start, end int, changes []change, ours bool) string {
	var b strings.Builder
	for _, c := range changes {
		if c.ours == ours {
			b.WriteString(base[start:c.Start] + c.New)
			start = c.End
		}
	}
	return b.String() + base[start:end]
}
