// Package channels holds the dialogs that make, find and change channels and
// direct conversations, and show who is in them. The functions that a dialog is
// given to do its work are called off the UI thread.
package channels

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/ui/internal/task"
	"buzz/ui/internal/widgets"
)

const dialogWidth = 500

// ShowCreate asks for a new channel, makes it with create, and tells
// onCreated which one it is.
func ShowCreate(c fyne.Canvas, runner *task.Runner,
	create func(context.Context, event.Channel) (event.ChannelID, error), onCreated func(event.ChannelID),
) {
	var dialog *widgets.Dialog
	job := runner.NewJob(func() { dialog.Refresh() })
	name := widgets.NewField(lang.L("For example, incidents"))
	about := widgets.NewField(lang.L("Optional"))
	access := accessChoices(false)
	style := widgets.NewChoices(0,
		widgets.Choice{Title: lang.L("Chat"), Detail: lang.L("Messages, one after another.")},
		widgets.Choice{Title: lang.L("Forum"), Detail: lang.L("Posts with titles, votes and answers.")},
	)
	submit := func() {
		clean, err := event.CleanChannelName(name.Value())
		if err != nil {
			job.Fail(err)
			dialog.Focus(name)
			return
		}
		channel := event.Channel{Name: clean, About: about.Value(), Private: access.Index() == 1, Type: []event.ChannelType{event.Stream, event.Forum}[style.Index()]}
		job.Run(lang.L("Creating the channel…"), func(ctx context.Context) (err error) {
			channel.ID, err = create(ctx, channel)
			return err
		}, func() {
			dialog.Close()
			onCreated(channel.ID)
		})
	}
	name.OnSubmitted = func(string) { submit() }
	about.OnSubmitted = name.OnSubmitted
	body := widgets.Column(16,
		widgets.Labelled(lang.L("Name"), name),
		widgets.Labelled(lang.L("What is it for?"), about),
		widgets.Labelled(lang.L("Who can see it"), access.Container),
		widgets.Labelled(lang.L("How it works"), style.Container),
		job.Notice,
	)
	dialog = widgets.NewDialog(lang.L("New channel"), dialogWidth, body, widgets.Space(),
		widgets.NewButton(lang.L("Cancel"), widgets.Outline, func() { dialog.Close() }),
		widgets.NewButton(lang.L("Create channel"), widgets.Primary, submit),
	)
	dialog.OnClosed = job.Reset
	dialog.Show(c, name)
}
