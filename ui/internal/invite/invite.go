// Package invite is the dialog that makes a link for someone to join with.
package invite

import (
	"context"
	"math"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/client"
	"buzz/core/workspace"
	"buzz/ui/internal/look"
	"buzz/ui/internal/say"
	"buzz/ui/internal/task"
	"buzz/ui/internal/widgets"
)

// A Dialog describes the invite dialog of one community.
type Dialog struct {
	Community string
	// Hosting offers the choice of who can reach the community, and Network
	// is the answer so far.
	Hosting, Network bool
	// Create makes an invite for the usual time and any number of uses. It is called off the UI thread.
	Create    func(ctx context.Context, network bool) (client.Invite, error)
	Workspace *workspace.Workspace
}

// The limits that an invite can have. The first of each is the usual one.
var (
	lives = []time.Duration{0, time.Hour, 24 * time.Hour, 7 * 24 * time.Hour, 30 * 24 * time.Hour}
	uses  = []int{0, 1, 10, 50}
)

type view struct {
	Dialog
	dialog       *widgets.Dialog
	job          *task.Job
	result       *fyne.Container
	link, expiry *widgets.Label
	copy         *widgets.Button
	life, uses   *widgets.Select
	unused       string // the id of the invite that is shown, until it has been copied
}

// Show opens the dialog on c and makes a link at once.
func (d Dialog) Show(c fyne.Canvas, runner *task.Runner) {
	v := &view{Dialog: d, link: widgets.NewLabel("", widgets.Body), expiry: widgets.NewParagraph("", widgets.Caption)}
	v.job = runner.NewJob(func() { v.dialog.Refresh() })
	v.copy = widgets.NewButton("", widgets.Primary, v.copyLink)
	box := widgets.NewCard(look.Card, widgets.Pad(8, 10, v.link))
	box.Radius = look.RadiusControl
	v.result = widgets.Labelled(lang.L("Invite link"), widgets.Column(8, widgets.Panes(8, widgets.Grow(box), v.copy), v.expiry))

	body := widgets.Column(16, widgets.NewParagraph(lang.L("Send them this link. They paste it into Buzz and type their name."), widgets.Muted))
	if d.Hosting {
		body.Add(widgets.Labelled(lang.L("Who can reach the community"), v.reach()))
	}
	v.life = widgets.NewSelect([]string{lang.L("3 days"), lang.L("An hour"), lang.L("A day"), lang.L("A week"), lang.L("30 days")}, 0)
	v.uses = widgets.NewSelect([]string{lang.L("Any number of people"), lang.L("One person"), say.Text("%d people", uses[2]), say.Text("%d people", uses[3])}, 0)
	v.life.OnChanged, v.uses.OnChanged = func(int) { v.create() }, func(int) { v.create() }
	body.Add(widgets.Panes(8, widgets.Grow(widgets.Labelled(lang.L("Works for"), v.life)), widgets.Grow(widgets.Labelled(lang.L("Lets in"), v.uses))))
	body.Add(v.result)
	body.Add(v.job.Notice)
	v.dialog = widgets.NewDialog(lang.L("Invite people to {{.}}", d.Community), 540, body,
		widgets.Space(), widgets.NewButton(lang.L("Done"), widgets.Outline, func() { v.dialog.Close() }))
	v.dialog.OnClosed = v.job.Reset
	v.dialog.Show(c, nil)
	v.create()
}

func (v *view) reach() fyne.CanvasObject {
	const computer, network = 0, 1
	choices := widgets.NewChoices(computer,
		widgets.Choice{Title: lang.L("This computer"), Detail: lang.L("The link works only here.")},
		widgets.Choice{Title: lang.L("This network"), Detail: lang.L("Also others on your Wi-Fi or office network.")},
	)
	if v.Network {
		choices.Choose(network)
	}
	choices.OnChanged = func(index int) {
		v.Network = index == network
		v.create()
	}
	return choices.Container
}

func (v *view) create() {
	var invite client.Invite
	network, life, most, unused := v.Network, lives[v.life.Index()], uses[v.uses.Index()], v.unused
	v.unused = ""
	v.result.Hide()
	v.job.Reset()
	v.job.Retry = v.create
	v.job.Run(lang.L("Making a link…"), func(ctx context.Context) (err error) {
		v.revoke(ctx, unused)
		if invite, err = v.Create(ctx, network); err != nil || life == 0 && most == 0 {
			return err
		}
		usual := invite // which has settled who can reach the community, and where
		v.revoke(ctx, usual.ID())
		invite, err = v.Workspace.CreateInvite(ctx, life, most)
		invite.Address = usual.Address
		return err
	}, func() {
		v.unused = invite.ID()
		v.link.SetText(invite.Link())
		v.expiry.SetText(expiry(time.Until(invite.Expires)))
		v.copy.WithIcon(look.IconCopy).SetText(lang.L("Copy"))
		v.result.Show()
		v.dialog.Focus(v.copy)
	})
}

// revoke tidies away an invite that nobody has been given. If that fails, it expires unused.
func (v *view) revoke(ctx context.Context, id string) {
	if id != "" {
		_ = v.Workspace.RevokeInvite(ctx, id)
	}
}

func (v *view) copyLink() {
	v.unused = ""
	fyne.CurrentApp().Clipboard().SetContent(v.link.Text)
	v.copy.WithIcon(look.IconCheck).SetText(lang.L("Copied"))
	v.dialog.Refresh()
}

// expiry words how long a link has left.
func expiry(left time.Duration) string {
	switch hours := int(math.Round(left.Hours())); {
	case hours >= 48:
		return lang.L("Anyone with the link can join for the next {{.}} days.", (hours+12)/24)
	case hours >= 2:
		return lang.L("Anyone with the link can join for the next {{.}} hours.", hours)
	default:
		return lang.L("Anyone with the link can join for the next {{.}} minutes.", max(2, int(left.Minutes())))
	}
}
