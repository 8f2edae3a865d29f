package conversation

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/ui/internal/composer"
	"buzz/ui/internal/look"
	"buzz/ui/internal/markdown"
	"buzz/ui/internal/timeline"
	"buzz/ui/internal/widgets"
)

// A pane is a timeline with a composer: a channel's, or a thread's.
type pane struct {
	view *View

	feed
	items    map[string]*item // as last shown, by key
	revision uint64
	clock    *time.Timer       // for when time alone changes a row
	people   []composer.Person // who can be mentioned; nil until asked for

	content    *fyne.Container
	stage      *fyne.Container // the list and what floats over it
	list       *timeline.List[entry]
	hover      *hoverLayer
	latest     *widgets.Box
	address    *widgets.Label
	bubble     *widgets.Box // around address
	notice     *widgets.Notice
	entrance   *fyne.Container // the composer, or the bar that leads to it
	composer   *composer.Composer
	joinBar    *widgets.Box
	joinText   *widgets.Label
	joinButton *widgets.Button
	selected   *markdown.View
}

func newPane(v *View, header fyne.CanvasObject) *pane {
	p := &pane{view: v, composer: composer.New(), notice: widgets.NewBanner()}
	p.list = timeline.New(func() timeline.Row[entry] { return newRow(p) })
	p.hover = newHoverLayer(p)
	p.address = widgets.NewLabel("", widgets.Caption)
	p.bubble = widgets.NewCard(look.Card, widgets.Pad(3, 8, p.address))
	p.bubble.Radius, p.bubble.Hidden = 6, true
	p.latest = widgets.NewFill(look.Card, widgets.NewButton(lang.L("Jump to latest"), widgets.Outline, func() {
		p.showLatest()
		p.focus()
	}).WithIcon(look.IconArrowDown).Small())
	p.latest.Radius, p.latest.Hidden = look.RadiusControl, true
	p.stage = container.New(stage{p}, p.list, p.hover.toolbar, p.hover, p.bubble, p.latest)

	p.joinText = widgets.NewParagraph("", widgets.Muted)
	p.joinButton = widgets.NewButton(lang.L("Join channel"), widgets.Primary, p.join)
	p.joinBar = widgets.NewCard(look.Card, widgets.Pad(12, 14, widgets.Row(12, widgets.Grow(p.joinText), p.joinButton)))
	p.entrance = widgets.Column(0, p.joinBar, p.composer)
	p.content = widgets.Column(0,
		widgets.Sized(0, look.HeaderHeight-1, header), widgets.NewDivider(), p.notice,
		widgets.Grow(p.stage),
		widgets.Inset(8, margin, 16, margin, p.entrance))

	p.list.OnMoved = p.moved
	p.list.OnNearTop, p.list.OnNearBottom = p.extend, p.extend
	p.list.OnKey, p.list.OnShortcut = p.typedKey, p.typedShortcut
	p.list.OnRune = func(r rune) {
		if p.composer.Visible() {
			p.composer.Type(r)
		}
	}
	p.composer.People, p.composer.OnSend = p.mentionable, p.send
	p.composer.OnChanged = func(text string) { v.keepDraft(p.place, text) }
	p.composer.OnKey, p.composer.OnShortcut = p.typedKey, p.typedShortcut
	p.composer.OnResize = p.relayout
	return p
}

func (p *pane) relayout() {
	rearrange(p.content)
	rearrange(p.entrance)
}

func (p *pane) joined() bool {
	c, _ := p.view.ws.Channel(p.place.Channel)
	return c.Joined
}

// updateEntrance offers a member the composer, and anyone else a way in.
func (p *pane) updateEntrance() {
	c, known := p.view.ws.Channel(p.place.Channel)
	p.people = nil
	if p.place.Root == "" {
		p.composer.SetPlaceholder(say("Message #%s", c.Name))
	} else {
		p.composer.SetPlaceholder(lang.L("Reply"))
	}
	if !c.Joined {
		p.joinText.SetText(say("You are looking into #%s. Join it to write here.", c.Name))
	}
	typing := p.composer.Focused()
	setShown(p.composer, c.Joined)
	setShown(p.joinBar, known && !c.Joined)
	p.relayout()
	if typing && !c.Joined && p.isOpen() {
		p.focus()
	}
}

func (p *pane) moved() {
	p.hover.update()
	setShown(p.latest, len(p.items) > 0 && !p.list.AtEnd())
	p.markRead()
}

// newText returns a view for the text of a message in this pane.
func (p *pane) newText() *markdown.View {
	text := markdown.NewView()
	text.OnLink = p.followLink
	text.OnLinkHover = p.showAddress
	text.OnSelect = func() {
		if p.selected != nil && p.selected != text {
			p.selected.ClearSelection()
		}
		p.selected = text
		widgets.CanvasOf(p.list).Focus(p.list)
	}
	return text
}

// showAddress tells where a link leads, since its label may claim anything.
func (p *pane) showAddress(address string) {
	if _, err := event.ParseLink(address); err == nil {
		address = lang.L("Go to this message")
	}
	p.address.SetText(clip(address))
	rearrange(p.stage)
	setShown(p.bubble, address != "")
}

func (p *pane) typedKey(key *fyne.KeyEvent) {
	switch {
	case key.Name == fyne.KeyPageUp:
		p.list.Page(-1)
	case key.Name == fyne.KeyPageDown:
		p.list.Page(1)
	case key.Name != fyne.KeyEscape:
		widgets.ForwardKey(p.list, key)
	case p.notice.Visible():
		p.dismiss()
	case p.view.thread.isOpen():
		p.view.closeThread()
	default:
		p.firstUnread, p.marked = "", ""
		p.showLatest()
		p.focus()
	}
}

func (p *pane) typedShortcut(shortcut fyne.Shortcut) {
	if s, ok := shortcut.(*fyne.ShortcutCopy); ok && p.selected != nil && p.selected.Selection() != "" {
		s.Clipboard.SetContent(p.selected.Selection())
		return
	}
	widgets.ForwardShortcut(p.list, shortcut)
}

// focus gives the keyboard to the composer, or to the list where there is none.
func (p *pane) focus() {
	switch c := widgets.CanvasOf(p.list); {
	case c == nil || !p.isOpen():
	case p.composer.Visible():
		p.composer.Focus()
	default:
		c.Focus(p.list)
	}
}

func (p *pane) toggleReceipt(answer event.ID) {
	p.opened[answer] = !p.opened[answer]
	p.render()
}

// tell shows a notice until its action is chosen. With no action it offers Dismiss.
func (p *pane) tell(tone widgets.Tone, text, action string, act func()) {
	if act == nil {
		action, act = lang.L("Dismiss"), func() {}
	}
	p.notice.Offer(tone, clip(text), action, func() {
		p.dismiss()
		p.focus()
		act()
	})
	p.relayout()
}

// complain shows why something failed. retry may be nil.
func (p *pane) complain(err error, retry func()) {
	p.tell(widgets.Failure, widgets.Explain(err), lang.L("Retry"), retry)
}

// report complains of err, if there is one.
func (p *pane) report(err error) {
	if err != nil {
		p.complain(err, nil)
	}
}

func (p *pane) dismiss() {
	if p.notice.Visible() {
		p.notice.Hide()
		p.relayout()
	}
}
