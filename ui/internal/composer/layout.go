package composer

import (
	"math"

	"fyne.io/fyne/v2"

	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

// HeightFor implements [widgets.Wrapper].
func (c *Composer) HeightFor(width float32) float32 {
	return c.problemHeight(width) + c.editor.setWidth(width) + toolbarHeight
}

func (c *Composer) problemHeight(width float32) float32 {
	if c.problemRow.Hidden {
		return 0
	}
	return widgets.HeightFor(c.problemRow, width) + gap
}

func (c *Composer) resized() {
	size := c.Size()
	if size.Width == 0 {
		return
	}
	if !c.document && c.HeightFor(size.Width) != size.Height && c.OnResize != nil {
		c.OnResize()
	}
	c.layout(c.Size())
}

func (c *Composer) layout(size fyne.Size) {
	if size.Width <= 0 {
		return
	}
	top := c.problemHeight(size.Width)
	if rows := max(int((size.Height-top-padTop-toolbarHeight)/look.LineHeight), 1); c.document && rows != c.editor.rows {
		c.editor.rows = rows
		c.editor.showCaret()
	}
	c.problemRow.Resize(fyne.NewSize(size.Width, max(top-gap, 0)))
	c.card.Move(fyne.NewPos(0, top))
	c.card.Resize(size.SubtractWidthHeight(0, top))
	c.editor.Move(fyne.NewPos(0, top))
	c.editor.Resize(fyne.NewSize(size.Width, c.editor.setWidth(size.Width)+gap))
	c.toolbar.Move(fyne.NewPos(7, size.Height-toolbarHeight+gap+1))
	c.toolbar.Resize(fyne.NewSize(size.Width-14, toolbarHeight-2*gap-2))
	c.placeCompletion()
}

// placeCompletion puts the popup above the box, or in a document by the caret.
func (c *Composer) placeCompletion() {
	if c.document {
		c.completion.place(fyne.NewPos(padX, c.editor.caretY()), c.Size().Width, 0)
	} else {
		c.completion.place(c.card.Position(), c.Size().Width, -math.MaxFloat32)
	}
}

// CreateRenderer implements [fyne.Widget].
func (c *Composer) CreateRenderer() fyne.WidgetRenderer {
	return renderer{c, []fyne.CanvasObject{c.problemRow, c.card, c.editor, c.toolbar, c.completion.popup}}
}

type renderer struct {
	composer *Composer
	objects  []fyne.CanvasObject
}

func (r renderer) Destroy()                     {}
func (r renderer) Layout(size fyne.Size)        { r.composer.layout(size) }
func (r renderer) Objects() []fyne.CanvasObject { return r.objects }

func (r renderer) MinSize() fyne.Size {
	if r.composer.document {
		return fyne.NewSquareSize(100)
	}
	return fyne.NewSize(200, r.composer.editor.height()+toolbarHeight)
}

func (r renderer) Refresh() {
	for _, o := range r.objects {
		o.Refresh()
	}
}
