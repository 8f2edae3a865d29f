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
