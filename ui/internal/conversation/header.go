package conversation

import (
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"

	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

// A header is the strip above the channel, and that above the thread.
type header struct {
	view            *View
	channel, thread *fyne.Container

	icon         *widgets.Icon
	name, about  *widgets.Label
	members      *widgets.Button
	where        *widgets.Label
	back, cross  *widgets.Button
	title, strip *fyne.Container
	threadStrip  *fyne.Container
}

func newHeader(v *View) *header {
	h := &header{
		view:    v,
		icon:    widgets.NewIcon(look.IconHash, look.Text),
		name:    widgets.NewLabel("", widgets.Title),
		about:   widgets.NewLabel("", widgets.Muted),
		members: widgets.NewButton("", widgets.Outline, func() { v.OnMembers() }).WithIcon(look.IconUsers),
		where:   widgets.NewLabel("", widgets.Muted),
		back:    widgets.NewIconButton(look.IconArrowLeft, lang.L("Back to the channel"), v.closeThread),
		cross:   widgets.NewIconButton(look.IconX, lang.L("Close thread"), v.closeThread),
	}
	h.members.Tooltip, h.back.Hidden, h.where.Hidden = lang.L("Members"), true, true
	h.title = container.New(titled{}, h.name, h.about)
	h.strip = widgets.Row(4, h.icon, widgets.Grow(widgets.Inset(0, 8, 0, 0, h.title)), h.members)
	h.channel = widgets.Pad(0, margin, h.strip)
	h.threadStrip = widgets.Row(8, h.back, widgets.NewLabel(lang.L("Thread"), widgets.Title), widgets.Grow(h.where), h.cross)
	h.thread = widgets.Inset(0, 14, 0, margin, h.threadStrip)
	return h
}

func (h *header) update() {
	v := h.view
	c, known := v.ws.Channel(v.Channel())
	setShown(h.strip, known)
	setShown(h.members, v.OnMembers != nil)
	h.icon.Set(look.ChannelIcon(c.Private), look.Text)
	h.name.SetText(c.Name)
	h.about.SetText(clip(c.About))
	h.where.SetText("#" + c.Name)
	h.members.SetText(strconv.Itoa(c.Members))
	rearrange(h.channel)
	rearrange(h.strip)
	rearrange(h.title)
}

// setCovered tells whether the thread hides its channel, and so must name it and lead back.
func (h *header) setCovered(covered bool) {
	if covered != h.back.Visible() {
		h.back.Hidden, h.where.Hidden, h.cross.Hidden = !covered, !covered, covered
		h.thread.Refresh()
	}
}

// titled lays out a name, and a description in whatever room the name leaves.
type titled struct{}

func (titled) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, objects[0].MinSize().Height)
}

func (titled) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	const gap, leastUseful = 10, 60
	name, about := objects[0], objects[1]
	width := min(name.MinSize().Width, size.Width)
	name.Resize(fyne.NewSize(width, size.Height))
	rest := size.Width - width - gap
	setShown(about, rest >= leastUseful)
	about.Move(fyne.NewPos(width+gap, 1))
	about.Resize(fyne.NewSize(max(rest, 0), size.Height))
}
