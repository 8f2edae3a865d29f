// Package ask holds the small dialogs that put one question to the user.
package ask

import (
	"cmp"
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/ui/internal/task"
	"buzz/ui/internal/widgets"
)

// A Question is a dialog that stays open until its work has succeeded.
type Question struct {
	Title, Text string
	Body        []fyne.CanvasObject // below the text
	Fields      []*widgets.Field    // those in Body in which Enter answers; the first gets the keyboard
	Action      string
	Cancel      string // if not "Cancel"
	Danger      bool

	// Work reads the answer on the UI thread, and returns what to do with it in the background.
	Work func() (func(context.Context) error, error)
	// OnDone, if set, is told once the work has succeeded, and OnDeclined if the dialog closes before.
	OnDone, OnDeclined func()
}

// Do is a Work that has nothing to read.
func Do(work func(context.Context) error) func() (func(context.Context) error, error) {
	return func() (func(context.Context) error, error) { return work, nil }
}

// Show opens the dialog on c.
func (q Question) Show(c fyne.Canvas, runner *task.Runner) *widgets.Dialog {
	var dialog *widgets.Dialog
	job := runner.NewJob(func() { dialog.Refresh() })
	next := q.OnDeclined
	submit := func() {
		work, err := q.Work()
		if err != nil {
			job.Fail(err)
			return
		}
		job.Run(lang.L("One moment…"), work, func() {
			next = q.OnDone
			dialog.Close()
		})
	}
	body := widgets.Column(14)
	if q.Text != "" {
		body.Add(widgets.NewParagraph(q.Text, widgets.Body))
	}
	body.Objects = append(append(body.Objects, q.Body...), job.Notice)
	action := widgets.NewButton(q.Action, widgets.Primary, submit)
	if q.Danger {
		action.SetKind(widgets.Danger)
	}
	var first fyne.Focusable = action
	for i, f := range q.Fields {
		if f.OnSubmitted = func(string) { submit() }; i == 0 {
			first = f
		}
	}
	dialog = widgets.NewDialog(q.Title, 480, body, widgets.Space(),
		widgets.NewButton(cmp.Or(q.Cancel, lang.L("Cancel")), widgets.Outline, func() { dialog.Close() }), action)
	dialog.OnClosed = func() {
		if job.Reset(); next != nil {
			next()
		}
	}
	dialog.Show(c, first)
	return dialog
}

// WithText returns q with one field, whose text work is given.
func (q Question) WithText(legend, text string, work func(ctx context.Context, answer string) error) Question {
	field := widgets.NewField("").With(text)
	q.Body, q.Fields = append(q.Body, widgets.Labelled(legend, field)), []*widgets.Field{field}
	q.Work = func() (func(context.Context) error, error) {
		answer := field.Value()
		return func(ctx context.Context) error { return work(ctx, answer) }, nil
	}
	return q
}
