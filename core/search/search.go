// Package search reads what is typed into a search box, and cuts text into the
// terms of the relay's and the cache's index. The database
// only ever sees these terms, so every database finds the same things, and
// nothing that a user types is query syntax.
//
// The terms are a stored format: changing them means rebuilding the index.
package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// unspaced holds the scripts in which spaces do not mark off words. Each of
// their characters is a term, and a word is found as a phrase.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// prolonged lengthens a kana, but belongs to no script.
const prolonged = 'ー'

// Terms returns the words, numbers and emoji of text, without case or accents,
// with one space between them.
func Terms(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	inWord := false
	for _, r := range fold(text) {
		alone := r >= utf8.RuneSelf && (r == prolonged || unicode.Is(unicode.So, r) || !unicode.IsPunct(r) && unicode.In(r, unspaced...))
		if !alone && !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) {
			inWord = false
			continue
		}
		if (alone || !inWord) && b.Len() > 0 {
			b.WriteByte(' ')
		}
		b.WriteRune(r)
		inWord = !alone
	}
	return b.String()
}

// strokes holds the Latin letters whose accent Unicode does not take apart.
var strokes = map[rune]rune{'ø': 'o', 'ł': 'l', 'đ': 'd', 'ħ': 'h', 'ı': 'i'}

// fold removes the differences that a person who searches does not mean. Marks
// that make another letter, as in Japanese or Hindi, stay.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r < utf8.RuneSelf:
			return r
		case 0x300 <= r && r <= 0x36f, r == '\u00ad', unicode.Is(unicode.Variation_Selector, r):
			return -1
		case strokes[r] != 0:
			return strokes[r]
		}
		return r
	}, cases.Fold().String(norm.NFKD.String(text))))
}

// Phrases returns what a text must hold to match query: every phrase, with its
// terms side by side. A phrase is what stands between spaces, such as
// orders/store.go:112, or between a pair of double quotes.
func Phrases(query string) []string {
	parts := strings.Split(strings.NewReplacer("“", `"`, "”", `"`).Replace(query), `"`)
	var phrases []string
	for i, part := range parts {
		typed := []string{part}
		if quoted := i%2 == 1 && i < len(parts)-1; !quoted {
			typed = strings.Fields(part)
		}
		for _, text := range typed {
			if terms := Terms(text); terms != "" {
				phrases = append(phrases, terms)
			}
		}
	}
	return phrases
}
