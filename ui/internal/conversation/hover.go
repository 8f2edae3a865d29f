package conversation

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

// quickEmoji are the reactions that take one click.
var quickEmoji = []string{"👍", "✅", "👀"}

// A hoverLayer lies over a timeline and follows the pointer. Fyne tells only
// the innermost widget of the pointer, so a row could not know that it is
// still hovered while a button in it is. This layer hears everything, marks
// the row, shows the toolbar, and passes hovering on. Clicks go through it.
type hoverLayer struct {
	widget.BaseWidget
	board *board

	toolbar     *fyne.Container
	reactions   *fyne.Container
	reply, save *widgets.Button

	pointer *desktop.MouseEvent // nil while it is elsewhere
	row     *row
	entry   entry // that the toolbar acts on
	inner   desktop.Hoverable
}

func newHoverLayer(b *board) *hoverLayer {
	h := &hoverLayer{board: b, reactions: widgets.Row(0)}
	for _, emoji := range quickEmoji {
		face := widgets.Sized(28, 28, widgets.NewLabel(emoji, widgets.Body.Centered()))
		h.reactions.Add(widgets.NewPressable(face, func() { b.react(h.entry.post.Channel, h.entry.post.ID, emoji) }))
	}
	react := widgets.NewIconButton(look.IconSmilePlus, lang.L("React"), nil)
	react.OnTapped = func() { b.pickReaction(h.entry.post.Message, react) }
	h.reactions.Add(react)
	h.reply = widgets.NewIconButton(look.IconMessageSquare, lang.L("Reply in thread"), func() { b.view.openThread(h.entry.post.thread(), "", true) })
	h.save = widgets.NewIconButton(look.IconBookmark, lang.L("Save for later"), func() { b.toggleSaved(h.entry.post.Message) })
	more := widgets.NewIconButton(look.IconEllipsis, lang.L("More"), nil)
	more.OnTapped = func() { b.showMenu(h.entry, below(more)) }
	h.toolbar = card(look.Background, widgets.Pad(2, 3, widgets.Row(0, h.reactions, h.reply, h.save, more)))
	h.toolbar.Hide()
	h.ExtendBaseWidget(h)
	return h
}

// below returns the point in the window just under o.
func below(o fyne.CanvasObject) fyne.Position {
	return fyne.CurrentApp().Driver().AbsolutePositionForObject(o).AddXY(0, o.Size().Height+4)
}

// MouseIn implements [desktop.Hoverable].
func (h *hoverLayer) MouseIn(e *desktop.MouseEvent) { h.MouseMoved(e) }

// MouseMoved implements [desktop.Hoverable].
func (h *hoverLayer) MouseMoved(e *desktop.MouseEvent) {
	h.pointer = e
	h.update()
}

// MouseOut implements [desktop.Hoverable].
func (h *hoverLayer) MouseOut() { h.MouseMoved(nil) }

func covers(o fyne.CanvasObject, p fyne.Position) bool {
	p = p.Subtract(o.Position())
	return o.Visible() && p.X >= 0 && p.Y >= 0 && p.X < o.Size().Width && p.Y < o.Size().Height
}

// update finds what is under the pointer, after either has moved.
func (h *hoverLayer) update() {
	if h.pointer == nil {
		h.setRow(nil)
		h.setInner(nil, fyne.Position{})
		return
	}
	at := h.pointer.Position
	onToolbar := covers(h.toolbar, at)
	var under *row
	for _, shown := range h.board.list.Shown() {
		if r := shown.(*row); onToolbar && r.entry.post.ID == h.entry.post.ID || !onToolbar && covers(r, at) {
			under = r
		}
	}
	h.setRow(under)

	switch {
	case covers(h.toolbar, at):
		h.setInner(hoverableAt([]fyne.CanvasObject{h.toolbar}, at))
	case under != nil:
		h.setInner(hoverableAt(under.objects, at.Subtract(under.Position())))
	default:
		h.setInner(nil, at)
	}
}

func (h *hoverLayer) setRow(r *row) {
	if r != h.row {
		if h.row != nil {
			h.row.setHovered(false)
		}
		if h.row = r; r != nil {
			r.setHovered(true)
		}
	}
	if r == nil || !r.entry.settled() {
		if h.entry = (entry{}); h.toolbar.Visible() {
			h.toolbar.Hide()
		}
		return
	}
	if v, m := h.board.view, r.entry.post; m.ID != h.entry.post.ID || m.Saved != h.entry.post.Saved {
		c, _ := v.ws.Channel(m.Channel)
		h.reactions.Hidden, h.reply.Hidden = !c.Writable() || v.where.Search && r.entry.gathered, h.board == v.thread.board
		h.save.Tooltip = either(m.Saved, lang.L("Remove from Saved"), lang.L("Save for later"))
	}
	h.entry, h.toolbar.Hidden = r.entry, false
	h.placeToolbar()
}

func (h *hoverLayer) placeToolbar() {
	if h.row == nil {
		return
	}
	size := h.toolbar.MinSize()
	h.toolbar.Resize(size)
	if at := fyne.NewPos(h.Size().Width-margin-size.Width, max(h.row.Position().Y-size.Height/2, 2)); at != h.toolbar.Position() {
		h.toolbar.Move(at)
	}
}

// hoverableAt returns the topmost of objects, or of what their containers
// hold, that wants to know of a pointer at p, and p as it would see it.
func hoverableAt(objects []fyne.CanvasObject, p fyne.Position) (found desktop.Hoverable, at fyne.Position) {
	for _, o := range objects {
		if !covers(o, p) {
			continue
		}
		switch inner := o.(type) {
		case desktop.Hoverable:
			found, at = inner, p.Subtract(o.Position())
		case *fyne.Container:
			if f, a := hoverableAt(inner.Objects, p.Subtract(o.Position())); f != nil {
				found, at = f, a
			}
		}
	}
	return found, at
}

func (h *hoverLayer) setInner(inner desktop.Hoverable, at fyne.Position) {
	old := h.inner
	if h.inner = inner; old != nil && old != inner {
		old.MouseOut()
	}
	if inner == nil {
		return
	}
	e := *h.pointer
	if e.Position = at; inner == old {
		inner.MouseMoved(&e)
	} else {
		inner.MouseIn(&e)
	}
}

// CreateRenderer implements [fyne.Widget].
func (h *hoverLayer) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewWithoutLayout())
}
