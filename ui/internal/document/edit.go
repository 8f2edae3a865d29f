package document

import (
	"context"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/workspace"
	"buzz/ui/internal/ask"
	"buzz/ui/internal/markdown"
	"buzz/ui/internal/widgets"
)

// fresh returns an edit that has changed nothing yet.
func (p *Panel) fresh() workspace.CanvasEdit {
	return workspace.CanvasEdit{Channel: p.channel, Base: p.revision(0).ID, Text: p.revision(0).Text}
}

func (p *Panel) startEdit(edit workspace.CanvasEdit) {
	p.edit = edit
	p.job.Reset()
	p.editor.SetText(edit.Text)
	p.show(writing)
}

func (p *Panel) drawEdit() {
	p.tools.Add(widgets.NewButton(lang.L("Discard"), widgets.Quiet, p.discard))
	p.tools.Add(widgets.NewButton(lang.L("Save"), widgets.Primary, p.save))
	for m, title := range []string{writing: lang.L("Write"), previewing: lang.L("Preview")} {
		if title != "" {
			tab := widgets.NewTab(func() { p.show(mode(m)) })
			widgets.Tab{Title: title}.Draw(tab, mode(m) == p.mode)
			p.bar.Add(tab)
		}
	}
	if text := p.edit.Text; p.mode == previewing {
		p.typeset(false, func() *markdown.Document { return markdown.Parse(text, nil) })
	} else {
		p.body.Objects = []fyne.CanvasObject{widgets.Inset(0, margin, 16, margin, p.editor)}
	}
}

func (p *Panel) discard() {
	place := p.edit.Place()
	drop := func() {
		p.desk.KeepDraft(place, "")
		p.job.Reset()
		p.show(reading)
	}
	if p.edit.Text == p.revision(0).Text {
		drop()
		return
	}
	ask.Question{
		Title: lang.L("Discard your changes?"), Text: lang.L("The canvas stays as it was last saved."), Action: lang.L("Discard"), Danger: true,
		Work: ask.Do(func(context.Context) error { return nil }), OnDone: drop,
	}.Show(widgets.CanvasOf(p.Content), p.desk.Runner)
}

func (p *Panel) save() {
	edit := p.edit
	p.show(saving)
	p.desk.Flush(func() {
		if edit.Channel == p.channel {
			p.publish(edit, "")
		}
	})
}

// publish saves an edit, and then says success unless that is empty.
func (p *Panel) publish(edit workspace.CanvasEdit, success string) {
	ws, version := p.desk.Workspace, lang.L("**Version by %s:**")
	me, clashed := ws.Me().Name, false
	p.job.Retry = p.save
	if success != "" {
		p.job.Retry = nil
	}
	var failure error
	p.job.Run(lang.L("Saving…"), func(ctx context.Context) error {
		clashed, failure = ws.SaveCanvas(ctx, edit, func(mine, theirs string, they workspace.Person) string {
			return "\n---\n" + fmt.Sprintf(version, they.Name) + "\n" + theirs + "\n" + fmt.Sprintf(version, me) + "\n" + mine + "\n---\n"
		})
		return nil
	}, func() {
		if failure != nil {
			if p.job.Fail(failure); p.mode == saving {
				p.show(writing)
			}
			return
		}
		p.loaded = false // so that it is not edited before the new revision has been read
		p.show(reading)
		p.Refresh()
		dismiss := p.job.Reset
		switch {
		case clashed:
			p.job.Notice.Offer(widgets.Info, lang.L("Someone changed the same lines while you wrote. Both versions are kept, so edit the canvas to settle on one."), lang.L("Dismiss"), dismiss)
		case success != "":
			p.job.Notice.Offer(widgets.Success, success, lang.L("Dismiss"), dismiss)
		}
	})
}
