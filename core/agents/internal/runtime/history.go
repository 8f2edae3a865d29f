package runtime

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"buzz/core/agents/internal/provider"
)

const (
	// minResultBytes is the least that a tool result is ever cut to.
	minResultBytes = 256

	noReply = "[This turn ended without a reply.]"
)

// history is what the model is shown of a session. It forgets by whole turns,
// so a tool call is never parted from its result.
type history struct {
	past    [][]provider.Message
	current []provider.Message
}

// begin returns a history with a new turn. Changing it leaves h as it was.
func (h history) begin(prompt string) history {
	return history{past: slices.Clip(h.past), current: []provider.Message{{Role: provider.User, Text: prompt}}}
}

// finish closes the current turn. It always ends with the model's message,
// because some models insist that the roles alternate.
func (h history) finish() history {
	if h.current[len(h.current)-1].Role != provider.Assistant {
		h.add(provider.Message{Role: provider.Assistant, Text: noReply})
	}
	return history{past: append(h.past, h.current)}
}

// add appends m to the current turn, unless it is empty: providers reject that.
func (h *history) add(m provider.Message) {
	if m.Text != "" || len(m.Calls) > 0 || len(m.Results) > 0 {
		h.current = append(h.current, m)
	}
}

func (h history) usedTools() bool {
	return slices.ContainsFunc(h.current, func(m provider.Message) bool { return len(m.Results) > 0 })
}

func (h history) messages() []provider.Message {
	return append(slices.Concat(h.past...), h.current...)
}

// fit drops the oldest turns until the history is within limit bytes or only
// the current turn is left.
func (h *history) fit(limit int) {
	room := limit - size(h.current)
	for i, turn := range slices.Backward(h.past) {
		if room -= size(turn); room < 0 {
			h.past = h.past[i+1:]
			return
		}
	}
}

// shrink makes room after the model found the history too long. It drops the
// older half of the past or, with none left, halves the current turn's tool
// results. It reports whether there was anything to give up.
func (h *history) shrink() bool {
	if len(h.past) > 0 {
		h.past = h.past[(len(h.past)+1)/2:]
		return true
	}
	shrunk := false
	for _, m := range h.current {
		for i, r := range m.Results {
			if half := len(r.Text) / 2; half >= minResultBytes {
				m.Results[i].Text = cutMiddle(r.Text, half)
				shrunk = true
			}
		}
	}
	return shrunk
}

func size(turn []provider.Message) int {
	n := 0
	for _, m := range turn {
		n += m.Size()
	}
	return n
}

// cutMiddle shortens text to at most limit bytes, which must be at least
// minResultBytes. It keeps both ends and says that it did.
func cutMiddle(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	note := fmt.Sprintf("\n[... the middle of %d bytes is left out ...]\n", len(text))
	head := (limit - len(note)) / 2
	tail := len(text) - head
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return text[:head] + note + text[tail:]
}
