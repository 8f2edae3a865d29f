package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"buzz/ui/internal/look"
)

// WithTooltips returns content with a layer for tooltips above it, to be the
// content of a window. An overlay would not do: it takes the pointer away
// from the widget that is being explained.
func WithTooltips(content fyne.CanvasObject) fyne.CanvasObject {
	label := NewLabel("", Caption.In(look.Background))
	t := &tooltips{label: label, bubble: NewFill(look.Text, Pad(3, 8, label))}
	t.bubble.Radius, t.bubble.Hidden = 5, true
	return container.New(t, content, t.bubble)
}

// tooltips is the layout of that layer.
type tooltips struct {
	label  *Label
	bubble *Box
}

func (*tooltips) Layout(objects []fyne.CanvasObject, size fyne.Size) { objects[0].Resize(size) }
func (*tooltips) MinSize(objects []fyne.CanvasObject) fyne.Size      { return objects[0].MinSize() }

func tooltipsOf(c fyne.Canvas) (*tooltips, bool) {
	root, ok := c.Content().(*fyne.Container)
	if !ok {
		return nil, false
	}
	t, ok := root.Layout.(*tooltips)
	return t, ok
}

func showTooltip(o fyne.CanvasObject, text string) {
	c := CanvasOf(o)
	if c == nil || c.Overlays().Top() != nil {
		return
	}
	t, ok := tooltipsOf(c)
	if !ok {
		return
	}
	t.label.SetText(text)
	size := t.bubble.MinSize()
	t.bubble.Resize(size)
	t.bubble.Move(beside(o, size, centred(size.Width, o.Size().Width), c.Size()))
	t.bubble.Show()
	c.Refresh(t.bubble)
}

func hideTooltip() {
	for _, w := range fyne.CurrentApp().Driver().AllWindows() {
		if t, ok := tooltipsOf(w.Canvas()); ok {
			t.bubble.Hide()
		}
	}
}

// beside returns where something of a size goes: below anchor, or above it
// when there is no room, shifted by dx and kept inside the window.
func beside(anchor fyne.CanvasObject, size fyne.Size, dx float32, window fyne.Size) fyne.Position {
	at := fyne.CurrentApp().Driver().AbsolutePositionForObject(anchor)
	y := at.Y + anchor.Size().Height + edgeGap
	if y+size.Height > window.Height-edgeGap && at.Y-size.Height >= 2*edgeGap {
		y = at.Y - size.Height - edgeGap
	}
	return inside(fyne.NewPos(at.X+dx, y), size, window)
}

const edgeGap = 4

// inside returns the place nearest to at where something of a size is wholly in the window.
func inside(at fyne.Position, size, window fyne.Size) fyne.Position {
	return fyne.NewPos(max(edgeGap, min(at.X, window.Width-size.Width-edgeGap)), max(edgeGap, min(at.Y, window.Height-size.Height-edgeGap)))
}
