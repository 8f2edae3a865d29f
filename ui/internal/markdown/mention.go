package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Mention is someone whom a message notifies. Only they are drawn as pills,
// so a pill always means that the person was told.
type Mention struct {
	Name string
	Npub string // their key in the form "npub1…"
}

const keyScheme = "nostr:"

// mentionsIn writes s, with pills for "@Name" and "nostr:npub1…".
func (b *builder) mentionsIn(s string, f format) {
	pill := f
	pill.style |= mention
	done := 0
	for i := 0; i < len(s) && len(b.mentions) > 0; i++ {
		if s[i] != '@' && s[i] != keyScheme[0] {
			continue
		}
		if name, length := b.mentionAt(s, i); length > 0 {
			b.write(s[done:i], f)
			b.write("@"+name, pill)
			done = i + length
			i = done - 1
		}
	}
	b.write(s[done:], f)
}

// mentionAt returns the longest mention that starts at s[i], and its length there.
func (b *builder) mentionAt(s string, i int) (name string, length int) {
	if key, ok := strings.CutPrefix(s[i:], keyScheme); ok {
		for _, m := range b.mentions {
			if m.Npub != "" && strings.HasPrefix(key, m.Npub) {
				return m.Name, len(keyScheme) + len(m.Npub)
			}
		}
	}
	if before, _ := utf8.DecodeLastRuneInString(s[:i]); s[i] != '@' || inWord(before) {
		return "", 0
	}
	for _, m := range b.mentions {
		end := i + 1 + len(m.Name)
		if len(m.Name) <= len(name) || end > len(s) || !strings.EqualFold(s[i+1:end], m.Name) {
			continue
		}
		if after, _ := utf8.DecodeRuneInString(s[end:]); !inWord(after) {
			name, length = m.Name, end-i
		}
	}
	return name, length
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
