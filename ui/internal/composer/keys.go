package composer

import (
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"buzz/ui/internal/emoji"
)

// TypedRune implements [fyne.Focusable].
func (e *editor) TypedRune(r rune) {
	e.edit(func() {
		if start := signAt(e.state); r == ':' && start != noneStarted && e.text[start] == ':' {
			if meant := emoji.ByCode(e.text[start+1 : e.caret]); meant != "" {
				e.selectRange(start, e.caret)
				e.insert(meant)
				return
			}
		}
		e.typeRune(r)
	})
}

// KeyDown implements [desktop.Keyable]. Fyne tells of Shift in no other way.
func (e *editor) KeyDown(k *fyne.KeyEvent) { e.shift = e.shift || isShift(k) }

// KeyUp implements [desktop.Keyable].
func (e *editor) KeyUp(k *fyne.KeyEvent) { e.shift = e.shift && !isShift(k) }

func isShift(k *fyne.KeyEvent) bool {
	return k.Name == desktop.KeyShiftLeft || k.Name == desktop.KeyShiftRight
}

// AcceptsTab implements [fyne.Tabbable].
func (e *editor) AcceptsTab() bool { return e.owner.completion.open() }

// TypedKey implements [fyne.Focusable].
func (e *editor) TypedKey(k *fyne.KeyEvent) {
	if e.owner.takeKey(k.Name, e.shift) {
		return
	}
	start, end := e.selection()
	collapse := start != end && !e.shift
	e.edit(func() {
		switch k.Name {
		case fyne.KeyReturn, fyne.KeyEnter:
			e.insert("\n")
		case fyne.KeyBackspace:
			e.erase(e.before())
		case fyne.KeyDelete:
			e.erase(e.after())
		case fyne.KeyLeft:
			if !collapse {
				start = e.before()
			}
			e.moveTo(start, e.shift)
		case fyne.KeyRight:
			if !collapse {
				end = e.after()
			}
			e.moveTo(end, e.shift)
		case fyne.KeyUp:
			e.moveTo(e.offsetIn(e.caretLine()-1, e.caretX()), e.shift)
		case fyne.KeyDown:
			e.moveTo(e.offsetIn(e.caretLine()+1, e.caretX()), e.shift)
		case fyne.KeyPageUp:
			e.moveTo(e.offsetIn(e.caretLine()-e.rows, e.caretX()), e.shift)
		case fyne.KeyPageDown:
			e.moveTo(e.offsetIn(e.caretLine()+e.rows, e.caretX()), e.shift)
		case fyne.KeyHome:
			e.moveTo(e.lines[e.caretLine()].Start, e.shift)
		case fyne.KeyEnd:
			e.moveTo(e.lineEnd(e.caretLine()), e.shift)
		}
	})
}

// TypedShortcut implements [fyne.Shortcutable]. What is not for editing goes
// on to the owner, so that the window's shortcuts work while typing.
func (e *editor) TypedShortcut(shortcut fyne.Shortcut) {
	used := true
	e.edit(func() {
		switch s := shortcut.(type) {
		case *fyne.ShortcutCopy:
			used = e.copyTo(s.Clipboard)
		case *fyne.ShortcutCut:
			e.copyTo(s.Clipboard)
			e.insert("")
		case *fyne.ShortcutPaste:
			if text := s.Clipboard.Content(); text != "" {
				e.insert(text)
			} else if e.owner.OnPaste != nil {
				e.owner.OnPaste()
			}
		case *fyne.ShortcutSelectAll:
			e.selectRange(0, len(e.text))
		case *fyne.ShortcutUndo:
			e.undo()
		case *fyne.ShortcutRedo:
			e.redo()
		case *desktop.CustomShortcut:
			used = e.chord(chord{s.Modifier &^ fyne.KeyModifierShift, s.KeyName}, s.Modifier&fyne.KeyModifierShift != 0)
		default:
			used = false
		}
	})
	if !used {
		e.owner.takeShortcut(shortcut)
	}
}

func (e *editor) copyTo(clipboard fyne.Clipboard) bool {
	selected := e.selected()
	if selected != "" {
		clipboard.SetContent(selected)
	}
	return selected != ""
}

// A chord is a key with its modifiers, Shift aside.
type chord struct {
	modifier fyne.KeyModifier
	key      fyne.KeyName
}

// chord acts on the system's editing chords, and reports whether c is one.
func (e *editor) chord(c chord, shift bool) bool {
	const command = fyne.KeyModifierShortcutDefault
	word := command
	if runtime.GOOS == "darwin" {
		word = fyne.KeyModifierAlt
	}
	switch c {
	case chord{word, fyne.KeyLeft}:
		e.moveTo(e.wordBefore(), shift)
	case chord{word, fyne.KeyRight}:
		e.moveTo(e.wordAfter(), shift)
	case chord{word, fyne.KeyBackspace}:
		e.erase(e.wordBefore())
	case chord{word, fyne.KeyDelete}:
		e.erase(e.wordAfter())
	case chord{command, fyne.KeyLeft}:
		e.moveTo(e.lines[e.caretLine()].Start, shift)
	case chord{command, fyne.KeyRight}:
		e.moveTo(e.lineEnd(e.caretLine()), shift)
	case chord{command, fyne.KeyHome}, chord{command, fyne.KeyUp}:
		e.moveTo(0, shift)
	case chord{command, fyne.KeyEnd}, chord{command, fyne.KeyDown}:
		e.moveTo(len(e.text), shift)
	case chord{command, fyne.KeyZ}: // with Shift, or it would have been Undo
		e.redo()
	default:
		return false
	}
	return true
}
