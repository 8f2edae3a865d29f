// Package timeline is a virtual list for conversations. Rows may have any
// height, only those in view exist as objects, and the scroll position is tied
// to a row, so that nothing which happens elsewhere moves what is being read.
//
// Everything here belongs to the UI thread.
package timeline

import (
	"iter"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// An Item is one entry of a [List].
type Item[T any] struct {
	// Key identifies the item for as long as it exists. It is unique in a list.
	Key string
	// Revision must change whenever Value would be drawn differently.
	Revision uint64
	// Floating marks an item, such as a divider, that can change places among
	// its neighbours. The view is never tied to one if it has a choice.
	Floating bool
	Value    T
}

// A Row draws one item at a time, and is reused for others.
type Row[T any] interface {
	fyne.CanvasObject
	// Bind shows value at the given width and returns the height that it needs.
	Bind(value T, width float32) float32
	// Expose tells which part of the row is in view, in its own coordinates,
	// so that a very tall row can leave the rest undrawn.
	Expose(top, bottom float32)
}

// Content is what a [List] shows.
type Content[T any] struct {
	Items []Item[T]
	// MoreAbove and MoreBelow tell that Items is a window on a longer history.
	MoreAbove, MoreBelow bool
}

// A List shows items from top to bottom. While its end is in view, it follows
// the end.
type List[T any] struct {
	widget.BaseWidget

	// TopAligned puts content that is shorter than the list at the top rather
	// than at the bottom.
	TopAligned bool
	// Steady keeps the list from following its end.
	Steady bool
	// OnNearTop and OnNearBottom ask for more items. Each is called at most
	// once for one Content, and must not call the list before it returns.
	OnNearTop, OnNearBottom func()
	// OnMoved is called after rows may have changed places.
	OnMoved func()
	// OnFocus is told when the keyboard comes and goes.
	OnFocus func(focused bool)
	// TakeKey is offered each key first, and reports whether it used it.
	TakeKey func(fyne.KeyName) bool
	// OnKey, OnRune and OnShortcut get the input that the focused list does not use.
	OnKey      func(*fyne.KeyEvent)
	OnRune     func(rune)
	OnShortcut func(fyne.Shortcut)

	content Content[T]
	index   map[string]int
	rows    pool[T]
	bar     *scrollbar

	following bool    // the end is held at the bottom edge, and anchor is unused
	anchor    place   // otherwise, the row that keeps its place
	shown     []place // the rows in view, from the top
	objects   []fyne.CanvasObject

	askedAbove, askedBelow bool
}

// A place is the distance of an item's top from the top of the list.
type place struct {
	index int
	y     float32
}

// New returns an empty list that makes its rows with newRow.
func New[T any](newRow func() Row[T]) *List[T] {
	l := &List[T]{following: true, rows: newPool(newRow)}
	l.bar = newScrollbar(l.scrollToFraction, l.layout)
	l.ExtendBaseWidget(l)
	return l
}

// Update replaces the content and keeps what is in view where it is.
func (l *List[T]) Update(c Content[T]) {
	old := l.content.Items
	l.setContent(c)
	var survivors []place
	for _, p := range l.shown {
		if i, ok := l.index[old[p.index].Key]; ok {
			survivors = append(survivors, place{i, p.y})
		}
	}
	if len(survivors) > 0 {
		l.anchor = l.steadiest(survivors)
	} else if l.anchor.index < len(old) {
		if i, ok := l.index[old[l.anchor.index].Key]; ok {
			l.anchor.index = i
		}
	}
	l.layout()
}

// Reset replaces the content and shows the item with the given key near the
// top, or the end if there is no such item.
func (l *List[T]) Reset(c Content[T], key string) {
	l.setContent(c)
	if !l.ScrollTo(key) {
		l.ScrollToEnd()
	}
}

func (l *List[T]) setContent(c Content[T]) {
	l.content = c
	l.index = make(map[string]int, len(c.Items))
	for i, item := range c.Items {
		l.index[item.Key] = i
	}
	l.rows.forgetAllBut(l.index)
	l.askedAbove, l.askedBelow = false, false
}

// ScrollTo shows an item near the top, under a little of what came before it.
// It reports whether the list has that item.
func (l *List[T]) ScrollTo(key string) bool {
	i, ok := l.index[key]
	if ok {
		l.moveTo(place{i, float32(int(l.Size().Height / 5))})
	}
	return ok
}

// ScrollToStart shows the first item.
func (l *List[T]) ScrollToStart() { l.moveTo(place{}) }

// Reveal scrolls as little as it takes to show an item, or at least its top.
func (l *List[T]) Reveal(key string) {
	i, ok := l.index[key]
	if !ok || len(l.shown) == 0 {
		return
	}
	lowest := max(l.Size().Height-l.height(i), 0)
	switch first, last := l.shown[0], l.shown[len(l.shown)-1]; {
	case i < first.index, i == first.index && first.y < 0:
		l.moveTo(place{i, 0})
	case i > last.index, i == last.index && last.y > lowest:
		l.moveTo(place{i, lowest})
	}
}

// Items returns what the list was last given.
func (l *List[T]) Items() []Item[T] { return l.content.Items }

// ScrollToEnd shows the last item and follows those that come after it.
func (l *List[T]) ScrollToEnd() {
	l.following = true
	l.layout()
}

// ScrollBy moves the view towards the end, or towards the start if distance is negative.
func (l *List[T]) ScrollBy(distance float32) {
	if len(l.shown) > 0 && distance != 0 {
		l.moveTo(place{l.anchor.index, l.anchor.y - distance})
	}
}

// Page scrolls by a number of screens, which overlap a little.
func (l *List[T]) Page(screens float32) {
	l.ScrollBy(screens * l.Size().Height * 0.875)
}

// AtEnd reports whether the end of the whole history is in view.
func (l *List[T]) AtEnd() bool {
	return l.following && !l.content.MoreBelow
}

// Shown yields the items in view with their rows, from the top.
func (l *List[T]) Shown() iter.Seq2[Item[T], Row[T]] {
	return func(yield func(Item[T], Row[T]) bool) {
		for _, p := range l.shown {
			item := l.content.Items[p.index]
			if !yield(item, l.rows.bound[item.Key].row) {
				return
			}
		}
	}
}

func (l *List[T]) moveTo(p place) {
	l.following, l.anchor = false, p
	l.layout()
}

// CreateRenderer implements [fyne.Widget].
func (l *List[T]) CreateRenderer() fyne.WidgetRenderer { return renderer[T]{l} }

type renderer[T any] struct{ list *List[T] }

func (r renderer[T]) Destroy()                     {}
func (r renderer[T]) Layout(fyne.Size)             { r.list.layout() }
func (r renderer[T]) MinSize() fyne.Size           { return fyne.NewSquareSize(lineStep) }
func (r renderer[T]) Objects() []fyne.CanvasObject { return r.list.objects }

// Refresh binds and measures everything again, as a new theme requires.
func (r renderer[T]) Refresh() {
	r.list.rows.forgetAllBut(nil)
	r.list.layout()
	r.list.bar.Refresh()
}
