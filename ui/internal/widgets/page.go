package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"buzz/ui/internal/look"
)

// Page fills the window with the app's mark, a heading and a lead above a
// narrow column of parts.
func Page(heading, lead string, parts ...fyne.CanvasObject) fyne.CanvasObject {
	const width, markSide = 480, 64
	mark := canvas.NewImageFromResource(look.AppIcon)
	mark.SetMinSize(fyne.NewSquareSize(markSide))
	top := Column(6,
		Inset(0, 0, 14, 0, Center(mark)),
		NewParagraph(heading, Heading.Centered()),
		Inset(0, 0, 16, 0, NewParagraph(lead, Muted.Centered())),
	)
	column := Column(12, append([]fyne.CanvasObject{top}, parts...)...)
	return NewFill(look.Sidebar, NewScroll(Center(Inset(16, 0, 16, 0, Sized(width, 0, column)))))
}

// Empty tells what a list that has nothing in it is for, above some first actions.
func Empty(icon look.Icon, title, purpose string, actions ...fyne.CanvasObject) fyne.CanvasObject {
	mark := NewIcon(icon, look.AccentText)
	mark.Side = 24
	badge := NewFill(look.Selected, Sized(48, 48, mark))
	badge.Radius = 12
	return Pad(40, 12, Column(6,
		Inset(0, 0, 8, 0, Center(badge)), NewParagraph(title, Title.Centered()), NewParagraph(purpose, Muted.Centered()),
		Inset(10, 0, 0, 0, Center(Row(8, actions...)))))
}
