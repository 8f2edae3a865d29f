package widgets

import (
	"fyne.io/fyne/v2"

	"buzz/ui/internal/look"
)

// A MenuItem is a row of a menu. One without an Action is a note, and the
// zero value is a divider.
type MenuItem struct {
	Label   string
	Icon    look.Icon
	Hint    string // a shortcut, shown at the right
	Checked bool
	Danger  bool // it destroys something
	Action  func()
}

// A Menu collects items in groups.
type Menu []MenuItem

// Add adds an item if it is offered.
func (m *Menu) Add(offered bool, icon look.Icon, label string, action func()) {
	if offered {
		*m = append(*m, MenuItem{Label: label, Icon: icon, Action: action})
	}
}

// AddDanger is Add for an item that destroys something.
func (m *Menu) AddDanger(offered bool, icon look.Icon, label string, action func()) {
	if offered {
		*m = append(*m, MenuItem{Label: label, Icon: icon, Action: action, Danger: true})
	}
}

// Divide ends a group, unless it is empty.
func (m *Menu) Divide() {
	if n := len(*m); n > 0 && (*m)[n-1].Label != "" {
		*m = append(*m, MenuItem{})
	}
}

// Items returns the items, with no divider at the end.
func (m Menu) Items() []MenuItem {
	if n := len(m); n > 0 && m[n-1].Label == "" {
		return m[:n-1]
	}
	return m
}

// ShowMenu opens a menu next to anchor. The arrow keys move through it, and
// a choice, Esc or a click elsewhere closes it.
func ShowMenu(anchor fyne.CanvasObject, items ...MenuItem) {
	c := CanvasOf(anchor)
	showMenu(c, anchor.Size().Width, func(size fyne.Size) fyne.Position { return beside(anchor, size, 0, c.Size()) }, items)
}

// ShowMenuAt is ShowMenu for a point in the window.
func ShowMenuAt(c fyne.Canvas, at fyne.Position, items ...MenuItem) {
	showMenu(c, 0, func(size fyne.Size) fyne.Position { return inside(at, size, c.Size()) }, items)
}

func showMenu(c fyne.Canvas, width float32, where func(fyne.Size) fyne.Position, items []MenuItem) {
	const minWidth, maxWidth, maxHeight = 248, 380, 560
	rows := Column(0)
	scroll := NewScroll(Pad(5, 5, rows))
	panel := NewCard(look.Background, scroll)
	menu := newOverlay(look.None, panel)
	for _, item := range items {
		switch {
		case item.Label == "":
			rows.Objects = append(rows.Objects, Pad(5, 0, NewDivider()))
		case item.Action == nil:
			rows.Objects = append(rows.Objects, Pad(4, 9, NewParagraph(item.Label, Caption)))
		default:
			row := NewPressable(item.content(), func() {
				menu.close()
				item.Action()
			})
			row.OnFocused = func() { scroll.Reveal(row) }
			rows.Objects = append(rows.Objects, row)
		}
	}
	width = min(max(minWidth, width), maxWidth)
	for _, item := range items {
		if item.Action != nil {
			width = min(max(width, Body.width(item.Label)+Caption.width(item.Hint)+80), maxWidth)
		}
	}
	size := fyne.NewSize(width, min(panel.HeightFor(width), maxHeight, c.Size().Height-2*edgeGap))
	at := where(size)
	menu.bounds = func(fyne.Size) (fyne.Position, fyne.Size) { return at, size }
	menu.onTapOutside = menu.close
	menu.open(c, func(key *fyne.KeyEvent) {
		switch key.Name {
		case fyne.KeyEscape:
			menu.close()
		case fyne.KeyDown:
			c.FocusNext()
		case fyne.KeyUp:
			c.FocusPrevious()
		}
	})
}

func (item MenuItem) content() fyne.CanvasObject {
	row, ink, style := Row(9), look.Dim, Body
	if item.Danger {
		ink, style = look.Bad, Body.In(look.Bad)
	}
	if item.Icon != look.NoIcon {
		row.Add(NewIcon(item.Icon, ink))
	}
	row.Add(Grow(NewLabel(item.Label, style)))
	if item.Hint != "" {
		row.Add(NewLabel(item.Hint, Caption))
	}
	if item.Checked {
		row.Add(NewIcon(look.IconCheck, look.AccentText))
	}
	return Pad(6, 9, row)
}
