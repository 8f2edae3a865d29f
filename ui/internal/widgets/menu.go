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
	Action  func()
}

// ShowMenu opens a menu next to anchor. The arrow keys move through it, and
// a choice, Esc or a click elsewhere closes it.
func ShowMenu(anchor fyne.CanvasObject, items ...MenuItem) {
	const minWidth, maxHeight = 248, 400
	c := CanvasOf(anchor)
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
	width := max(minWidth, anchor.Size().Width)
	size := fyne.NewSize(width, min(panel.HeightFor(width), maxHeight))
	at := beside(anchor, size, 0, c.Size())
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
	row := Row(9)
	if item.Icon != look.NoIcon {
		row.Add(NewIcon(item.Icon, look.Dim))
	}
	row.Add(Grow(NewLabel(item.Label, Body)))
	if item.Hint != "" {
		row.Add(NewLabel(item.Hint, Caption))
	}
	if item.Checked {
		row.Add(NewIcon(look.IconCheck, look.AccentText))
	}
	return Pad(6, 9, row)
}
