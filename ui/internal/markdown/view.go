package markdown

import (
	"math"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"buzz/ui/internal/look"
	"buzz/ui/internal/typeset"
)

// A View draws a [Document]. Its text can be selected with the pointer: by
// dragging, a word by a double click, and all of it by a third. It never takes
// the focus, so its owner passes on the copy shortcut.
type View struct {
	widget.BaseWidget

	// OnLink is called with the address of a link that was clicked.
	OnLink func(address string)
	// OnLinkHover is called with the address under the pointer, and with "" when it leaves.
	OnLinkHover func(address string)
	// OnSelect is called when the pointer starts a selection.
	OnSelect func()
	// OnTap is called for a click that neither follows a link nor selects.
	OnTap func()
	// OnMenu is called for a right click, with its place in the window.
	OnMenu func(fyne.Position)

	whole       *Document // if set by SetWhole
	layout      *layout
	width       float32
	color       look.Role
	top, bottom float32 // the part that is drawn
	drawing     drawing

	anchor, caret int // the selection runs between them
	clicks        int
	lastClick     time.Time
	hover         target
	copied        extent // the code whose button shows a tick
}

// A target is what a click at some point would act on.
type target struct {
	text   bool
	link   string
	button shape
}

// NewView returns an empty view.
func NewView() *View {
	v := &View{layout: &layout{doc: &Document{}}}
	v.ExtendBaseWidget(v)
	return v
}

// Set shows doc at a width, with its plain text in a colour, and returns its
// height. Nothing is drawn until the next Expose.
func (v *View) Set(doc *Document, width float32, color look.Role) float32 {
	if doc.text != v.layout.doc.text {
		v.anchor, v.caret, v.hover, v.copied = 0, 0, target{}, extent{}
	}
	if doc != v.layout.doc || width != v.width {
		v.layout, v.width = newLayout(doc, width), width
	}
	v.color, v.top, v.bottom = color, 0, 0
	v.drawing.Clear()
	return v.layout.height
}

// SetWhole shows doc for a parent that lays it out by [View.HeightFor]. All of it is drawn.
func (v *View) SetWhole(doc *Document) { v.whole = doc }

// HeightFor returns the height that the document given to SetWhole needs at a width.
func (v *View) HeightFor(width float32) float32 {
	if v.whole != nil && (v.whole != v.layout.doc || width != v.width) {
		v.Expose(0, v.Set(v.whole, width, look.Text))
	}
	return v.layout.height
}

// band is the step in which the drawn part grows, so that most scrolling redraws nothing.
const band = 256

// Expose draws what lies between top and bottom.
func (v *View) Expose(top, bottom float32) {
	top = float32(math.Floor(float64(max(top, 0)/band))) * band
	bottom = float32(math.Ceil(float64(min(bottom, v.layout.height)/band))) * band
	if top != v.top || bottom != v.bottom {
		v.top, v.bottom = top, bottom
		v.draw()
	}
}

// Selection returns the selected text.
func (v *View) Selection() string {
	s := v.selection()
	return v.layout.doc.text[s.start:s.end]
}

// ClearSelection selects nothing.
func (v *View) ClearSelection() { v.selectRange(v.caret, v.caret) }

func (v *View) selection() extent { return extent{min(v.anchor, v.caret), max(v.anchor, v.caret)} }

func (v *View) selectRange(anchor, caret int) {
	if anchor != v.anchor || caret != v.caret {
		v.anchor, v.caret = anchor, caret
		v.draw()
	}
}

func (v *View) targetAt(p fyne.Position) target {
	if button, ok := v.layout.copyButtonAt(p); ok {
		return target{button: button}
	}
	r, ok := v.layout.runAt(p)
	return target{text: ok, link: r.link}
}

// MouseDown implements [desktop.Mouseable].
func (v *View) MouseDown(e *desktop.MouseEvent) {
	if e.Button != desktop.MouseButtonPrimary {
		return
	}
	offset, s := v.layout.offsetAt(e.Position), v.selection()
	if time.Since(v.lastClick) > fyne.CurrentApp().Driver().DoubleTapDelay() || offset < s.start || offset > s.end {
		v.clicks = 0
	}
	v.clicks, v.lastClick = v.clicks+1, time.Now()
	switch v.clicks {
	case 1:
		v.selectRange(offset, offset)
		return
	case 2:
		v.selectRange(typeset.WordAt(v.layout.doc.text, offset))
	default:
		v.selectRange(0, len(v.layout.doc.text))
	}
	v.announceSelection()
}

// MouseUp implements [desktop.Mouseable].
func (v *View) MouseUp(*desktop.MouseEvent) {}

// Dragged implements [fyne.Draggable].
func (v *View) Dragged(e *fyne.DragEvent) {
	fresh := v.anchor == v.caret
	v.selectRange(v.anchor, v.layout.offsetAt(e.Position))
	if fresh && v.anchor != v.caret {
		v.announceSelection()
	}
}

// DragEnd implements [fyne.Draggable].
func (v *View) DragEnd() {}

func (v *View) announceSelection() {
	if v.OnSelect != nil {
		v.OnSelect()
	}
}

// Tapped implements [fyne.Tappable].
func (v *View) Tapped(e *fyne.PointEvent) {
	switch t := v.targetAt(e.Position); {
	case t.button.kind == shapeCopy:
		v.copied = t.button.code
		fyne.CurrentApp().Clipboard().SetContent(v.layout.doc.text[v.copied.start:v.copied.end])
		v.draw()
	case t.link != "" && v.clicks <= 1 && v.OnLink != nil:
		v.OnLink(t.link)
	case v.anchor == v.caret && v.OnTap != nil:
		v.OnTap()
	}
}

// TappedSecondary implements [fyne.SecondaryTappable].
func (v *View) TappedSecondary(e *fyne.PointEvent) {
	if v.OnMenu != nil {
		v.OnMenu(e.AbsolutePosition)
	}
}

// MouseIn implements [desktop.Hoverable].
func (v *View) MouseIn(e *desktop.MouseEvent) { v.MouseMoved(e) }

// MouseMoved implements [desktop.Hoverable].
func (v *View) MouseMoved(e *desktop.MouseEvent) { v.setHover(v.targetAt(e.Position)) }

// MouseOut implements [desktop.Hoverable].
func (v *View) MouseOut() { v.setHover(target{}) }

func (v *View) setHover(t target) {
	old := v.hover
	v.hover = t
	if t.link != old.link && v.OnLinkHover != nil {
		v.OnLinkHover(t.link)
	}
	if t.link != old.link || t.button != old.button {
		v.copied = extent{}
		v.draw()
	}
}

// Cursor implements [desktop.Cursorable].
func (v *View) Cursor() desktop.Cursor {
	switch {
	case v.hover.link != "" || v.hover.button.kind == shapeCopy:
		return desktop.PointerCursor
	case v.hover.text:
		return desktop.TextCursor
	}
	return desktop.DefaultCursor
}

// CreateRenderer implements [fyne.Widget].
func (v *View) CreateRenderer() fyne.WidgetRenderer { return renderer{v} }

type renderer struct{ view *View }

func (r renderer) Destroy()                     {}
func (r renderer) Layout(fyne.Size)             {}
func (r renderer) MinSize() fyne.Size           { return fyne.Size{} }
func (r renderer) Objects() []fyne.CanvasObject { return r.view.drawing.Objects }
func (r renderer) Refresh()                     { r.view.draw() }
