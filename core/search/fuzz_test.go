package search

import (
	"strings"
	"testing"
)

// Whatever is typed, its phrases hold nothing that the index would take for syntax.
func FuzzPhrases(f *testing.F) {
	f.Add(`"connection reset" orders/store.go:112 NOT* (café) 日本語 “x` + "\x00")
	f.Fuzz(func(t *testing.T, query string) {
		for _, phrase := range Phrases(query) {
			if phrase == "" || strings.ContainsAny(phrase, "\"*\x00") || strings.Contains(phrase, "  ") {
				t.Errorf("%q gave the phrase %q", query, phrase)
			}
		}
	})
}
