package conversation

import (
	"cmp"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/core/workspace"
	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

// card puts content on a card. Unlike a Box it is all containers, so that the
// hover layer can find the buttons in it.
func card(fill look.Role, content fyne.CanvasObject) *fyne.Container {
	layers := widgets.Pad(0, 0, widgets.NewCard(fill, nil))
	layers.Objects = append(layers.Objects, content)
	return layers
}

// iconLine is an icon and a caption that wraps beside it.
func iconLine(icon look.Icon, role look.Role, text string) *fyne.Container {
	return widgets.Panes(8,
		widgets.Column(0, widgets.Inset(1, 0, 1, 0, widgets.NewIcon(icon, role))),
		widgets.Grow(widgets.NewParagraph(clip(text), widgets.Caption)))
}

// clip shortens a text that an agent or a relay chose, for use as a caption.
func clip(text string) string {
	const most = 600
	count := 0
	for i := range text {
		if count++; count > most {
			return text[:i] + "…"
		}
	}
	return text
}

func linkButton(text string, onTapped func()) *widgets.Button {
	return widgets.NewButton(text, widgets.Link, onTapped).Small()
}

// banner builds the entries that run across the pane.
func (p *pane) banner(e entry) fyne.CanvasObject {
	stroke := func(role look.Role) fyne.CanvasObject {
		return widgets.Grow(widgets.Sized(0, 1, widgets.NewFill(role, nil)))
	}
	switch e.kind {
	case dayEntry:
		return widgets.Inset(10, 0, 2, 0, widgets.Row(8, stroke(look.Line), widgets.NewLabel(e.text, widgets.Legend.In(look.Dim)), stroke(look.Line)))
	case newEntry:
		return widgets.Inset(8, 0, 2, 0, widgets.Row(8, stroke(look.Accent), widgets.NewLabel(e.text, widgets.Legend.In(look.AccentText))))
	case repliesEntry:
		return widgets.Inset(8, 0, 4, 0, widgets.Row(8, widgets.NewLabel(e.text, widgets.Caption), stroke(look.Line)))
	case introEntry:
		return p.introPart(e.intro)
	}
	return widgets.Pad(14, 0, widgets.NewParagraph(e.text, widgets.Caption.Centered()))
}

func (p *pane) introPart(in intro) fyne.CanvasObject {
	icon := widgets.NewIcon(look.ChannelIcon(in.Private), look.AccentText)
	icon.Side = 24
	badge := widgets.NewFill(look.Selected, widgets.Sized(48, 48, icon))
	badge.Radius = 12
	title := widgets.Title
	title.Size = 20
	purpose := cmp.Or(in.About, lang.L("A place for people and agents to work together."))
	column := widgets.Column(6,
		widgets.Inset(0, 0, 6, 0, widgets.Row(0, badge)),
		widgets.NewParagraph(say("This is the start of #%s", in.Name), title),
		widgets.NewParagraph(clip(purpose), widgets.Muted))

	var actions []fyne.CanvasObject
	if v := p.view; in.vacant {
		if v.OnInvite != nil {
			actions = append(actions, widgets.NewButton(lang.L("Invite people"), widgets.Primary, v.OnInvite).WithIcon(look.IconUserPlus))
		}
		if v.OnNewAgent != nil {
			actions = append(actions, widgets.NewButton(lang.L("New agent"), widgets.Outline, v.OnNewAgent).WithIcon(look.IconBot))
		}
	}
	if len(actions) > 0 {
		column.Objects = append(column.Objects, widgets.Inset(8, 0, 0, 0, widgets.Flow(8, actions...)))
	}
	return widgets.Inset(28, 0, 12, 0, column)
}

// sendingLine tells why one of my posts has not arrived.
func (p *pane) sendingLine(m workspace.Message) fyne.CanvasObject {
	if m.Refusal == "" {
		return iconLine(look.IconClock, look.Dim, lang.L("Will be sent when this community is back in reach."))
	}
	return widgets.Column(4,
		iconLine(look.IconCircleAlert, look.Bad, say("Not sent. %s", m.Refusal)),
		widgets.Inset(0, 0, 0, 20, widgets.Row(4,
			linkButton(lang.L("Retry"), func() { p.retry(m) }),
			linkButton(lang.L("Copy text"), func() { copyText(withNames(m)) }),
			linkButton(lang.L("Discard"), func() { p.discard(m) }))))
}

func copyText(text string) { fyne.CurrentApp().Clipboard().SetContent(text) }

// A footer is a post's reactions and the way into its thread.
type footer struct {
	channel   event.ChannelID
	id        event.ID
	reactions []workspace.Reaction
	summary   summary
}

// maxChips bounds the work that a flood of different reactions can cause.
const maxChips = 24

func (p *pane) footerPart(f footer) fyne.CanvasObject {
	var parts []fyne.CanvasObject
	for _, r := range f.reactions[:min(len(f.reactions), maxChips)] {
		style := widgets.Caption.In(look.Text)
		style.Bold = r.Mine
		chip := widgets.NewPressable(widgets.Pad(3, 8, widgets.Row(4,
			widgets.NewLabel(emojiWords(r.Emoji), widgets.Caption.In(look.Text)),
			widgets.NewLabel(strconv.Itoa(len(r.People)), style),
		)), func() { p.react(f.channel, f.id, r.Emoji) })
		chip.Border, chip.Radius, chip.Tooltip = look.Line, 12, listWords(r.People)
		if r.Mine {
			chip.Fill, chip.Border = look.Selected, look.AccentText
		}
		parts = append(parts, chip)
	}
	if s := f.summary; s.count != "" {
		faces := widgets.Row(3)
		for _, who := range s.repliers {
			faces.Objects = append(faces.Objects, widgets.NewAvatar(who.Name, string(who.Key), who.Agent, 20))
		}
		parts = append(parts, widgets.NewPressable(widgets.Inset(2, 8, 2, 2, widgets.Row(8,
			faces, widgets.NewLabel(s.count, widgets.Legend.In(look.Link)), widgets.NewLabel(s.detail, widgets.Caption),
		)), func() { p.view.openThread(s.thread, "", true) }))
	}
	return widgets.Flow(6, parts...)
}
