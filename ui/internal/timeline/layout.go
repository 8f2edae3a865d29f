package timeline

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
)

// nearRows is how few unseen items may be left at an end before the list asks for more.
const nearRows = 20

// layout works out which rows are in view, starting from the anchor, and places them.
func (l *List[T]) layout() {
	size := l.Size()
	l.shown = l.shown[:0]
	if len(l.content.Items) > 0 && size.Width > 0 && size.Height > 0 {
		l.fill(l.firstInView())
		l.anchor = l.steadiest(l.shown)
	}

	l.objects = l.objects[:0]
	for _, p := range l.shown {
		row := l.rows.show(l.content.Items[p.index], size.Width)
		row.Move(fyne.NewPos(0, p.y))
		row.Resize(fyne.NewSize(size.Width, l.height(p.index)))
		row.Expose(-p.y, size.Height-p.y)
		l.objects = append(l.objects, row)
	}
	l.rows.recycleUnshown()
	l.placeScrollbar()
	canvas.Refresh(l)

	l.askForMore()
	if l.OnMoved != nil {
		l.OnMoved()
	}
}

func (l *List[T]) height(index int) float32 {
	return l.rows.height(l.content.Items[index], l.Size().Width)
}

// firstInView returns the place of the top row, such that no space is left
// at either edge while there are rows to fill it.
func (l *List[T]) firstInView() place {
	count, viewport := len(l.content.Items), l.Size().Height
	end := place{count, viewport}

	first := end
	if !l.following {
		first = l.settle(place{min(l.anchor.index, count-1), l.anchor.y})
		first.y = min(first.y, 0)
		below := first
		for below.index < count && below.y <= viewport {
			below = place{below.index + 1, below.y + l.height(below.index)}
		}
		l.following = below.index == count && below.y <= viewport
	}
	if l.following {
		first = l.settle(end)
		// The last row of a window is not the end: rows that are added after
		// it must not pull the view along.
		l.following = !l.content.MoreBelow && !l.Steady
	}
	if l.TopAligned {
		first.y = min(first.y, 0)
	}
	return first
}

// settle walks from p to the row that covers the top edge, or to the nearest there is.
func (l *List[T]) settle(p place) place {
	for p.index > 0 && p.y > 0 {
		p = place{p.index - 1, p.y - l.height(p.index-1)}
	}
	for p.index < len(l.content.Items)-1 && p.y+l.height(p.index) <= 0 {
		p = place{p.index + 1, p.y + l.height(p.index)}
	}
	return p
}

func (l *List[T]) fill(p place) {
	for p.index < len(l.content.Items) && p.y < l.Size().Height {
		l.shown = append(l.shown, p)
		p = place{p.index + 1, p.y + l.height(p.index)}
	}
}

// steadiest picks the row to tie the view to: the first that starts in view,
// since the hidden part of a row above it may grow or shrink.
func (l *List[T]) steadiest(places []place) place {
	best := places[0]
	for _, p := range places {
		if l.content.Items[p.index].Floating {
			continue
		}
		if best = p; p.y >= 0 {
			break
		}
	}
	return best
}

// hidden returns how many rows lie above and below the view, parts of rows included.
func (l *List[T]) hidden() (above, below float32) {
	if len(l.shown) == 0 {
		return 0, 0
	}
	first, last := l.shown[0], l.shown[len(l.shown)-1]
	above = float32(first.index) + max(0, -first.y)/l.height(first.index)
	overhang := last.y + l.height(last.index) - l.Size().Height
	below = float32(len(l.content.Items)-1-last.index) + max(0, overhang)/l.height(last.index)
	return above, below
}

func (l *List[T]) askForMore() {
	// New rows would move the scrollbar from under the pointer.
	if len(l.shown) == 0 || l.bar.dragging {
		return
	}
	above, below := l.hidden()
	if l.content.MoreAbove && !l.askedAbove && above < nearRows && l.OnNearTop != nil {
		l.askedAbove = true
		l.OnNearTop()
	}
	if l.content.MoreBelow && !l.askedBelow && below < nearRows && l.OnNearBottom != nil {
		l.askedBelow = true
		l.OnNearBottom()
	}
}

// placeScrollbar counts in rows, because most heights are never measured.
func (l *List[T]) placeScrollbar() {
	above, below := l.hidden()
	if above+below == 0 {
		return
	}
	size := l.Size()
	l.bar.Move(fyne.NewPos(size.Width-barWidth, 0))
	l.bar.Resize(fyne.NewSize(barWidth, size.Height))
	l.bar.set(above/(above+below), size.Height/(l.rows.meanHeight()*float32(len(l.content.Items))))
	l.objects = append(l.objects, l.bar)
}

func (l *List[T]) scrollToFraction(fraction float32) {
	if fraction >= 1 || len(l.shown) == 0 {
		l.ScrollToEnd()
		return
	}
	// The point that far through the items goes that far down the view.
	at := fraction * float32(len(l.content.Items))
	index := min(int(at), len(l.content.Items)-1)
	y := fraction*l.Size().Height - (at-float32(index))*l.height(index)
	l.moveTo(place{index, float32(int(y))})
}
