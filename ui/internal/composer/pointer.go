package composer

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"buzz/ui/internal/look"
	"buzz/ui/internal/typeset"
)

// MouseDown implements [desktop.Mouseable].
func (e *editor) MouseDown(m *desktop.MouseEvent) {
	e.owner.Focus()
	if m.Button != desktop.MouseButtonPrimary {
		return
	}
	offset := e.offsetAt(m.Position)
	if start, end := e.selection(); time.Since(e.lastClick) > fyne.CurrentApp().Driver().DoubleTapDelay() || offset < start || offset > end {
		e.clicks = 0
	}
	e.clicks, e.lastClick = e.clicks+1, time.Now()
	e.edit(func() {
		switch e.clicks {
		case 1:
			e.moveTo(offset, m.Modifier&fyne.KeyModifierShift != 0)
		case 2:
			e.selectRange(typeset.WordAt(e.text, offset))
		default:
			e.selectRange(0, len(e.text))
		}
	})
}

// MouseUp implements [desktop.Mouseable].
func (e *editor) MouseUp(*desktop.MouseEvent) {}

// Dragged implements [fyne.Draggable].
func (e *editor) Dragged(d *fyne.DragEvent) {
	e.edit(func() { e.moveTo(e.offsetAt(d.Position), true) })
}

// DragEnd implements [fyne.Draggable].
func (e *editor) DragEnd() {}

// Scrolled implements [fyne.Scrollable].
func (e *editor) Scrolled(s *fyne.ScrollEvent) {
	e.wheel -= s.Scrolled.DY / look.LineHeight
	lines := int(e.wheel)
	e.wheel -= float32(lines)
	e.scrollTo(e.first + lines)
}

// TappedSecondary implements [fyne.SecondaryTappable].
func (e *editor) TappedSecondary(p *fyne.PointEvent) {
	app := fyne.CurrentApp()
	item := func(label string, s fyne.Shortcut) *fyne.MenuItem {
		return fyne.NewMenuItem(label, func() { e.TypedShortcut(s) })
	}
	widget.ShowPopUpMenuAtPosition(fyne.NewMenu("",
		item(lang.L("Cut"), &fyne.ShortcutCut{Clipboard: app.Clipboard()}),
		item(lang.L("Copy"), &fyne.ShortcutCopy{Clipboard: app.Clipboard()}),
		item(lang.L("Paste"), &fyne.ShortcutPaste{Clipboard: app.Clipboard()}),
		item(lang.L("Select all"), &fyne.ShortcutSelectAll{}),
	), app.Driver().CanvasForObject(e), p.AbsolutePosition)
}

// Cursor implements [desktop.Cursorable].
func (e *editor) Cursor() desktop.Cursor { return desktop.TextCursor }
