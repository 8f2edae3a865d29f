package widgets

import (
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"buzz/ui/internal/look"
)

// painted renders content, and calls paint to bring it up to date with its
// widget and the theme.
type painted struct {
	content fyne.CanvasObject
	paint   func()
}

func newPainted(content fyne.CanvasObject, paint func()) fyne.WidgetRenderer {
	paint()
	return painted{content, paint}
}

func (p painted) Layout(size fyne.Size) {
	if c, ok := p.content.(*fyne.Container); ok && c.Size() == size {
		c.Layout.Layout(c.Objects, size) // Resize would do nothing
		return
	}
	p.content.Resize(size)
}

func (p painted) MinSize() fyne.Size           { return p.content.MinSize() }
func (p painted) Objects() []fyne.CanvasObject { return []fyne.CanvasObject{p.content} }
func (p painted) Destroy()                     {}

func (p painted) Refresh() {
	p.paint()
	p.content.Refresh()
}

func paintRectangle(r *canvas.Rectangle, fill, border look.Role, radius float32) {
	r.FillColor, r.StrokeColor, r.CornerRadius, r.StrokeWidth = look.Color(fill), look.Color(border), radius, 0
	if border != look.None {
		r.StrokeWidth = 1
	}
}

// A Box draws a fill and a border behind its content. Call Refresh after
// changing a field.
type Box struct {
	widget.BaseWidget
	Fill, Border look.Role
	Radius       float32

	shape  *canvas.Rectangle
	layers *fyne.Container
}

// NewFill returns a plain surface behind content, which may be nil.
func NewFill(fill look.Role, content fyne.CanvasObject) *Box {
	b := &Box{Fill: fill, shape: &canvas.Rectangle{}}
	b.layers = container.New(frame{}, b.shape)
	if content != nil {
		b.layers.Objects = append(b.layers.Objects, content)
	}
	b.ExtendBaseWidget(b)
	return b
}

// NewCard returns a rounded, outlined surface behind content.
func NewCard(fill look.Role, content fyne.CanvasObject) *Box {
	b := NewFill(fill, content)
	b.Border, b.Radius = look.Line, look.RadiusCard
	return b
}

// NewDivider returns a line one unit thick, which runs whichever way its
// layout stretches it.
func NewDivider() *Box { return NewFill(look.Line, nil) }

// SetContent replaces the content of a Box that has some.
func (b *Box) SetContent(content fyne.CanvasObject) {
	b.layers.Objects[1] = content
	b.Refresh()
}

// Quote sets off a text of someone else's.
func Quote(text string) *Box { return NewCard(look.Card, Pad(10, 12, NewParagraph(text, Body))) }

// HeightFor implements Wrapper.
func (b *Box) HeightFor(width float32) float32 { return HeightFor(b.layers, width) }

// CreateRenderer implements fyne.Widget.
func (b *Box) CreateRenderer() fyne.WidgetRenderer {
	return newPainted(b.layers, func() { paintRectangle(b.shape, b.Fill, b.Border, b.Radius) })
}

// NewCount returns a badge of accent colour around a number.
func NewCount(n int) *Box {
	text := strconv.Itoa(n)
	if n > 99 {
		text = "99+"
	}
	style := Style{Role: look.OnAccent, Size: look.SizeSmall - 1, Bold: true}.Centered()
	b := NewFill(look.Accent, Sized(max(18, style.width(text)+10), 18, NewLabel(text, style)))
	b.Radius = 9
	return b
}

// NewTag returns a small outlined word, such as AGENT.
func NewTag(text string, role look.Role) *Box {
	b := NewFill(look.None, Pad(0, 5, NewLabel(text, Style{Role: role, Size: look.SizeTiny, Bold: true})))
	b.Border, b.Radius = role, 4
	return b
}

// NewDot returns the mark of someone who is present: filled if they are at their desk, and otherwise a ring.
func NewDot(filled bool) fyne.CanvasObject {
	b := NewFill(look.None, nil)
	if b.Border, b.Radius = look.Good, 4; filled {
		b.Fill = look.Good
	}
	return Sized(12, 8, Center(Sized(8, 8, b)))
}
