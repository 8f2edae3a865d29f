package channels

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/ui/internal/task"
	"buzz/ui/internal/widgets"
)

// A Member is a person or an agent of the community.
type Member struct {
	Key       event.PubKey
	Name      string
	Detail    string
	Agent     bool
	InChannel bool
}

// Members is the dialog that shows who is in a channel and adds others.
type Members struct {
	Channel string
	Members []Member
	Add     func(context.Context, event.PubKey) error
}

// Show opens the dialog on c.
func (m Members) Show(c fyne.Canvas, runner *task.Runner) {
	f := newFinder(runner, lang.L("Members of #{{.}}", m.Channel), lang.L("Find a person or an agent"))
	f.show(c, m.entries(f))
}

func (m Members) entries(f *finder) []entry {
	var inside, outside []entry
	for i, member := range m.Members {
		e := entry{
			section: lang.L("In this channel"), name: member.Name, detail: member.Detail,
			mark: func() fyne.CanvasObject { return widgets.NewAvatar(member.Name, string(member.Key), member.Agent, 32) },
		}
		if member.InChannel {
			inside = append(inside, e)
			continue
		}
		e.section, e.action = lang.L("Not in it yet"), lang.L("Add")
		e.act = func() {
			f.job.Run(lang.L("Adding {{.}}…", member.Name), func(ctx context.Context) error { return m.Add(ctx, member.Key) }, func() {
				m.Members[i].InChannel = true
				f.job.Notice.Set(widgets.Success, lang.L("{{.}} is in the channel now.", member.Name))
				f.entries = m.entries(f)
				f.filter.SetText("")
				f.draw()
				f.dialog.Focus(f.filter)
			})
		}
		outside = append(outside, e)
	}
	return append(inside, outside...)
}
