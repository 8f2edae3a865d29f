package typeset

import "github.com/rivo/uniseg"

// A Line is a range of text that fits on one line. It includes the space at
// which it was wrapped, but not a newline.
type Line struct {
	Start, End int
}

// Wrap breaks text into lines no wider than width: at newlines, where Unicode
// allows it, and anywhere in a word that is longer than a line. It asks
// advance for the width of each character once, in order. There is always at
// least one line.
func Wrap(text string, width float32, advance func(offset int, cluster string) float32) []Line {
	var (
		lines     []Line
		start     int     // of the line
		used      float32 // by the line
		word      int     // the last offset at which the line may break
		wordUsed  float32 // since word
		nextBreak int
		state     = -1
	)
	for offset, cluster := range Clusters(text) {
		for nextBreak < offset {
			var segment string
			segment, _, _, state = uniseg.FirstLineSegmentInString(text[nextBreak:], state)
			nextBreak += len(segment)
		}
		if nextBreak == offset {
			word, wordUsed = offset, 0
		}
		if cluster == "\n" {
			lines = append(lines, Line{start, offset})
			start, used = offset+1, 0
			continue
		}
		w := advance(offset, cluster)
		hangs := cluster == " " && used <= width
		for used+w > width && offset > start && !hangs {
			if word <= start {
				word, wordUsed = offset, 0
			}
			lines = append(lines, Line{start, word})
			start, used = word, wordUsed
		}
		used += w
		wordUsed += w
	}
	return append(lines, Line{start, len(text)})
}

// WordAt returns the range of the word, or of the gap between words, at offset.
func WordAt(text string, offset int) (start, end int) {
	for state := -1; end < len(text) && end <= offset; {
		var word string
		word, _, state = uniseg.FirstWordInString(text[end:], state)
		start, end = end, end+len(word)
	}
	return start, end
}
