package conversation

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"buzz/core/event"
	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

// quickEmoji are the reactions that the toolbar offers.
var quickEmoji = []string{"👍", "✅", "👀", "🎉", "😄", "🙏", "🔥", "🤔"}

// A hoverLayer lies over a timeline and follows the pointer. Fyne tells only
// the innermost widget of the pointer, so a row could not know that it is
// still hovered while a button in it is. This layer hears everything, marks
// the row, shows the toolbar, and passes hovering on. Clicks go through it.
type hoverLayer struct {
	widget.BaseWidget
	pane *pane

	toolbar         *fyne.Container
	actions, emojis *fyne.Container
	react, reply    *widgets.Button

	pointer *desktop.MouseEvent // nil while it is elsewhere
	row     *row
	post    post // that the toolbar acts on
	inner   desktop.Hoverable
}

func newHoverLayer(p *pane) *hoverLayer {
	h := &hoverLayer{pane: p, emojis: widgets.Row(0)}
	h.react = widgets.NewIconButton(look.IconSmilePlus, lang.L("React"), func() { h.showEmojis(true) })
	h.reply = widgets.NewIconButton(look.IconMessageSquare, lang.L("Reply in thread"), func() { p.view.openThread(h.post.thread(), "", true) })
	more := widgets.NewIconButton(look.IconEllipsis, lang.L("More"), nil)
	more.OnTapped = func() { widgets.ShowMenu(more, copyItems(h.post)...) }
	h.actions = widgets.Row(2, h.react, h.reply, more)
	for _, emoji := range quickEmoji {
		face := widgets.Sized(28, 28, widgets.NewLabel(emoji, widgets.Body.Centered()))
		h.emojis.Objects = append(h.emojis.Objects, widgets.NewPressable(face, func() {
			p.react(h.post.Channel, h.post.ID, emoji)
			h.showEmojis(false)
		}))
	}
	h.emojis.Hide()
	h.toolbar = card(look.Background, widgets.Pad(2, 3, widgets.Row(0, h.actions, h.emojis)))
	h.toolbar.Hide()
	h.ExtendBaseWidget(h)
	return h
}

func copyItems(p post) []widgets.MenuItem {
	link := event.Link{Channel: p.Channel, Message: p.ID, Root: p.Root}
	return []widgets.MenuItem{
		{Label: lang.L("Copy text"), Action: func() { copyText(withNames(p.Message)) }},
		{Label: lang.L("Copy link"), Action: func() { copyText(link.String()) }},
	}
}

func (h *hoverLayer) showEmojis(show bool) {
	h.actions.Hidden, h.emojis.Hidden = show, !show
	h.placeToolbar()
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
	for _, shown := range h.pane.list.Shown() {
		if r := shown.(*row); onToolbar && r.entry.post.ID == h.post.ID || !onToolbar && covers(r, at) {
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
	if r == nil || r.entry.kind != postEntry || r.entry.post.Pending {
		if h.post = (post{}); h.toolbar.Visible() {
			h.toolbar.Hide()
		}
		return
	}
	if r.entry.post.ID != h.post.ID {
		h.actions.Hidden, h.emojis.Hidden = false, true
		h.react.Hidden, h.reply.Hidden = !h.pane.joined(), h.pane.place.Root != ""
	}
	h.post, h.toolbar.Hidden = r.entry.post, false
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
