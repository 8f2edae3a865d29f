package timeline

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const (
	barWidth   = 12
	thumbWidth = 6
	thumbInset = 3
	minThumb   = 28
)

// A scrollbar shows a position between 0 and 1 and lets the pointer change it.
type scrollbar struct {
	widget.BaseWidget

	onScroll  func(position float32)
	onRelease func()

	thumb    *canvas.Rectangle
	grip     float32 // where the pointer holds the thumb, from its top
	dragging bool
	focused  bool
}

func newScrollbar(onScroll func(float32), onRelease func()) *scrollbar {
	b := &scrollbar{onScroll: onScroll, onRelease: onRelease, thumb: &canvas.Rectangle{CornerRadius: thumbWidth / 2}}
	b.ExtendBaseWidget(b)
	return b
}

// set places the thumb; share is the part of the content that is in view.
func (b *scrollbar) set(position, share float32) {
	if b.dragging {
		return
	}
	track := b.Size().Height - 2*thumbInset
	b.thumb.Resize(fyne.NewSize(thumbWidth, min(max(track*share, minThumb), track*0.9)))
	b.moveThumb(position)
}

func (b *scrollbar) travel() float32 {
	return max(b.Size().Height-2*thumbInset-b.thumb.Size().Height, 1)
}

func (b *scrollbar) moveThumb(position float32) {
	b.thumb.Move(fyne.NewPos(thumbInset, thumbInset+position*b.travel()))
}

func (b *scrollbar) follow(pointer float32) {
	position := min(max((pointer-b.grip-thumbInset)/b.travel(), 0), 1)
	b.moveThumb(position)
	b.onScroll(position)
}

func (b *scrollbar) setFocused(focused bool) {
	b.focused = focused
	b.Refresh()
}

// MouseDown takes hold of the thumb, first bringing it to the pointer if need be.
func (b *scrollbar) MouseDown(e *desktop.MouseEvent) {
	b.grip = e.Position.Y - b.thumb.Position().Y
	if b.grip < 0 || b.grip > b.thumb.Size().Height {
		b.grip = b.thumb.Size().Height / 2
		b.follow(e.Position.Y)
	}
}

func (b *scrollbar) MouseUp(*desktop.MouseEvent) {}

func (b *scrollbar) Dragged(e *fyne.DragEvent) {
	b.dragging = true
	b.follow(e.Position.Y)
}

func (b *scrollbar) DragEnd() {
	b.dragging = false
	b.onRelease()
}

func (b *scrollbar) Refresh() {
	b.paint()
	b.BaseWidget.Refresh()
}

func (b *scrollbar) paint() {
	name := theme.ColorNameScrollBar
	if b.focused {
		name = theme.ColorNamePlaceHolder
	}
	b.thumb.FillColor = theme.ColorForWidget(name, b)
}

func (b *scrollbar) CreateRenderer() fyne.WidgetRenderer {
	b.paint()
	return widget.NewSimpleRenderer(container.NewWithoutLayout(b.thumb))
}
