package channels

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/ui/internal/task"
	"buzz/ui/internal/widgets"
)

// An entry is a row of a finder.
type entry struct {
	section      string // entries of one section follow each other
	name, detail string
	mark         func() fyne.CanvasObject
	action       string // the text of its button, if it has one
	act          func(button fyne.CanvasObject)
}

// A finder is a dialog with a list that typing narrows. Enter acts on the
// first entry that is left.
type finder struct {
	dialog  *widgets.Dialog
	job     *task.Job
	filter  *widgets.Field
	list    *fyne.Container
	scroll  *widgets.Scroll
	entries []entry
	first   func(fyne.CanvasObject)
}

func newFinder(runner *task.Runner, title, placeholder string, footer ...fyne.CanvasObject) *finder {
	const listHeight = 340
	f := &finder{filter: widgets.NewField(placeholder), list: widgets.Column(2)}
	f.scroll = widgets.NewScroll(widgets.Inset(0, 6, 0, 0, f.list))
	f.job = runner.NewJob(func() { f.dialog.Refresh() })
	f.filter.OnChanged = func(string) { f.draw() }
	f.filter.OnSubmitted = func(string) {
		if f.first != nil && f.filter.Value() != "" {
			f.first(f.filter)
		}
	}
	body := widgets.Column(10, f.filter, f.job.Notice, widgets.Sized(0, listHeight, f.scroll))
	f.dialog = widgets.NewDialog(title, dialogWidth, body, footer...)
	f.dialog.OnClosed = f.job.Reset
	return f
}

func (f *finder) show(c fyne.Canvas, entries []entry) {
	f.entries = entries
	f.draw()
	f.dialog.Show(c, f.filter)
}

func (f *finder) draw() {
	const maxRows = 60 // keeps typing quick in a large community
	want := strings.ToLower(strings.TrimLeft(f.filter.Value(), "#@"))
	f.list.Objects, f.first = nil, nil
	add := func(o fyne.CanvasObject) { f.list.Objects = append(f.list.Objects, o) }
	note := func(text string) { add(widgets.Pad(16, 0, widgets.NewParagraph(text, widgets.Muted.Centered()))) }
	section, inSection := "", 0
	for _, e := range f.entries {
		if !strings.Contains(strings.ToLower(e.name), want) {
			continue
		}
		if e.section != section {
			section, inSection = e.section, 0
			add(widgets.Inset(8, 0, 2, 0, widgets.NewLabel(section, widgets.Legend)))
		}
		if inSection++; inSection <= maxRows {
			add(f.row(e))
		} else if inSection == maxRows+1 {
			note(lang.L("There are more. Type a name to find one."))
		}
		if f.first == nil {
			f.first = e.act
		}
	}
	if len(f.list.Objects) == 0 && want != "" {
		note(lang.L("Nothing here is called “{{.}}”.", f.filter.Value()))
	}
	f.dialog.Refresh()
}

func (f *finder) row(e entry) fyne.CanvasObject {
	text := widgets.Column(0, widgets.NewLabel(e.name, widgets.Strong))
	if e.detail != "" {
		text.Add(widgets.NewLabel(e.detail, widgets.Caption))
	}
	row := widgets.Row(10, e.mark(), widgets.Grow(text))
	if e.act != nil {
		button := widgets.NewButton(e.action, widgets.Outline, nil).Small()
		button.OnTapped = func() { e.act(button) }
		button.OnFocused = func() { f.scroll.Reveal(row) }
		row.Add(button)
	}
	return widgets.Sized(0, 42, row)
}
