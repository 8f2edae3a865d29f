package composer

import (
	"strings"
	"unicode"

	"buzz/ui/internal/typeset"
)

// maxUndo is how many steps back the buffer remembers.
const maxUndo = 100

// A buffer is the text being written, with its selection and history.
type buffer struct {
	state
	undos, redos []state
	typing       bool // the last change was a typed letter, which the next joins in one step
}

// A state is a text and a selection, which runs from anchor to caret. Both are
// byte offsets between user-perceived characters.
type state struct {
	text          string
	anchor, caret int
}

func (s state) selection() (start, end int) { return min(s.anchor, s.caret), max(s.anchor, s.caret) }

func (s state) selected() string {
	start, end := s.selection()
	return s.text[start:end]
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x00", "")

// insert replaces the selection with s, as one step of the history.
func (b *buffer) insert(s string) {
	b.typing = false
	start, end := b.selection()
	b.replace(start, end, newlines.Replace(strings.ToValidUTF8(s, "\ufffd")))
}

func (b *buffer) typeRune(r rune) {
	start, end := b.selection()
	b.replace(start, end, string(r))
	b.typing = !unicode.IsSpace(r)
}

// erase removes the selection or, without one, everything from the caret to offset.
func (b *buffer) erase(offset int) {
	start, end := b.selection()
	if start == end {
		start, end = min(b.caret, offset), max(b.caret, offset)
	}
	b.typing = false
	b.replace(start, end, "")
}

func (b *buffer) replace(start, end int, s string) {
	if start == end && s == "" {
		return
	}
	if !b.typing {
		b.undos = append(b.undos[max(len(b.undos)-maxUndo+1, 0):], b.state)
	}
	b.redos = nil
	b.state = state{b.text[:start] + s + b.text[end:], start + len(s), start + len(s)}
}

// moveTo puts the caret at offset, and extends the selection or else drops it.
func (b *buffer) moveTo(offset int, extend bool) {
	b.caret, b.typing = offset, false
	if !extend {
		b.anchor = offset
	}
}

func (b *buffer) selectRange(start, end int) {
	b.anchor = start
	b.moveTo(end, true)
}

func (b *buffer) undo() { b.travel(&b.undos, &b.redos) }
func (b *buffer) redo() { b.travel(&b.redos, &b.undos) }

func (b *buffer) travel(from, to *[]state) {
	if last := len(*from) - 1; last >= 0 {
		*to = append(*to, b.state)
		b.state, *from, b.typing = (*from)[last], (*from)[:last], false
	}
}

// enclose puts Markdown marks around the selection, or takes them away if they are there.
func (b *buffer) enclose(before, after string) {
	start, end := b.selection()
	b.typing = false
	if strings.HasSuffix(b.text[:start], before) && strings.HasPrefix(b.text[end:], after) {
		inner := b.text[start:end]
		start -= len(before)
		b.replace(start, end+len(after), inner)
		b.selectRange(start, start+len(inner))
		return
	}
	// Markdown wants its marks hard against the words.
	inner := strings.TrimSpace(b.text[start:end])
	start += strings.Index(b.text[start:end], inner)
	b.replace(start, start+len(inner), before+inner+after)
	b.selectRange(start+len(before), start+len(before)+len(inner))
}

// paragraphStart returns the offset after the last newline before offset.
func (s state) paragraphStart(offset int) int {
	return strings.LastIndexByte(s.text[:offset], '\n') + 1
}

// before returns the start of the character before the caret.
func (s state) before() int {
	start := s.paragraphStart(max(s.caret-1, 0))
	last := 0
	for offset := range typeset.Clusters(s.text[start:s.caret]) {
		last = offset
	}
	return start + last
}

// after returns the end of the character after the caret.
func (s state) after() int {
	for _, cluster := range typeset.Clusters(s.text[s.caret:]) {
		return s.caret + len(cluster)
	}
	return s.caret
}

func (s state) wordBefore() int {
	start, _ := typeset.WordAt(s.text, len(strings.TrimRightFunc(s.text[:s.caret], unicode.IsSpace))-1)
	return start
}

func (s state) wordAfter() int {
	_, end := typeset.WordAt(s.text, len(s.text)-len(strings.TrimLeftFunc(s.text[s.caret:], unicode.IsSpace)))
	return end
}
