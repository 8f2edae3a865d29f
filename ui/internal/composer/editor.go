package composer

import (
	"sort"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"buzz/ui/internal/look"
	"buzz/ui/internal/typeset"
)

const (
	maxLines = 10 // that the editor grows to before it scrolls
	padX     = 12
	padTop   = 10
	baseline = 15
)

var font = typeset.Font{Size: look.SizeText}

// An editor is the composer's text field. Fyne's own entry splits emoji, does
// not tell its height, slows down with long text, and redraws the window all
// the time to fade its caret.
type editor struct {
	widget.BaseWidget
	buffer

	owner       *Composer
	placeholder string
	focused     bool
	shift       bool
	clicks      int
	lastClick   time.Time

	lines   []typeset.Line
	wrapped map[string][]typeset.Line // by paragraph, at width
	width   float32
	rows    int     // the most lines in view
	first   int     // the top line in view
	wheel   float32 // scrolling that does not yet add up to a line
	sheet   typeset.Sheet
}

func newEditor(owner *Composer) *editor {
	e := &editor{owner: owner, rows: maxLines, lines: []typeset.Line{{}}}
	e.ExtendBaseWidget(e)
	return e
}

// edit runs change and shows its result.
func (e *editor) edit(change func()) {
	old := e.state
	change()
	if e.state == old {
		return
	}
	if e.text != old.text {
		e.wrap()
	}
	e.showCaret()
	e.owner.edited(e.text != old.text)
}

// setWidth wraps the text to a new width and returns the height that it needs.
func (e *editor) setWidth(width float32) float32 {
	if width != e.width {
		e.width, e.wrapped = width, nil
		e.wrap()
		e.showCaret()
	}
	return e.height()
}

func (e *editor) height() float32 {
	if e.owner.document {
		return padTop + float32(e.rows)*look.LineHeight
	}
	return padTop + float32(min(len(e.lines), e.rows))*look.LineHeight
}

func (e *editor) wrap() {
	ruler := font.Ruler()
	advance := func(_ int, cluster string) float32 { return ruler.Advance(cluster) }
	previous, start := e.wrapped, 0
	e.lines, e.wrapped = e.lines[:0], make(map[string][]typeset.Line, len(previous))
	for paragraph := range strings.SplitSeq(e.text, "\n") {
		lines, ok := previous[paragraph]
		if !ok {
			lines = typeset.Wrap(paragraph, max(e.width-2*padX, 100), advance)
		}
		e.wrapped[paragraph] = lines
		for _, l := range lines {
			e.lines = append(e.lines, typeset.Line{Start: start + l.Start, End: start + l.End})
		}
		start += len(paragraph) + 1
	}
}

func (e *editor) caretLine() int {
	return sort.Search(len(e.lines), func(i int) bool { return e.lines[i].Start > e.caret }) - 1
}

func (e *editor) xOf(line typeset.Line, offset int) float32 {
	return font.X(e.text[line.Start:line.End], min(max(offset, line.Start), line.End)-line.Start)
}

func (e *editor) caretX() float32 { return e.xOf(e.lines[e.caretLine()], e.caret) }
func (e *editor) caretY() float32 { return padTop + float32(e.caretLine()-e.first)*look.LineHeight }

func (e *editor) placeInputMethod() {
	if System != nil && e.focused {
		System.PlaceAt(fyne.CurrentApp().Driver().AbsolutePositionForObject(e).AddXY(padX+e.caretX(), e.caretY()+look.LineHeight))
	}
}

// lineEnd returns the last offset at which the caret is still on a line.
func (e *editor) lineEnd(line int) int {
	end := e.lines[line].End
	if line+1 < len(e.lines) && e.lines[line+1].Start == end {
		return state{text: e.text, caret: end}.before()
	}
	return end
}

// offsetIn returns the offset nearest to x on a line. Beyond the first or the
// last line it is that end of the text.
func (e *editor) offsetIn(line int, x float32) int {
	if line < 0 {
		return 0
	}
	if line >= len(e.lines) {
		return len(e.text)
	}
	start := e.lines[line].Start
	return start + font.OffsetAt(e.text[start:e.lineEnd(line)], x)
}

func (e *editor) offsetAt(p fyne.Position) int {
	row := int((p.Y-padTop+look.LineHeight)/look.LineHeight) - 1
	return e.offsetIn(min(max(e.first+row, 0), len(e.lines)-1), p.X-padX)
}

func (e *editor) showCaret() {
	line := e.caretLine()
	e.scrollTo(min(max(e.first, line-e.rows+1), line))
}

func (e *editor) scrollTo(first int) {
	e.first = max(min(first, len(e.lines)-e.rows), 0)
	e.draw()
}

func (e *editor) draw() {
	e.sheet.Clear()
	if e.text == "" {
		e.sheet.Text(e.placeholder, font, look.Color(look.Dim), padX, padTop+baseline)
	}
	start, end := e.selection()
	for i := e.first; i < min(e.first+e.rows, len(e.lines)); i++ {
		line, y := e.lines[i], padTop+float32(i-e.first)*look.LineHeight
		if start < end && start <= line.End && end > line.Start {
			a, b := e.xOf(line, start), e.xOf(line, end)
			e.sheet.Rect(look.Color(look.Selection), padX+min(a, b), y, max(a-b, b-a, 4), look.LineHeight)
		}
		e.sheet.Text(e.text[line.Start:line.End], font, look.Color(look.Text), padX, y+baseline)
		if e.focused && i == e.caretLine() {
			e.sheet.Rect(look.Color(look.Text), padX+float32(int(e.caretX())), y+1, 1, look.LineHeight-2)
		}
	}
	if count := float32(len(e.lines)); count > float32(e.rows) {
		rows := float32(e.rows)
		track := rows * look.LineHeight
		thumb := max(track*rows/count, look.LineHeight)
		y := padTop + (track-thumb)*float32(e.first)/(count-rows)
		e.sheet.Rect(look.Color(look.Line), e.width-8, y, 4, thumb).CornerRadius = 2
	}
	canvas.Refresh(e)
}

// FocusGained implements [fyne.Focusable].
func (e *editor) FocusGained() { e.setFocused(true) }

// FocusLost implements [fyne.Focusable].
func (e *editor) FocusLost() { e.setFocused(false) }

func (e *editor) setFocused(focused bool) {
	e.focused, e.shift = focused, false
	e.draw()
	e.owner.focusChanged()
	e.placeInputMethod()
}

// CreateRenderer implements [fyne.Widget].
func (e *editor) CreateRenderer() fyne.WidgetRenderer { return editorRenderer{e} }

type editorRenderer struct{ editor *editor }

func (r editorRenderer) Destroy()                     {}
func (r editorRenderer) Layout(fyne.Size)             {}
func (r editorRenderer) MinSize() fyne.Size           { return fyne.Size{} }
func (r editorRenderer) Objects() []fyne.CanvasObject { return r.editor.sheet.Objects }
func (r editorRenderer) Refresh()                     { r.editor.draw() }
