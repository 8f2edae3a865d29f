// Package agentform is the dialog that makes an agent or changes one.
package agentform

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/ui/internal/look"
	"buzz/ui/internal/say"
	"buzz/ui/internal/task"
	"buzz/ui/internal/widgets"
)

// Values are what the form asks for.
type Values struct {
	Name, Instructions string
	Channels           []event.ChannelID
	OwnerOnly          bool
	Harness            Harness
}

// A Form describes the dialog. Its functions are called off the UI thread.
type Form struct {
	// Agent is the agent to change, or empty for a new one.
	Agent    event.PubKey
	Values   Values
	Channels []event.Channel // those that the agent can be put in
	// KeyNote says where the agent's secrets are kept.
	KeyNote string
	// Test runs one real turn, and returns how long the answer took.
	Test func(context.Context, Values) (time.Duration, error)
	Save func(context.Context, Values) error
}

type view struct {
	Form
	dialog             *widgets.Dialog
	name, instructions *widgets.Field
	channels           *channelPicker
	audience           *widgets.Select
	harness            *harnessFields
	test, save         *task.Job
	// proven is the last harness known to answer. Any other is tested before
	// it is saved.
	proven *Harness
}

const everyone, ownerOnly = 0, 1

// Show opens the dialog on c.
func (f Form) Show(c fyne.Canvas, runner *task.Runner) {
	v := &view{
		Form:         f,
		name:         widgets.NewField(lang.L("For example, Scout")),
		instructions: widgets.NewTextArea(lang.L("For example: when someone reports an error, search our history for it."), 7),
	}
	relayout := func() { v.dialog.Refresh() }
	v.test, v.save = runner.NewJob(relayout), runner.NewJob(relayout)
	v.test.Retry = func() { v.runTest(nil) }
	v.name.SetText(f.Values.Name)
	v.name.OnSubmitted = func(string) { v.submit() }
	v.instructions.SetText(f.Values.Instructions)
	v.channels = newChannelPicker(f.Channels, f.Values.Channels, relayout)
	audience := everyone
	if f.Values.OwnerOnly {
		audience = ownerOnly
	}
	v.audience = widgets.NewSelect([]string{lang.L("Everyone in its channels"), lang.L("Only me")}, audience)
	v.harness = newHarnessFields(f.Values.Harness, v.offerTest, v.submit)

	title, action := lang.L("New agent"), lang.L("Create agent")
	if f.Agent != "" {
		title, action = lang.L("Edit {{.}}", f.Values.Name), lang.L("Save")
		v.proven = &f.Values.Harness
	}
	v.dialog = widgets.NewDialog(title, 900, v.body(),
		widgets.NewIcon(look.IconKey, look.Dim), widgets.Grow(widgets.NewParagraph(f.KeyNote, widgets.Caption)),
		widgets.NewButton(lang.L("Cancel"), widgets.Outline, func() { v.dialog.Close() }),
		widgets.NewButton(action, widgets.Primary, v.submit),
	)
	v.dialog.OnClosed = func() {
		v.test.Reset()
		v.save.Reset()
	}
	v.offerTest()
	v.dialog.Show(c, v.name)
}

func (v *view) body() fyne.CanvasObject {
	avatar := widgets.NewAvatar("", string(v.Agent), true, look.AvatarSize)
	who := widgets.Column(15,
		widgets.Labelled(lang.L("Name"), widgets.Row(8, avatar, widgets.Grow(v.name))),
		widgets.Labelled(lang.L("What should it do?"), v.instructions),
		widgets.Labelled(lang.L("Channels"), v.channels.content),
		widgets.Labelled(lang.L("Who can ask it"), v.audience),
	)
	how := widgets.Column(15, v.harness.content, v.test.Notice)
	return widgets.Column(16, widgets.Panes(32, widgets.Grow(who), widgets.Grow(how)), v.save.Notice)
}

func (v *view) values() Values {
	return Values{
		Name: v.name.Value(), Instructions: v.instructions.Value(), Channels: v.channels.ids(),
		OwnerOnly: v.audience.Index() == ownerOnly, Harness: v.harness.value(),
	}
}

// offerTest forgets the last test, which was of other settings.
func (v *view) offerTest() {
	v.test.Reset()
	v.test.Notice.Offer(widgets.Info, lang.L("A test asks it one short question."), lang.L("Test"), v.test.Retry)
	v.dialog.Refresh()
}

// runTest tests the harness, and calls passed, unless it is nil, if it answers.
func (v *view) runTest(passed func()) {
	v.test.Reset()
	if field, err := v.harness.missing(); err != nil {
		v.test.Notice.Set(widgets.Failure, say.Error(err))
		v.dialog.Refresh()
		v.dialog.Focus(field)
		return
	}
	values := v.values()
	var took time.Duration
	v.proven = nil
	v.test.Run(lang.L("Testing: waiting for its answer…"), func(ctx context.Context) (err error) {
		took, err = v.Test(ctx, values)
		return err
	}, func() {
		v.proven = &values.Harness
		seconds := max(took, 100*time.Millisecond).Round(100 * time.Millisecond).Seconds()
		v.test.Notice.Offer(widgets.Success, lang.L("Test passed: it answered in {{.}} s.", seconds), lang.L("Test again"), v.test.Retry)
		if passed != nil {
			passed()
		}
	})
}

func (v *view) submit() {
	if v.save.Running() {
		return
	}
	v.save.Reset()
	values := v.values()
	var err error
	if values.Name, err = event.CleanName(values.Name); err != nil {
		v.save.Fail(err)
		v.dialog.Focus(v.name)
		return
	}
	if v.proven == nil || *v.proven != values.Harness {
		v.runTest(v.submit)
		return
	}
	v.save.Run(lang.L("Saving {{.}}…", values.Name), func(ctx context.Context) error { return v.Save(ctx, values) }, v.dialog.Close)
}
