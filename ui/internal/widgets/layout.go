// Package widgets holds the parts that every screen is built from. They take
// colours by role, report through On… fields, and belong to the UI thread.
package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
)

// A Wrapper is a widget whose height depends on its width. The layouts here
// ask it, so wrapped text takes its place in one pass.
type Wrapper interface {
	HeightFor(width float32) float32
}

// wrappingLayout is the same for the layout of a container.
type wrappingLayout interface {
	heightFor(objects []fyne.CanvasObject, width float32) float32
}

// HeightFor returns the height that o needs at a width.
func HeightFor(o fyne.CanvasObject, width float32) float32 {
	switch o := o.(type) {
	case Wrapper:
		return o.HeightFor(width)
	case *fyne.Container:
		if l, ok := o.Layout.(wrappingLayout); ok {
			return l.heightFor(o.Objects, width)
		}
	}
	return o.MinSize().Height
}

// Relayout places the objects of c again after one was shown, hidden or
// resized. Unlike Refresh, it does not redraw those that stay as they are.
func Relayout(c *fyne.Container) {
	c.Layout.Layout(c.Objects, c.Size())
	canvas.Refresh(c)
}

func place(o fyne.CanvasObject, x, y, width, height float32) {
	o.Move(fyne.NewPos(x, y))
	o.Resize(fyne.NewSize(width, height))
}

// centred returns the offset that centres part in whole, on a whole unit so
// that text and lines stay sharp.
func centred(part, whole float32) float32 { return float32(int((whole - part) / 2)) }

// Inset puts margins around o.
func Inset(top, right, bottom, left float32, o fyne.CanvasObject) *fyne.Container {
	return container.New(frame{top: top, right: right, bottom: bottom, left: left}, o)
}

// Pad puts the same margin above and below o, and another on both sides.
func Pad(vertical, horizontal float32, o fyne.CanvasObject) *fyne.Container {
	return Inset(vertical, horizontal, vertical, horizontal, o)
}

// Sized makes o ask for a width and a height. Zero leaves that one to o.
func Sized(width, height float32, o fyne.CanvasObject) *fyne.Container {
	return container.New(frame{width: width, height: height}, o)
}

// Grow marks o as taking the room that is left in a Row or a Column. It asks
// for no width, so a Label inside it is cut short and widens nothing.
func Grow(o fyne.CanvasObject) *fyne.Container { return container.New(frame{grows: true}, o) }

// Space is an empty Grow.
func Space() *fyne.Container { return container.New(frame{grows: true}) }

func grows(o fyne.CanvasObject) bool {
	c, ok := o.(*fyne.Container)
	if !ok {
		return false
	}
	f, ok := c.Layout.(frame)
	return ok && f.grows
}

// frame lays its objects over each other, inside margins.
type frame struct {
	top, right, bottom, left float32
	width, height            float32
	grows                    bool
}

func (f frame) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	for _, o := range objects {
		place(o, f.left, f.top, size.Width-f.left-f.right, size.Height-f.top-f.bottom)
	}
}

func (f frame) MinSize(objects []fyne.CanvasObject) fyne.Size {
	if f.width > 0 {
		return fyne.NewSize(f.width, f.heightFor(objects, f.width))
	}
	var size fyne.Size
	for o := range visible(objects) {
		size = size.Max(o.MinSize().AddWidthHeight(f.left+f.right, f.top+f.bottom))
	}
	if f.grows {
		size.Width = 0
	}
	if f.height > 0 {
		size.Height = f.height
	}
	return size
}

func (f frame) heightFor(objects []fyne.CanvasObject, width float32) (height float32) {
	if f.height > 0 {
		return f.height
	}
	for o := range visible(objects) {
		height = max(height, HeightFor(o, width-f.left-f.right)+f.top+f.bottom)
	}
	return height
}

// Center puts o in the middle of its room, at the size that it asks for.
func Center(o fyne.CanvasObject) *fyne.Container { return container.New(centre{}, o) }

type centre struct{}

func (centre) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	s := objects[0].MinSize()
	place(objects[0], centred(s.Width, size.Width), centred(s.Height, size.Height), s.Width, s.Height)
}

func (centre) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[0].MinSize() }
