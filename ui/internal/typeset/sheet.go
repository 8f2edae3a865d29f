package typeset

import (
	"image/color"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
)

// A Sheet is a drawing of text and rectangles that reuses its objects from
// one drawing to the next. The zero value is empty.
type Sheet struct {
	Objects []fyne.CanvasObject // from back to front

	texts                []*canvas.Text
	rects                []*canvas.Rectangle
	usedTexts, usedRects int
}

// Clear starts a new drawing.
func (s *Sheet) Clear() {
	s.Objects, s.usedTexts, s.usedRects = s.Objects[:0], 0, 0
}

// Text draws text that starts at x and stands on baseline.
func (s *Sheet) Text(text string, font Font, c color.Color, x, baseline float32) {
	if s.usedTexts == len(s.texts) {
		s.texts = append(s.texts, &canvas.Text{})
	}
	t := s.texts[s.usedTexts]
	s.usedTexts++
	t.Text, t.TextSize, t.TextStyle, t.Color = Drawn(text), font.Size, font.Style, c
	// Fyne puts the baseline on the next whole pixel below the ascent.
	t.Move(fyne.NewPos(x, baseline-float32(math.Ceil(float64(font.Baseline())))))
	t.Resize(t.MinSize())
	s.Objects = append(s.Objects, t)
}

// Rect draws a plain rectangle, which the caller may then round or outline.
func (s *Sheet) Rect(fill color.Color, x, y, width, height float32) *canvas.Rectangle {
	if s.usedRects == len(s.rects) {
		s.rects = append(s.rects, &canvas.Rectangle{})
	}
	r := s.rects[s.usedRects]
	s.usedRects++
	r.FillColor, r.StrokeWidth, r.CornerRadius = fill, 0, 0
	r.Move(fyne.NewPos(x, y))
	r.Resize(fyne.NewSize(width, height))
	s.Objects = append(s.Objects, r)
	return r
}
