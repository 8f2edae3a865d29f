package typeset

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/bidi"

	"buzz/ui/internal/emoji"
)

// A Stretch is a range of a line that runs in one direction.
type Stretch struct {
	Start, End  int
	RightToLeft bool
}

// firstForeign is below every emoji and every letter that is written from right to left.
const firstForeign = 0x590

func classOf(r rune) bidi.Class {
	p, _ := bidi.LookupRune(r)
	return p.Class()
}

func isRightToLeft(r rune) bool {
	return r >= firstForeign && (classOf(r) == bidi.R || classOf(r) == bidi.AL)
}

// RightToLeft reports whether the first letter of text is written from right to left.
func RightToLeft(text string) bool {
	for _, r := range text {
		if isRightToLeft(r) || classOf(r) == bidi.L {
			return isRightToLeft(r)
		}
	}
	return false
}

// Stretches returns the parts of a line as they are seen, from the left. Fyne
// shapes each direction rightly, but sets the parts down as they are stored.
func Stretches(line string) []Stretch {
	whole := []Stretch{{End: len(line)}}
	if !strings.ContainsFunc(line, isRightToLeft) || !utf8.ValidString(line) {
		return whole
	}
	var p bidi.Paragraph
	_, _ = p.SetString(line) // it has no errors to give
	order, err := p.Order()
	if err != nil {
		return whole
	}
	all, end := make([]Stretch, order.NumRuns()), 0
	for i := range all {
		run := order.Run(i)
		all[i] = Stretch{end, end + len(run.String()), run.Direction() == bidi.RightToLeft}
		end = all[i].End
	}
	if end != len(line) { // it stops at a paragraph separator
		all = append(all, Stretch{Start: end, End: len(line)})
	}
	if RightToLeft(line) {
		slices.Reverse(all)
		return all
	}
	// A number within a right-to-left passage is part of it.
	within := func(s Stretch) bool {
		return s.RightToLeft || !strings.ContainsFunc(line[s.Start:s.End], unicode.IsLetter)
	}
	for from := 0; from < len(all); from++ {
		if all[from].RightToLeft {
			to := from + 1
			for to < len(all) && within(all[to]) && (to+1 < len(all) || strings.ContainsFunc(line[all[to].Start:], unicode.IsDigit) || all[to].RightToLeft) {
				to++
			}
			slices.Reverse(all[from:to])
			from = to - 1
		}
	}
	return all
}

// A piece is as much of a line as Fyne can be trusted to draw at once, or one emoji.
type piece struct {
	Stretch
	picture bool
}

// isPlain reports whether s is certainly one piece.
func isPlain(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= firstForeign })
}

// pieces returns those of a line, from the left.
func pieces(line string) (all []piece) {
	for _, s := range Stretches(line) {
		from, joins := len(all), false
		for offset, cluster := range Clusters(line[s.Start:s.End]) {
			first, _ := utf8.DecodeRuneInString(cluster)
			p := piece{Stretch{s.Start + offset, s.Start + offset + len(cluster), s.RightToLeft}, emoji.Is(cluster)}
			// Signs between right-to-left words may come from another font, and so be set down wrongly.
			joinable := !p.picture && (!s.RightToLeft || isRightToLeft(first))
			if joins && joinable {
				all[len(all)-1].End = p.End
			} else {
				all = append(all, p)
			}
			joins = joinable
		}
		if s.RightToLeft {
			slices.Reverse(all[from:])
		}
	}
	return all
}

// text returns p as Fyne must be given it.
func (p piece) text(line string) string {
	s := line[p.Start:p.End]
	if p.RightToLeft && utf8.RuneCountInString(s) == 1 {
		return bidi.ReverseString(s) // which turns a bracket round
	}
	return s
}
