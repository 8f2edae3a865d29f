package widgets

import (
	"fyne.io/fyne/v2"

	"buzz/ui/internal/look"
)

// A Toggle is a box that can be ticked, with a text.
type Toggle struct {
	Pressable
	// OnChanged, if set, is told of each change that the user makes.
	OnChanged func(on bool)

	on  bool
	box *Icon
}

// NewToggle returns a Toggle with a text in a style.
func NewToggle(text string, style Style, on bool) *Toggle {
	t := &Toggle{box: NewIcon(look.NoIcon, look.Dim)}
	t.extend(t, Pad(4, 4, Row(8, t.box, NewLabel(text, style))), func() {
		if t.Set(!t.on); t.OnChanged != nil {
			t.OnChanged(t.on)
		}
	})
	t.Set(on)
	return t
}

// On reports whether it is ticked.
func (t *Toggle) On() bool { return t.on }

// Set ticks or clears it, without telling OnChanged.
func (t *Toggle) Set(on bool) {
	if t.on = on; on {
		t.box.Set(look.IconSquareCheck, look.AccentText)
	} else {
		t.box.Set(look.IconSquare, look.Dim)
	}
}

// A Tab is one of some views, of which one is shown.
type Tab struct {
	Title string
	Icon  look.Icon
	Count int // of what is new in it
}

// NewTab returns the button of a tab.
func NewTab(onTapped func()) *Pressable { return NewPressable(Space(), onTapped) }

// Draw makes a button from NewTab stand for t.
func (t Tab) Draw(button *Pressable, current bool) {
	style := Muted
	if button.Fill = look.None; current {
		button.Fill, style = look.Selected, Strong
	}
	var parts []fyne.CanvasObject
	if t.Icon != look.NoIcon {
		parts = append(parts, NewIcon(t.Icon, style.Role))
	}
	if parts = append(parts, NewLabel(t.Title, style)); t.Count > 0 {
		parts = append(parts, NewCount(t.Count))
	}
	button.SetContent(Pad(5, 10, Row(8, parts...)))
}

// NewChip returns a small rounded button with a text and a cross, for something that a click removes.
func NewChip(text string, onTapped func()) *Pressable {
	chip := NewPressable(Inset(3, 6, 3, 10, Row(5, NewLabel(text, Caption.In(look.Text)), NewIcon(look.IconX, look.Dim))), onTapped)
	chip.Fill, chip.Radius = look.Selected, 12
	return chip
}
