package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/ui/internal/look"
)

// A Dialog is a modal frame: a title, a body that scrolls when the window is
// too low, and a footer. Esc and its cross close it.
type Dialog struct {
	// OnClosed, if set, is told when the dialog has closed, for any reason.
	OnClosed func()

	overlay *overlay
}

// NewDialog returns a dialog of a width. The footer is a Row, and is left out
// if it would be empty.
func NewDialog(title string, width float32, body fyne.CanvasObject, footer ...fyne.CanvasObject) *Dialog {
	const margin = 16
	d := &Dialog{}
	cross := NewIconButton(look.IconX, lang.L("Close"), d.Close)
	parts := Column(0,
		Sized(0, look.HeaderHeight, Inset(0, 14, 0, 24, Row(8, Grow(NewLabel(title, Title)), cross))),
		NewDivider(),
		Grow(NewScroll(Inset(20, 24, 24, 24, body))),
	)
	if len(footer) > 0 {
		parts.Objects = append(parts.Objects, NewDivider(), Pad(14, 24, Row(8, footer...)))
	}
	panel := NewCard(look.Background, parts)
	d.overlay = newOverlay(look.Scrim, panel)
	d.overlay.bounds = func(window fyne.Size) (fyne.Position, fyne.Size) {
		w := min(width, window.Width-2*margin)
		h := min(panel.HeightFor(w), window.Height-2*margin)
		return fyne.NewPos(centred(w, window.Width), centred(h, window.Height)), fyne.NewSize(w, h)
	}
	return d
}

// Show opens the dialog on c, with the keyboard in first unless that is nil.
func (d *Dialog) Show(c fyne.Canvas, first fyne.Focusable) {
	d.overlay.open(c, func(key *fyne.KeyEvent) {
		if key.Name == fyne.KeyEscape {
			d.Close()
		}
	})
	d.Focus(first)
}

// Focus moves the keyboard to a control of the open dialog.
func (d *Dialog) Focus(control fyne.Focusable) {
	if control != nil && d.overlay.isOpen() {
		d.overlay.canvas.Focus(control)
	}
}

// Refresh lays the dialog out again after its content has changed.
func (d *Dialog) Refresh() {
	if d.overlay.isOpen() {
		d.overlay.Refresh()
	}
}

// Close closes the dialog if it is open.
func (d *Dialog) Close() {
	if !d.overlay.isOpen() {
		return
	}
	d.overlay.close()
	if d.OnClosed != nil {
		d.OnClosed()
	}
}
