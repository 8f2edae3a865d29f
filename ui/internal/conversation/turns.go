package conversation

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/ui/internal/look"
	"buzz/ui/internal/markdown"
	"buzz/ui/internal/say"
	"buzz/ui/internal/widgets"
)

// turnsPart tells, under a mention, what has become of it.
func (b *board) turnsPart(turns []turn) fyne.CanvasObject {
	var parts []fyne.CanvasObject
	for _, t := range turns {
		icon, role, words := t.status()
		line := iconLine(icon, role, words)
		if t.State == event.TurnWorking || t.State == event.TurnQueued {
			line = widgets.Row(8, widgets.NewIcon(icon, role), widgets.NewLabel(clip(words), widgets.Caption))
			if b != b.view.thread.board && t.State == event.TurnWorking {
				line.Objects = append(line.Objects, linkButton(lang.L("Watch"), func() { b.view.openThread(t.thread, "", false) }))
			} else if t.MayStop && !t.stopping {
				line.Objects = append(line.Objects, linkButton(lang.L("Stop"), func() { b.stop(t) }))
			}
		}
		parts = append(parts, line)
		for _, r := range t.requests {
			parts = append(parts, b.permissionPart(r))
		}
	}
	return widgets.Column(6, parts...)
}

func (b *board) permissionPart(r request) fyne.CanvasObject {
	switch r.outcome {
	case allowed:
		return iconLine(look.IconShieldCheck, look.Good, say.Text("%s allowed: %s", r.approver, r.Title))
	case denied:
		return iconLine(look.IconX, look.Bad, say.Text("%s denied: %s", r.approver, r.Title))
	case expired:
		return iconLine(look.IconClock, look.Dim, say.Text("Not approved in time: %s", r.Title))
	case withdrawn:
		return iconLine(look.IconX, look.Dim, say.Text("No longer asked: %s", r.Title))
	}
	column := widgets.Column(8,
		widgets.Row(8, widgets.NewIcon(look.IconShieldCheck, look.AccentText),
			widgets.Grow(widgets.NewLabel(lang.L("Approval needed"), widgets.Strong))),
		b.exactText(markdown.Plain(r.Title)))
	if r.Detail != "" {
		column.Objects = append(column.Objects, b.exactText(markdown.Code(r.Detail)))
	}
	if r.Mine {
		column.Objects = append(column.Objects, widgets.Row(8,
			widgets.NewButton(lang.L("Allow once"), widgets.Primary, func() { b.decide(r, true) }),
			widgets.NewButton(lang.L("Deny"), widgets.Outline, func() { b.decide(r, false) })))
		column.Objects = append(column.Objects, widgets.NewLabel(say.Text("Only you can decide · %s", r.remaining), widgets.Caption))
	} else {
		column.Objects = append(column.Objects, widgets.NewParagraph(say.Text("Waiting for %s · %s", r.approver, r.remaining), widgets.Caption))
	}
	return card(look.Card, widgets.Pad(12, 14, column))
}

// exactText shows all of a document inside a layout: what is to be approved is never cut short.
func (b *board) exactText(doc *markdown.Document) fyne.CanvasObject {
	text := b.newText()
	text.SetWhole(doc)
	return text
}

// A receipt is what an agent did to come to an answer.
type receipt struct {
	answer event.ID
	event.Receipt
	opened bool
}

func (b *board) receiptPart(r receipt) fyne.CanvasObject {
	line := iconLine(look.IconReceiptText, look.Good, receiptWords(r.Receipt))
	if len(r.Actions) == 0 {
		return widgets.Pad(2, 0, line)
	}
	toggle := widgets.NewPressable(widgets.Pad(2, 0, line), func() { b.toggleReceipt(r.answer) })
	toggle.Radius = 4
	if !r.opened {
		toggle.Tooltip = lang.L("Show what the agent did")
		return toggle
	}
	return widgets.Column(4, toggle, card(look.Card, widgets.Pad(10, 12, steps(r.Actions))))
}

func steps(actions []event.Action) fyne.CanvasObject {
	column := widgets.Column(2)
	for _, a := range actions {
		var line fyne.CanvasObject
		switch {
		case a.Failed:
			line = iconLine(look.IconX, look.Bad, say.Text("Failed: %s", a.Summary))
		case a.Running:
			line = iconLine(look.IconEllipsis, look.Dim, a.Summary)
		default:
			line = iconLine(look.IconCheck, look.Good, a.Summary)
		}
		column.Objects = append(column.Objects, line)
	}
	return column
}

// maxLiveSteps is how many of its latest steps a live card lists.
const maxLiveSteps = 6

// A liveCard shows an agent at work. It changes every second, so it keeps its buttons.
type liveCard struct {
	board    *board
	turn     turn
	title    *widgets.Label
	stop     *widgets.Button
	head     fyne.CanvasObject
	steps    memo[[]event.Action]
	requests memo[[]request]
}

func newLiveCard(b *board) *liveCard {
	c := &liveCard{board: b, title: widgets.NewLabel("", widgets.Strong)}
	c.stop = widgets.NewButton(lang.L("Stop"), widgets.Outline, func() { b.stop(c.turn) }).Small()
	c.head = widgets.Row(8, widgets.NewIcon(look.IconLoader, look.Agent), widgets.Grow(c.title), c.stop)
	return c
}

func (c *liveCard) show(t turn) fyne.CanvasObject {
	c.turn, c.stop.Hidden = t, !t.MayStop || t.stopping
	switch {
	case t.stopping:
		c.title.SetText(lang.L("Stopping…"))
	case t.needsApproval():
		c.title.SetText(say.Text("Waiting · %s", t.elapsed))
	default:
		c.title.SetText(say.Text("Working · %s", t.elapsed))
	}
	inside := widgets.Column(6, c.head)
	actions := t.Receipt.Actions
	if earlier := len(actions) - maxLiveSteps; earlier > 0 {
		inside.Objects = append(inside.Objects, widgets.NewLabel(say.Count(earlier, "1 earlier step", "%d earlier steps"), widgets.Caption))
		actions = actions[earlier:]
	}
	if len(actions) > 0 {
		inside.Objects = append(inside.Objects, c.steps.get(actions, steps))
	}
	whole := widgets.Column(6, card(look.Card, widgets.Pad(12, 14, inside)))
	if len(t.requests) > 0 {
		whole.Objects = append(whole.Objects, c.requests.get(t.requests, func(requests []request) fyne.CanvasObject {
			column := widgets.Column(6)
			for _, r := range requests {
				column.Objects = append(column.Objects, c.board.permissionPart(r))
			}
			return column
		}))
	}
	return whole
}
