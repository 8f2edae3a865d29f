package conversation

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"buzz/ui/internal/look"
)

// narrowView is the width of the view in a window of look.NarrowWindow.
const narrowView = look.NarrowWindow - look.RailWidth - look.SidebarWidth

// covered reports whether the side part has taken the place of the main one, for lack of room.
func (v *View) covered() bool { return v.side != nil && v.panes.Size().Width < narrowView }

// split lays out the main part and the side one: side by side where there is room.
type split struct{ view *View }

func (split) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(320, 280) }

func (s split) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	v := s.view
	covered, strandsFocus := v.covered(), v.covered() && v.channel.composer.Focused()
	var sideWidth float32
	switch _, wide := v.side.(canvasPart); {
	case covered:
		sideWidth = size.Width
	case wide:
		sideWidth = float32(int(size.Width / 2))
	case v.side != nil:
		sideWidth = look.ThreadWidth
	}
	left := size.Width - sideWidth
	var shown []fyne.CanvasObject
	put := func(o fyne.CanvasObject, x, width float32) {
		if shown = append(shown, o); o.Position().X != x {
			o.Move(fyne.NewPos(x, 0))
		}
		o.Resize(fyne.NewSize(width, size.Height))
	}
	v.header.fit(covered, left)
	if !covered && v.where != (Location{}) {
		put(v.main.object(), 0, left)
	}
	if v.side != nil {
		put(v.side.object(), left, sideWidth)
	}
	if v.side != nil && !covered {
		put(v.divider, left, 1)
	}
	if !slices.Equal(shown, v.panes.Objects) {
		v.panes.Objects = shown
		v.repaint(shown)
		canvas.Refresh(v)
	}
	if strandsFocus {
		v.side.focus()
	}
}

// repaint catches parts up with a change of theme, which Fyne tells only those in the window.
func (v *View) repaint(parts []fyne.CanvasObject) {
	ink := look.Color(look.Text)
	for _, o := range parts {
		if old, ok := v.inks[o]; ok && old != ink {
			o.Refresh()
		}
		v.inks[o] = ink
	}
}

func (v *View) placePanes() { rearrange(v.panes) }

// stage lays out a board's list and what floats over it.
type stage struct{ board *board }

func (s stage) MinSize([]fyne.CanvasObject) fyne.Size { return s.board.list.MinSize() }

func (s stage) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	b := s.board
	b.hover.Resize(size)
	b.list.Resize(size)
	for _, pill := range []fyne.CanvasObject{b.upper, b.lower} {
		own, y := pill.MinSize(), float32(8)
		if pill == b.lower {
			y = size.Height - own.Height - 6
		}
		pill.Resize(own)
		pill.Move(fyne.NewPos(float32(int(size.Width-own.Width)/2), y))
	}
	bubble := b.bubble.MinSize()
	b.bubble.Resize(fyne.NewSize(min(bubble.Width, size.Width-2*margin), bubble.Height))
	b.bubble.Move(fyne.NewPos(margin, size.Height-bubble.Height))
}

// rearrange lays c out again. Refresh would also draw all that it holds afresh.
func rearrange(c *fyne.Container) { c.Layout.Layout(c.Objects, c.Size()) }

// setShown does nothing if nothing changes, whereas Show and Hide always redraw.
func setShown(o fyne.CanvasObject, shown bool) {
	switch {
	case shown == o.Visible():
	case shown:
		o.Show()
		canvas.Refresh(o)
	default:
		o.Hide()
	}
}
