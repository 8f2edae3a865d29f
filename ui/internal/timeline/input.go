package timeline

import (
	"math"

	"fyne.io/fyne/v2"
)

// lineStep is how far an arrow key scrolls.
const lineStep = 40

// Scrolled implements [fyne.Scrollable], which also makes Fyne clip the rows.
func (l *List[T]) Scrolled(e *fyne.ScrollEvent) {
	// Whole units keep text sharp; rounding outwards keeps a slow touchpad moving.
	dy := float64(e.Scrolled.DY)
	l.ScrollBy(-float32(math.Copysign(math.Ceil(math.Abs(dy)), dy)))
}

// TypedKey implements [fyne.Focusable].
func (l *List[T]) TypedKey(e *fyne.KeyEvent) {
	if l.TakeKey != nil && l.TakeKey(e.Name) {
		return
	}
	switch e.Name {
	case fyne.KeyUp:
		l.ScrollBy(-lineStep)
	case fyne.KeyDown:
		l.ScrollBy(lineStep)
	case fyne.KeyPageUp:
		l.Page(-1)
	case fyne.KeyPageDown:
		l.Page(1)
	case fyne.KeyHome:
		l.ScrollToStart()
	case fyne.KeyEnd:
		l.ScrollToEnd()
	default:
		if l.OnKey != nil {
			l.OnKey(e)
		}
	}
}

// TypedRune implements [fyne.Focusable].
func (l *List[T]) TypedRune(r rune) {
	if l.OnRune != nil {
		l.OnRune(r)
	}
}

// TypedShortcut implements [fyne.Shortcutable].
func (l *List[T]) TypedShortcut(s fyne.Shortcut) {
	if l.OnShortcut != nil {
		l.OnShortcut(s)
	}
}

// FocusGained implements [fyne.Focusable].
func (l *List[T]) FocusGained() { l.setFocused(true) }

// FocusLost implements [fyne.Focusable].
func (l *List[T]) FocusLost() { l.setFocused(false) }

func (l *List[T]) setFocused(focused bool) {
	if l.bar.setFocused(focused); l.OnFocus != nil {
		l.OnFocus(focused)
	}
}
