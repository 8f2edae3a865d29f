package channels

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/ui/internal/look"
	"buzz/ui/internal/task"
	"buzz/ui/internal/widgets"
)

// Browse is the dialog that lists every channel that the user can see.
type Browse struct {
	Joined, Others, Archived []event.Channel
	Join                     func(context.Context, event.ChannelID) error
	OnOpen                   func(event.ChannelID)
	OnCreate                 func()
}

// Show opens the dialog on c.
func (b Browse) Show(c fyne.Canvas, runner *task.Runner) {
	var f *finder
	create := widgets.NewButton(lang.L("New channel"), widgets.Outline, func() {
		f.dialog.Close()
		b.OnCreate()
	}).WithIcon(look.IconPlus)
	f = newFinder(runner, lang.L("Browse channels"), lang.L("Find a channel"), widgets.Space(), create)
	var entries []entry
	list := func(section, action string, channels []event.Channel, act func(id event.ChannelID, open func())) {
		for _, channel := range channels {
			open := func() {
				f.dialog.Close()
				b.OnOpen(channel.ID)
			}
			entries = append(entries, entry{
				section: section, name: channel.Name, detail: channel.About,
				mark:   func() fyne.CanvasObject { return widgets.NewIcon(look.ChannelIcon(channel), look.Dim) },
				action: action, act: func(fyne.CanvasObject) { act(channel.ID, open) },
			})
		}
	}
	list(lang.L("Open to join"), lang.L("Join"), b.Others, func(id event.ChannelID, open func()) {
		f.job.Run(lang.L("Joining…"), func(ctx context.Context) error { return b.Join(ctx, id) }, open)
	})
	list(lang.L("Your channels"), lang.L("View"), b.Joined, func(_ event.ChannelID, open func()) { open() })
	list(lang.L("Archived"), lang.L("View"), b.Archived, func(_ event.ChannelID, open func()) { open() })
	if len(entries) == 0 {
		f.job.Notice.Set(widgets.Info, lang.L("There are no channels yet. Make the first one."))
	}
	f.show(c, entries)
}
