// Package words shapes the text that agents show to people.
package words

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Line returns text as one line of at most about limit bytes.
func Line(text string, limit int) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if len(text) <= limit {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Cut returns the first limit bytes of text, and says how much is left out.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	kept := text[:runeStart(text, limit)]
	return fmt.Sprintf("%s\n[%d more bytes are not shown]", kept, len(text)-len(kept))
}

// Count returns n with its noun, as in "1 message" and "2 messages".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Duration returns d in the largest unit that divides it.
func Duration(d time.Duration) string {
	switch {
	case d%time.Hour == 0:
		return Count(int(d/time.Hour), "hour")
	case d%time.Minute == 0:
		return Count(int(d/time.Minute), "minute")
	}
	return Count(int((d+time.Second-1)/time.Second), "second")
}

// SplitAdvice parts a message into what happened and its last sentence, which
// says what to do.
func SplitAdvice(message string) (what, next string) {
	i := strings.LastIndex(message, ". ")
	if i < 0 {
		return message, "Try again."
	}
	return message[:i+1], message[i+2:]
}

const fence = "```"

// Split cuts Markdown into parts of at most limit bytes: between paragraphs
// where it can, else between lines, words or characters. A code block that is
// cut is closed, and opened again in the next part.
func Split(text string, limit int) []string {
	var parts []string
	reopen := ""
	for len(reopen)+len(text) > limit {
		room := limit - len(reopen) - len("\n"+fence)
		end := runeStart(text, room)
		for _, gap := range []string{"\n\n", "\n", " "} {
			if i := strings.LastIndex(text[:room], gap); i > room/2 {
				end = i + len(gap)
				break
			}
		}
		part := reopen + text[:end]
		if text, reopen = text[end:], ""; insideFence(part) {
			part, reopen = strings.TrimSuffix(part, "\n")+"\n"+fence, fence+"\n"
		}
		parts = append(parts, part)
	}
	return append(parts, reopen+text)
}

func insideFence(text string) (inside bool) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimLeft(line, " "), fence) {
			inside = !inside
		}
	}
	return inside
}

// runeStart returns the last character boundary at or before i.
func runeStart(text string, i int) int {
	for back := 1; back < utf8.UTFMax && i > 0 && !utf8.RuneStart(text[i]); back++ {
		i--
	}
	return i
}
