package agentform

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

// A channelPicker shows the chosen channels as chips. Pressing one takes it
// out, and a menu offers the rest.
type channelPicker struct {
	content  fyne.CanvasObject
	chips    *fyne.Container
	add      *widgets.Button
	all      []event.Channel
	chosen   []event.ChannelID
	relayout func()
}

func newChannelPicker(all []event.Channel, chosen []event.ChannelID, relayout func()) *channelPicker {
	p := &channelPicker{chips: widgets.Flow(6), all: all, chosen: slices.Clone(chosen), relayout: relayout}
	p.add = widgets.NewButton(lang.L("Add…"), widgets.Quiet, p.offer).Small()
	box := widgets.NewCard(look.None, widgets.Pad(7, 8, p.chips))
	box.Radius = look.RadiusControl
	p.content = box
	p.draw()
	return p
}

func (p *channelPicker) ids() []event.ChannelID { return slices.Clone(p.chosen) }

func (p *channelPicker) draw() {
	p.chips.Objects = nil
	for _, channel := range p.all {
		if !slices.Contains(p.chosen, channel.ID) {
			continue
		}
		mark, cross := widgets.NewIcon(look.ChannelIcon(channel), look.Text), widgets.NewIcon(look.IconX, look.Dim)
		mark.Side, cross.Side = look.SizeSmall, look.SizeSmall
		name := widgets.NewLabel(channel.Name, widgets.Caption.In(look.Text))
		chip := widgets.NewPressable(widgets.Pad(3, 8, widgets.Row(4, mark, name, cross)), func() {
			p.change(slices.DeleteFunc(p.chosen, func(id event.ChannelID) bool { return id == channel.ID }))
		})
		chip.Border, chip.Radius = look.Line, 12
		p.chips.Objects = append(p.chips.Objects, chip)
	}
	p.chips.Objects = append(p.chips.Objects, p.add)
}

func (p *channelPicker) change(chosen []event.ChannelID) {
	p.chosen = chosen
	p.draw()
	p.relayout()
	widgets.CanvasOf(p.add).Focus(p.add)
}

func (p *channelPicker) offer() {
	var items []widgets.MenuItem
	for _, channel := range p.all {
		if !slices.Contains(p.chosen, channel.ID) {
			items = append(items, widgets.MenuItem{
				Label: channel.Name, Icon: look.ChannelIcon(channel),
				Action: func() { p.change(append(p.chosen, channel.ID)) },
			})
		}
	}
	if len(items) == 0 {
		items = append(items, widgets.MenuItem{Label: lang.L("It is in all of your channels.")})
	}
	widgets.ShowMenu(p.add, items...)
}
