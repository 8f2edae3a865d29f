package event

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Name is what a member is called.
type Name struct {
	PubKey PubKey
	Name   string
}

// Mentions are the members that a text names.
type Mentions struct {
	Linked    []PubKey // written as nostr:npub1…
	Named     []PubKey // written as @Name, which only one member has
	Ambiguous []string // names that several members have
	Unknown   []string // names that no member has
}

// Keys returns the distinct keys of m, linked ones first.
func (m Mentions) Keys() []PubKey {
	keys := slices.Clone(m.Linked)
	for _, p := range m.Named {
		keys = appendOnce(keys, p)
	}
	return keys
}

var (
	npubPattern = regexp.MustCompile(`nostr:npub1[02-9ac-hj-np-z]{58}`)
	wordPattern = regexp.MustCompile(`^[A-Za-z0-9._-]*[A-Za-z0-9_]`)
)

// FindMentions finds the mentions in Markdown text, outside code. An @ counts
// at the start or after white space, and takes the longest name that follows,
// in any case. Each list stops one past MaxMentions.
func FindMentions(text string, members []Name) Mentions {
	var m Mentions
	text = withoutCode(text)
	for _, link := range npubPattern.FindAllString(text, -1) {
		if p, err := ParsePubKey(link); err == nil {
			m.Linked = appendCapped(m.Linked, p)
		}
	}
	previous := ' '
	for i, r := range text {
		if r == '@' && unicode.IsSpace(previous) {
			m.resolve(text[i+1:], members)
		}
		previous = r
	}
	return m
}

// resolve records the mention at the start of rest.
func (m *Mentions) resolve(rest string, members []Name) {
	var longest []PubKey
	length := 1
	for _, member := range members {
		n := len(member.Name)
		if n < length || n > len(rest) || !strings.EqualFold(rest[:n], member.Name) || !endsName(rest[n:]) {
			continue
		}
		if n > length {
			length, longest = n, nil
		}
		longest = appendOnce(longest, member.PubKey)
	}
	switch word := wordPattern.FindString(rest); {
	case len(longest) == 1:
		m.Named = appendCapped(m.Named, longest[0])
	case len(longest) > 1:
		m.Ambiguous = appendCapped(m.Ambiguous, rest[:length])
	case word != "":
		m.Unknown = appendCapped(m.Unknown, word)
	}
}

func endsName(rest string) bool {
	r, _ := utf8.DecodeRuneInString(rest)
	return rest == "" || unicode.IsSpace(r) || strings.ContainsRune(",;.!?:)]}，。！？：、", r)
}

// withoutCode replaces each code span and fenced block with a placeholder.
// Both run from some backticks to the next run of as many.
func withoutCode(text string) string {
	var out strings.Builder
	for {
		start := strings.IndexByte(text, '`')
		if start < 0 {
			return out.String() + text
		}
		out.WriteString(text[:start] + "\uFFFC")
		body := strings.TrimLeft(text[start:], "`")
		fence := text[start : len(text)-len(body)]
		_, after, closed := strings.Cut(body, fence)
		switch {
		case closed:
			text = after
		case len(fence) >= 3: // an open fence runs to the end
			return out.String()
		default:
			text = body
		}
	}
}

func appendOnce[T comparable](list []T, v T) []T {
	if slices.Contains(list, v) {
		return list
	}
	return append(list, v)
}

func appendCapped[T comparable](list []T, v T) []T {
	if len(list) > MaxMentions {
		return list
	}
	return appendOnce(list, v)
}
