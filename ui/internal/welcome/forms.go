package welcome

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

// A form is a page that asks for a few things and acts on them.
type form struct {
	heading, lead string
	questions     []question
	action, busy  string
	// work is called with the answers, in the order of the questions.
	work func(ctx context.Context, answers []string) error
}

type question struct {
	legend  string
	field   *widgets.Field
	missing string // said when the field is left empty
}

func (v *View) askName() question {
	return question{lang.L("Your name"), v.name, lang.L("Type your name first.")}
}

func (v *View) showJoin(link, community string) {
	heading := lang.L("Join the community")
	if community != "" {
		heading = lang.L("Join {{.}}", community)
	}
	v.showForm(form{
		heading: heading, lead: lang.L("Others will see your name beside what you write."),
		questions: []question{v.askName()},
		action:    lang.L("Join"), busy: lang.L("Joining…"),
		work: func(ctx context.Context, answers []string) error { return v.actions.Join(ctx, link, answers[0]) },
	})
}

func (v *View) showCreate() {
	v.showForm(form{
		heading: lang.L("Start your own"), lead: lang.L("It runs on this computer, and you choose who gets in."),
		questions: []question{
			{lang.L("Community name"), v.community, lang.L("Give the community a name first.")},
			v.askName(),
		},
		action: lang.L("Create community"), busy: lang.L("Setting things up…"),
		work: func(ctx context.Context, answers []string) error {
			return v.actions.Create(ctx, answers[0], answers[1])
		},
	})
}

func (v *View) showRestore() {
	v.showForm(form{
		heading: lang.L("Use your account"), lead: lang.L("You keep your name, your channels and your history."),
		questions: []question{
			{lang.L("Secret key"), v.secret, lang.L("Paste your secret key first.")},
			{lang.L("Invite link or community address"), v.link, lang.L("Paste an invite link or the community's address first.")},
		},
		action: lang.L("Sign in"), busy: lang.L("Signing in…"),
		work: func(ctx context.Context, answers []string) error {
			return v.actions.Restore(ctx, answers[1], answers[0])
		},
	})
}

func (v *View) showForm(f form) {
	submit := func() {
		var answers []string
		for _, q := range f.questions {
			if !v.filled(q.field, q.missing) {
				return
			}
			answers = append(answers, q.field.Value())
		}
		v.job.Run(f.busy, func(ctx context.Context) error { return f.work(ctx, answers) }, v.OnDone)
	}
	body := widgets.Column(16)
	for i, q := range f.questions {
		body.Add(widgets.Labelled(q.legend, q.field))
		q.field.OnSubmitted = func(string) {
			// Enter goes on to a question that is still open before it submits.
			if next := i + 1; next < len(f.questions) && q.field.Value() != "" && f.questions[next].field.Value() == "" {
				widgets.CanvasOf(q.field).Focus(f.questions[next].field)
				return
			}
			submit()
		}
	}
	body.Add(v.job.Notice)
	body.Add(widgets.Sized(0, look.ControlHeight, widgets.NewButton(f.action, widgets.Primary, submit)))
	parts := []fyne.CanvasObject{card(body)}
	if v.KeyNote != "" {
		parts = append(parts, widgets.NewParagraph(v.KeyNote, widgets.Caption.Centered()))
	}
	back := widgets.NewButton(lang.L("Back"), widgets.Link, v.Back).WithIcon(look.IconArrowLeft)
	parts = append(parts, widgets.Pad(7, 0, widgets.Center(back)))
	v.show(widgets.Page(f.heading, f.lead, parts...), f.questions[0].field, v.showChoices)
}
