package widgets

import (
	"fyne.io/fyne/v2"

	"buzz/ui/internal/look"
)

// A Kind is how much a button stands out.
type Kind int

// The kinds of button.
const (
	Outline Kind = iota
	Primary      // the one action that a screen is for
	Quiet        // no outline, dim text
	Link         // reads as a link in the text around it
	Danger       // destroys something
)

// A Button is a Pressable with a text, an icon or both.
type Button struct {
	Pressable
	kind  Kind
	small bool
	label *Label
	icon  *Icon
	frame *fyne.Container
}

// NewButton returns a button with a text.
func NewButton(text string, kind Kind, onTapped func()) *Button {
	b := &Button{kind: kind, label: NewLabel(text, Body), icon: NewIcon(look.NoIcon, look.Text)}
	b.frame = Pad(0, 0, Center(Row(7, b.icon, b.label)))
	b.extend(b, b.frame, onTapped)
	b.restyle()
	return b
}

// NewIconButton returns a quiet square button. The tooltip names its action.
func NewIconButton(icon look.Icon, tooltip string, onTapped func()) *Button {
	b := NewButton("", Quiet, onTapped).WithIcon(icon)
	b.Tooltip = tooltip
	return b
}

// WithIcon puts an icon before the text, or changes it, and returns b.
func (b *Button) WithIcon(icon look.Icon) *Button {
	b.icon.Icon = icon
	b.Refresh()
	return b
}

// Small makes b compact, for use beside captions, and returns it.
func (b *Button) Small() *Button {
	b.small = true
	b.Refresh()
	return b
}

// Text returns the button's text.
func (b *Button) Text() string { return b.label.Text }

// SetText changes the button's text.
func (b *Button) SetText(text string) {
	b.label.Text = text
	b.Refresh()
}

// SetKind changes how much the button stands out.
func (b *Button) SetKind(kind Kind) {
	b.kind = kind
	b.Refresh()
}

// CreateRenderer implements fyne.Widget.
func (b *Button) CreateRenderer() fyne.WidgetRenderer { return newPainted(b.layers, b.restyle) }

func (b *Button) restyle() {
	style, vertical, horizontal := Body, float32(6), float32(13)
	if b.small {
		style.Size, vertical, horizontal = look.SizeSmall, 3, 9
	}
	b.Fill, b.Border = look.None, look.None
	switch b.kind {
	case Outline:
		b.Border = look.Line
	case Primary:
		b.Fill, style.Role, style.Bold = look.Accent, look.OnAccent, true
	case Danger:
		b.Fill, b.Border, style.Role, style.Bold = look.BadWash, look.Bad, look.Bad, true
	case Quiet:
		style.Role = look.Dim
	case Link:
		style.Role, vertical, horizontal = look.Link, 1, 4
	}
	if b.Disabled() {
		style.Role = look.Dim
		if b.kind == Primary {
			b.Fill = look.Line
		}
	}
	if b.label.Text == "" {
		if b.kind == Outline { // as tall as one with a text
			vertical += 2
		}
		horizontal = vertical
	}
	b.label.Style, b.label.Hidden = style, b.label.Text == ""
	b.icon.Role, b.icon.Hidden = style.Role, b.icon.Icon == look.NoIcon
	b.frame.Layout = frame{top: vertical, right: horizontal, bottom: vertical, left: horizontal}
	b.label.Refresh()
	b.paint()
}
