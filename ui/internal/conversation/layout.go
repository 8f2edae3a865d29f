package conversation

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"buzz/ui/internal/look"
)

// narrowView is the width of the view in a window of look.NarrowWindow.
const narrowView = look.NarrowWindow - look.RailWidth - look.SidebarWidth

// split lays out the channel and the thread: side by side where there is room.
type split struct{ view *View }

func (split) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(320, 280) }

func (s split) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	v := s.view
	var threadWidth float32
	covered := v.thread.isOpen() && size.Width < narrowView
	switch {
	case covered:
		threadWidth = size.Width
	case v.thread.isOpen():
		threadWidth = look.ThreadWidth
	}
	strandsFocus := covered && v.channel.composer.Focused()
	setShown(v.channel.content, v.channel.isOpen() && !covered)
	setShown(v.divider, v.thread.isOpen() && !covered)
	setShown(v.thread.content, v.thread.isOpen())
	v.header.setCovered(covered)

	left := size.Width - threadWidth
	if !covered {
		v.channel.content.Resize(fyne.NewSize(left, size.Height))
	}
	if v.thread.isOpen() {
		v.divider.Move(fyne.NewPos(left, 0))
		v.divider.Resize(fyne.NewSize(1, size.Height))
		v.thread.content.Move(fyne.NewPos(left, 0))
		v.thread.content.Resize(fyne.NewSize(threadWidth, size.Height))
	}
	if strandsFocus {
		v.thread.focus()
	}
}

func (v *View) placePanes() { rearrange(v.panes) }

// stage lays out a pane's list and what floats over it.
type stage struct{ pane *pane }

func (s stage) MinSize([]fyne.CanvasObject) fyne.Size { return s.pane.list.MinSize() }

func (s stage) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	p := s.pane
	p.hover.Resize(size)
	p.list.Resize(size)
	button := p.latest.MinSize()
	p.latest.Resize(button)
	p.latest.Move(fyne.NewPos(float32(int(size.Width-button.Width)/2), size.Height-button.Height-6))
	bubble := p.bubble.MinSize()
	p.bubble.Resize(fyne.NewSize(min(bubble.Width, size.Width-2*margin), bubble.Height))
	p.bubble.Move(fyne.NewPos(margin, size.Height-bubble.Height))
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
