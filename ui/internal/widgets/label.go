package widgets

import (
	"math"
	"sort"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"
	"github.com/rivo/uniseg"

	"buzz/ui/internal/look"
	"buzz/ui/internal/typeset"
)

// A Style is how a Label draws its text.
type Style struct {
	Role  look.Role
	Size  float32
	Bold  bool
	Align fyne.TextAlign
}

// The usual styles.
var (
	Body    = Style{Role: look.Text, Size: look.SizeText}
	Strong  = Style{Role: look.Text, Size: look.SizeText, Bold: true}
	Muted   = Style{Role: look.Dim, Size: look.SizeText}
	Caption = Style{Role: look.Dim, Size: look.SizeSmall}
	Legend  = Style{Role: look.Text, Size: look.SizeSmall, Bold: true}
	Title   = Style{Role: look.Text, Size: look.SizeTitle, Bold: true}
	Heading = Style{Role: look.Text, Size: look.SizeHeading, Bold: true}
)

// In returns the style in another colour.
func (s Style) In(role look.Role) Style {
	s.Role = role
	return s
}

// Centered returns the style with its lines centred.
func (s Style) Centered() Style {
	s.Align = fyne.TextAlignCenter
	return s
}

func (s Style) width(text string) float32 {
	return float32(math.Ceil(float64(s.font().Width(text))))
}

func (s Style) font() typeset.Font {
	return typeset.Font{Size: s.Size, Style: fyne.TextStyle{Bold: s.Bold}}
}

// fitting returns the length of the longest start of text that fits in width
// with suffix after it. It cuts only between characters.
func (s Style) fitting(text, suffix string, width float32) int {
	ends := []int{0}
	// Nothing visible is narrower than a unit, which bounds the search.
	for g := uniseg.NewGraphemes(text); len(ends) <= int(width) && g.Next(); {
		_, end := g.Positions()
		ends = append(ends, end)
	}
	return ends[sort.Search(len(ends)-1, func(i int) bool { return s.width(text[:ends[i+1]]+suffix) > width })]
}

// wrap breaks text into lines that fit in width.
func (s Style) wrap(text string, width float32) (lines []string) {
	var line, word string
	var mustBreak bool
	for state := -1; text != ""; {
		word, text, mustBreak, state = uniseg.FirstLineSegmentInString(text, state)
		if line != "" && s.width(strings.TrimSpace(line+word)) > width {
			lines, line = append(lines, strings.TrimSpace(line)), ""
		}
		line += word
		for s.width(strings.TrimSpace(line)) > width {
			n := s.fitting(line, "", width)
			if n == 0 {
				break
			}
			lines, line = append(lines, line[:n]), line[n:]
		}
		if mustBreak {
			lines, line = append(lines, strings.TrimSpace(line)), ""
		}
	}
	return lines
}

// A Label shows text, centred in its height. Call Refresh after changing a field.
type Label struct {
	widget.BaseWidget
	Text  string
	Style Style
	wraps bool
}

// NewLabel returns a label of one line. It asks for the width of its text,
// and ends in an ellipsis when it gets less.
func NewLabel(text string, style Style) *Label {
	l := &Label{Text: text, Style: style}
	l.ExtendBaseWidget(l)
	return l
}

// NewParagraph returns a label that wraps to the width that it is given.
func NewParagraph(text string, style Style) *Label {
	l := NewLabel(text, style)
	l.wraps = true
	return l
}

// SetText changes the text.
func (l *Label) SetText(text string) {
	if text != l.Text {
		l.Text = text
		l.Refresh()
	}
}

// oneLine leaves out what no window is wide enough for, as measuring it would be slow.
func (l *Label) oneLine() string {
	const most = 1000
	return strings.Join(strings.Fields(strings.ToValidUTF8(l.Text[:min(len(l.Text), most)], "")), " ")
}

func (l *Label) lines(width float32) []string {
	if l.wraps && width > 0 {
		return l.Style.wrap(l.Text, width)
	}
	text := l.oneLine()
	if l.Style.width(text) > width+0.5 {
		text = strings.TrimSpace(text[:l.Style.fitting(text, "…", width)]) + "…"
	}
	return []string{text}
}

// HeightFor implements Wrapper.
func (l *Label) HeightFor(width float32) float32 {
	count := 1
	if l.wraps {
		count = max(count, len(l.lines(width)))
	}
	return float32(count) * look.LineHeightOf(l.Style.Size)
}

// CreateRenderer implements fyne.Widget.
func (l *Label) CreateRenderer() fyne.WidgetRenderer {
	r := &labelRenderer{label: l}
	r.Layout(l.Size())
	return r
}

type labelRenderer struct {
	label *Label
	sheet typeset.Sheet
	min   fyne.Size // kept, because Fyne asks at every frame
}

func (r *labelRenderer) Layout(size fyne.Size) {
	l := r.label
	lines := l.lines(size.Width)
	step := look.LineHeightOf(l.Style.Size)
	r.min = fyne.NewSize(0, float32(max(len(lines), 1))*step)
	if !l.wraps {
		r.min.Width = l.Style.width(l.oneLine())
	}
	font := l.Style.font()
	height := fyne.MeasureText("x", font.Size, font.Style).Height
	baseline := centred(r.min.Height, size.Height) + centred(height, step) + float32(math.Ceil(float64(font.Baseline())))
	r.sheet.Clear()
	for i, line := range lines {
		var x float32
		switch l.Style.Align {
		case fyne.TextAlignCenter:
			x = centred(font.Width(line), size.Width+1)
		case fyne.TextAlignTrailing:
			x = size.Width - l.Style.width(line)
		}
		r.sheet.Text(line, font, look.Color(l.Style.Role), x, baseline+float32(i)*step)
	}
}

func (r *labelRenderer) MinSize() fyne.Size           { return r.min }
func (r *labelRenderer) Objects() []fyne.CanvasObject { return r.sheet.Objects }
func (r *labelRenderer) Destroy()                     {}

func (r *labelRenderer) Refresh() {
	r.Layout(r.label.Size())
	canvas.Refresh(r.label)
}
