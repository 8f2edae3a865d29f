package provider

import (
	"strings"
	"unicode"
)

const thinkOpen, thinkClose = "<think>", "</think>"

// output sorts a model's stream into thinking and reply text. Many local
// models write their thinking into the text, between think tags that the
// stream may split anywhere.
type output struct {
	emit  func(Delta)
	alive func() // to call on each event from the server

	said     strings.Builder
	held     string // what may be the start of a tag
	thinking bool   // inside think tags
	code     bool   // inside Markdown code, where a tag is only text
}

// think takes thinking that the API marks as such.
func (o *output) think(text string) {
	if text != "" {
		o.emit(Delta{Text: text, Thinking: true})
	}
}

// write takes the next piece of the model's text.
func (o *output) write(text string) {
	text, o.held = o.held+text, ""
	for {
		tag := thinkOpen
		if o.thinking {
			tag = thinkClose
		}
		before, after, found := strings.Cut(text, tag)
		if !found {
			cut := len(text)
			if i := strings.LastIndexByte(text, '<'); i >= 0 && strings.HasPrefix(tag, text[i:]) {
				cut = i
			}
			o.pass(text[:cut])
			o.held = text[cut:]
			return
		}
		o.pass(before)
		if o.code {
			o.pass(tag)
		} else {
			o.thinking = !o.thinking
		}
		text = after
	}
}

// flush releases held text at the end of the stream.
func (o *output) flush() { o.pass(o.held) }

func (o *output) pass(text string) {
	if o.thinking {
		o.think(text)
		return
	}
	if o.said.Len() == 0 {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if text == "" {
		return
	}
	if strings.Count(text, "`")%2 == 1 {
		o.code = !o.code
	}
	o.said.WriteString(text)
	o.emit(Delta{Text: text})
}
