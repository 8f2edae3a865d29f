package widgets

import (
	"iter"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

func visible(objects []fyne.CanvasObject) iter.Seq[fyne.CanvasObject] {
	return func(yield func(fyne.CanvasObject) bool) {
		for _, o := range objects {
			if o.Visible() && !yield(o) {
				return
			}
		}
	}
}

// Column stacks objects from the top, each as wide as the column. Hidden ones
// take no room, and one marked with Grow takes the height that is left.
func Column(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(column{gap}, objects...)
}

type column struct{ gap float32 }

func (c column) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	spare := size.Height + c.gap
	for o := range visible(objects) {
		spare -= c.gap
		if !grows(o) {
			spare -= HeightFor(o, size.Width)
		}
	}
	var y float32
	for o := range visible(objects) {
		height := max(spare, 0)
		if !grows(o) {
			height = HeightFor(o, size.Width)
		}
		place(o, 0, y, size.Width, height)
		y += height + c.gap
	}
}

func (c column) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for o := range visible(objects) {
		s := o.MinSize()
		size = fyne.NewSize(max(size.Width, s.Width), size.Height+s.Height+c.gap)
	}
	size.Height = max(size.Height-c.gap, 0)
	return size
}

func (c column) heightFor(objects []fyne.CanvasObject, width float32) (height float32) {
	for o := range visible(objects) {
		height += HeightFor(o, width) + c.gap
	}
	return max(height-c.gap, 0)
}

// Row sets objects side by side, each centred in the row's height. Those
// marked with Grow share the width that is left.
func Row(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(row{gap: gap}, objects...)
}

// Panes is a Row whose objects are all as high as the row.
func Panes(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(row{gap: gap, stretch: true}, objects...)
}

type row struct {
	gap     float32
	stretch bool
}

// widths yields each visible object with its share of the row's width.
func (r row) widths(objects []fyne.CanvasObject, total float32) iter.Seq2[fyne.CanvasObject, float32] {
	spare, growing := total+r.gap, float32(0)
	for o := range visible(objects) {
		spare -= r.gap
		if grows(o) {
			growing++
		} else {
			spare -= o.MinSize().Width
		}
	}
	return func(yield func(fyne.CanvasObject, float32) bool) {
		for o := range visible(objects) {
			var width float32
			if grows(o) {
				width = max(spare/growing, 0)
			} else {
				width = o.MinSize().Width
			}
			if !yield(o, width) {
				return
			}
		}
	}
}

func (r row) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	var x float32
	for o, width := range r.widths(objects, size.Width) {
		height := size.Height
		if !r.stretch {
			height = HeightFor(o, width)
		}
		place(o, x, centred(height, size.Height), width, height)
		x += width + r.gap
	}
}

func (r row) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for o := range visible(objects) {
		s := o.MinSize()
		size = fyne.NewSize(size.Width+s.Width+r.gap, max(size.Height, s.Height))
	}
	size.Width = max(size.Width-r.gap, 0)
	return size
}

func (r row) heightFor(objects []fyne.CanvasObject, width float32) (height float32) {
	for o, share := range r.widths(objects, width) {
		height = max(height, HeightFor(o, share))
	}
	return height
}

// Flow sets objects side by side and starts a new line when one is full.
func Flow(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(&flow{gap: gap}, objects...)
}

type flow struct {
	gap   float32
	width float32 // at the last layout
}

func (f *flow) arrange(objects []fyne.CanvasObject, width float32, put func(o fyne.CanvasObject, x, y, w, h float32)) (height float32) {
	var x, y float32
	for o := range visible(objects) {
		s := o.MinSize()
		if x > 0 && x+s.Width > width {
			x, y = 0, height+f.gap
		}
		put(o, x, y, min(s.Width, width), s.Height)
		x, height = x+s.Width+f.gap, max(height, y+s.Height)
	}
	return height
}

func (f *flow) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	f.width = size.Width
	f.arrange(objects, size.Width, place)
}

func (f *flow) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, f.heightFor(objects, f.width))
}

func (f *flow) heightFor(objects []fyne.CanvasObject, width float32) float32 {
	return f.arrange(objects, width, func(fyne.CanvasObject, float32, float32, float32, float32) {})
}
