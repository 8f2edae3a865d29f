// Package document is the panel beside a channel that shows its canvas: to
// read, to edit with a preview, and to go back through.
package document

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"github.com/aymanbagabas/go-udiff"

	"buzz/core/event"
	"buzz/core/workspace"
	"buzz/ui/internal/composer"
	"buzz/ui/internal/look"
	"buzz/ui/internal/markdown"
	"buzz/ui/internal/say"
	"buzz/ui/internal/task"
	"buzz/ui/internal/widgets"
)

const (
	margin = 20
	// maxHistory is how many revisions can be gone back through.
	maxHistory = 200
)

// A Desk is what the panel needs of the window around it.
type Desk struct {
	Workspace *workspace.Workspace
	Runner    *task.Runner
	// KeepDraft saves a draft soon. Flush saves all now, and calls done when they are on disk.
	KeepDraft func(workspace.Place, string)
	Flush     func(done func())
	OnLink    func(address string)
	OnClose   func()
}

type mode uint8

const (
	reading mode = iota
	writing
	previewing
	saving   // nothing can be typed, as that would be based on a revision that is being replaced
	browsing // the history
)

// A Panel shows the canvas of one channel at a time.
type Panel struct {
	Content *fyne.Container

	desk      Desk
	channel   event.ChannelID
	mode      mode
	revisions []workspace.Revision // newest first; only the newest unless browsing
	loaded    bool
	picked    int // among revisions, while browsing
	edit      workspace.CanvasEdit
	read      *task.Task
	parse     *task.Task

	job        *task.Job
	tools, bar *fyne.Container
	body       *fyne.Container
	reader     *reader
	editor     *composer.Composer
}

// New returns a panel of no channel.
func New(desk Desk) *Panel {
	p := &Panel{desk: desk, reader: newReader(), editor: composer.NewDocument(), tools: widgets.Row(6), bar: widgets.Row(6), body: container.NewStack()}
	p.job = desk.Runner.NewJob(func() { widgets.Relayout(p.Content) })
	p.job.Notice = widgets.NewBanner()
	p.reader.text.OnLink, p.reader.OnKey = desk.OnLink, p.typedKey
	p.editor.SetPlaceholder(lang.L("Write in Markdown"))
	p.editor.OnSend, p.editor.OnKey = func(string) { p.save() }, p.typedKey
	p.editor.OnShortcut = func(s fyne.Shortcut) { widgets.ForwardShortcut(p.editor, s) }
	p.editor.OnChanged = func(text string) {
		p.edit.Text = text
		desk.KeepDraft(p.edit.Place(), text)
	}
	head := widgets.Row(6, widgets.Grow(widgets.NewLabel(lang.L("Canvas"), widgets.Title)), p.tools,
		widgets.NewIconButton(look.IconX, lang.L("Close canvas"), desk.OnClose))
	p.Content = widgets.Column(0, widgets.Sized(0, look.HeaderHeight-1, widgets.Inset(0, 14, 0, margin, head)), widgets.NewDivider(), p.job.Notice,
		widgets.Pad(10, margin, p.bar), widgets.Grow(p.body))
	return p
}

// Open shows a channel's canvas, or the edit of it that was left unsaved. With "" it shows nothing.
func (p *Panel) Open(channel event.ChannelID) {
	p.job.Reset()
	p.channel, p.mode, p.revisions, p.loaded = channel, reading, nil, false
	if channel == "" {
		return
	}
	p.show(reading)
	p.desk.Flush(func() {
		if draft, ok := p.desk.Workspace.CanvasDraft(channel); ok && channel == p.channel {
			p.startEdit(draft)
		}
	})
	p.Refresh()
}

// Refresh reads the canvas again.
func (p *Panel) Refresh() {
	if p.read != nil {
		p.read.Cancel()
	}
	channel, limit := p.channel, 1
	if p.mode == browsing {
		limit = maxHistory
	}
	var revisions []workspace.Revision
	p.read = p.desk.Runner.Go(func(ctx context.Context) (err error) {
		revisions, err = p.desk.Workspace.Revisions(ctx, channel, limit)
		return err
	}, func(err error) {
		switch {
		case channel != p.channel:
		case err != nil:
			p.job.Retry = p.Refresh
			p.job.Fail(err)
		case !p.loaded || !slices.Equal(revisions, p.revisions):
			p.picked = max(slices.IndexFunc(revisions, func(r workspace.Revision) bool { return r.ID == p.revision(p.picked).ID }), 0)
			p.revisions, p.loaded = revisions, true
			p.draw(true)
		}
	})
}

func (p *Panel) revision(index int) workspace.Revision {
	if index < len(p.revisions) {
		return p.revisions[index]
	}
	return workspace.Revision{}
}

// Focus gives the panel the keyboard.
func (p *Panel) Focus() {
	if p.mode == writing {
		p.editor.Focus()
	} else if c := widgets.CanvasOf(p.Content); c != nil {
		c.Focus(p.reader.List)
	}
}

// Stops returns where F6 stops in the panel.
func (p *Panel) Stops() []fyne.Focusable {
	if p.mode == writing {
		return []fyne.Focusable{p.editor.Target()}
	}
	return []fyne.Focusable{p.reader.List}
}

func (p *Panel) typedKey(key *fyne.KeyEvent) {
	switch {
	case key.Name == fyne.KeyReturn && p.mode == reading && p.writable():
		p.startEdit(p.fresh())
	case key.Name != fyne.KeyEscape:
		widgets.ForwardKey(p.Content, key)
	case p.mode == browsing:
		p.show(reading)
	default:
		p.desk.OnClose()
	}
}

func (p *Panel) writable() bool {
	c, _ := p.desk.Workspace.Channel(p.channel)
	return c.Writable() && p.loaded
}

func (p *Panel) show(m mode) {
	p.mode, p.picked = m, 0
	p.draw(false)
	p.Focus()
}

// typeset shows a document once it has been made in the background.
func (p *Panel) typeset(same bool, build func() *markdown.Document) {
	if p.parse != nil {
		p.parse.Cancel()
	}
	var doc *markdown.Document
	p.parse = p.desk.Runner.Go(func(context.Context) error {
		doc = build()
		return nil
	}, func(error) { p.reader.show(doc, same) })
	p.parse.Await(25 * time.Millisecond)
}

// draw builds the panel for its mode. If it only follows another's change, the view stays where it is.
func (p *Panel) draw(follows bool) {
	if follows && p.mode != reading && p.mode != browsing {
		return
	}
	p.tools.Objects, p.bar.Objects, p.body.Objects = nil, nil, []fyne.CanvasObject{p.reader.List}
	switch p.mode {
	case reading:
		p.drawReading(follows)
	case browsing:
		p.drawHistory(follows)
	case saving:
		text := p.edit.Text
		p.typeset(false, func() *markdown.Document { return markdown.Parse(text, nil) })
	default:
		p.drawEdit()
	}
	p.Content.Refresh()
}

func (p *Panel) drawReading(follows bool) {
	head := p.revision(0)
	p.typeset(follows, func() *markdown.Document { return markdown.Parse(head.Text, nil) })
	edit := widgets.NewButton(lang.L("Edit"), widgets.Outline, func() { p.startEdit(p.fresh()) }).WithIcon(look.IconPencil)
	edit.Hidden = !p.writable()
	switch {
	case !p.loaded:
		p.bar.Add(widgets.NewLabel(lang.L("Loading…"), widgets.Caption))
	case head.ID == "":
		edit.SetKind(widgets.Primary)
		edit.SetText(lang.L("Start writing"))
		p.body.Add(widgets.Column(0, widgets.Empty(look.IconFileText, lang.L("The canvas is empty"),
			lang.L("One page that everyone here can edit, for plans, notes and what was decided."), edit)))
	default:
		p.tools.Add(widgets.NewButton(lang.L("History"), widgets.Quiet, func() {
			p.revisions, p.loaded = nil, false
			p.show(browsing)
			p.Refresh()
		}).WithIcon(look.IconHistory))
		p.tools.Add(edit)
		p.bar.Add(widgets.Grow(widgets.NewLabel(say.Text("Edited by %s · %s", head.Author.Name, say.Moment(head.Time, time.Now())), widgets.Caption)))
	}
}

func (p *Panel) drawHistory(follows bool) {
	p.tools.Add(widgets.NewButton(lang.L("Back"), widgets.Quiet, func() { p.show(reading) }).WithIcon(look.IconArrowLeft))
	if len(p.revisions) == 0 {
		return
	}
	var names []string
	for _, r := range p.revisions {
		names = append(names, r.Author.Name+" · "+say.Moment(r.Time, time.Now()))
	}
	names[0] = say.Text("%s (current)", names[0])
	which := widgets.NewSelect(names, p.picked)
	which.OnChanged = func(index int) {
		p.picked = index
		p.draw(false)
		p.Focus()
	}
	picked, before := p.revision(p.picked), p.revision(p.picked+1)
	restore := widgets.NewButton(lang.L("Restore"), widgets.Outline, func() {
		p.publish(workspace.CanvasEdit{Channel: p.channel, Base: p.revision(0).ID, Text: picked.Text}, lang.L("That version is the canvas again."))
	})
	restore.Hidden = p.picked == 0 || !p.writable()
	p.bar.Objects = []fyne.CanvasObject{widgets.Grow(which), restore}
	same := lang.L("This version has the same text as the one before.")
	p.typeset(follows, func() *markdown.Document {
		const header = len("--- \n+++ \n")
		if diff := udiff.Unified("", "", before.Text+when(before.Text != "", "\n"), picked.Text+"\n"); diff != "" {
			return markdown.Diff(strings.TrimPrefix(hunkHeader.ReplaceAllString(diff[header:], " …"), " …\n"))
		}
		return markdown.Plain(same)
	})
}

var hunkHeader = regexp.MustCompile(`(?m)^@@.*$`)

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}
