// Package composer is the box in which a message is written: a text field
// that grows, a toolbar, and completion of names after an @.
package composer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

const (
	toolbarHeight = 42
	gap           = 6 // between the box and what stands above it
)

// A Composer takes a message. Its height follows its text, so it must be laid
// out by [Composer.HeightFor]. It belongs to the UI thread.
type Composer struct {
	widget.BaseWidget

	// People returns who can be mentioned.
	People func() []Person
	// OnSend is given the message, after the composer has been emptied. If it
	// cannot be sent, give it back with Refuse.
	OnSend func(text string)
	// OnChanged is called when the text changes, except by SetText.
	OnChanged func(text string)
	// OnResize is called when the composer needs another height.
	OnResize func()
	// OnKey gets Esc, PageUp and PageDown.
	OnKey func(*fyne.KeyEvent)
	// OnShortcut gets the shortcuts that are not for editing.
	OnShortcut func(fyne.Shortcut)

	editor     *editor
	card       *widgets.Box
	toolbar    *fyne.Container
	send       *widgets.Button
	problem    *widgets.Label
	problemRow *fyne.Container
	completion *completion
}

// New returns an empty composer.
func New() *Composer {
	c := &Composer{card: widgets.NewCard(look.Card, nil), problem: widgets.NewParagraph("", widgets.Caption.In(look.Bad))}
	c.editor = newEditor(c)
	c.completion = newCompletion(c.complete)
	c.problemRow = widgets.Row(8, widgets.NewIcon(look.IconCircleAlert, look.Bad), widgets.Grow(c.problem))
	c.problemRow.Hide()

	tool := func(icon look.Icon, name string, action func()) *widgets.Button {
		return widgets.NewIconButton(icon, name, func() {
			c.Focus()
			action()
		})
	}
	c.send = tool(look.IconSend, lang.L("Send"), c.submit)
	c.send.Disable()
	c.toolbar = widgets.Row(2,
		tool(look.IconBold, lang.L("Bold"), func() { c.format(fyne.KeyB) }),
		tool(look.IconItalic, lang.L("Italic"), func() { c.format(fyne.KeyI) }),
		tool(look.IconCode, lang.L("Code"), func() { c.format(fyne.KeyE) }),
		tool(look.IconAtSign, lang.L("Mention someone"), c.startMention),
		widgets.Space(), c.send)
	c.ExtendBaseWidget(c)
	return c
}

// Text returns what has been written.
func (c *Composer) Text() string { return c.editor.text }

// SetText starts afresh with text, such as another channel's draft.
func (c *Composer) SetText(text string) {
	e := c.editor
	e.buffer = buffer{state: state{text, len(text), len(text)}}
	e.wrap()
	e.showCaret()
	c.completion.close()
	c.textChanged()
}

// SetPlaceholder sets what is shown while there is no text.
func (c *Composer) SetPlaceholder(text string) {
	c.editor.placeholder = text
	c.editor.draw()
}

// Refuse puts a message that was not sent back, before anything that has been
// written since, and shows the reason until the next edit.
func (c *Composer) Refuse(text, reason string) {
	e := c.editor
	if e.text != "" {
		text += "\n" + e.text
	}
	e.edit(func() {
		e.selectRange(0, len(e.text))
		e.insert(text)
	})
	c.completion.close()
	c.problem.SetText(reason)
	c.problemRow.Show()
	c.resized()
}

// Focus gives the composer the keyboard.
func (c *Composer) Focus() {
	if canvas := widgets.CanvasOf(c); canvas != nil {
		canvas.Focus(c.editor)
	}
}

// Focused reports whether the composer has the keyboard.
func (c *Composer) Focused() bool { return c.editor.focused }

// Type takes the keyboard and types r, for a key that was pressed elsewhere.
func (c *Composer) Type(r rune) {
	c.Focus()
	c.editor.TypedRune(r)
}

func (c *Composer) submit() {
	text := strings.TrimRightFunc(strings.TrimLeft(c.Text(), "\n"), unicode.IsSpace)
	if text == "" || c.OnSend == nil {
		return
	}
	c.SetText("")
	c.edited(true)
	c.OnSend(text)
}

// format applies the markup that belongs to a key, and reports whether there is any.
func (c *Composer) format(key fyne.KeyName) bool {
	e := c.editor
	before, ok := map[fyne.KeyName]string{fyne.KeyB: "**", fyne.KeyI: "_", fyne.KeyE: "`"}[key]
	after := before
	if key == fyne.KeyE && strings.Contains(e.selected(), "\n") {
		before, after = "```\n", "\n```"
	}
	if ok {
		e.edit(func() { e.enclose(before, after) })
	}
	return ok
}

func (c *Composer) startMention() {
	e := c.editor
	start, _ := e.selection()
	text := "@"
	if previous, size := utf8.DecodeLastRuneInString(e.text[:start]); size > 0 && !unicode.IsSpace(previous) {
		text = " @"
	}
	e.edit(func() { e.insert(text) })
}

// complete replaces the text from start to the caret with a mention.
func (c *Composer) complete(start int, name string) {
	e := c.editor
	c.Focus()
	e.edit(func() {
		e.selectRange(start, e.caret)
		e.insert("@" + name + " ")
	})
	c.completion.dismiss()
	c.resized()
}

// takeKey acts on the keys that are not the editor's, and reports whether key is one.
func (c *Composer) takeKey(key fyne.KeyName, shift bool) bool {
	if !shift && c.completion.takeKey(key) {
		return true
	}
	switch key {
	case fyne.KeyReturn, fyne.KeyEnter:
		if !shift {
			c.submit()
		}
		return !shift
	case fyne.KeyEscape, fyne.KeyPageUp, fyne.KeyPageDown:
		if c.OnKey != nil {
			c.OnKey(&fyne.KeyEvent{Name: key})
		}
		return true
	}
	return false
}

func (c *Composer) takeShortcut(shortcut fyne.Shortcut) {
	if s, ok := shortcut.(*desktop.CustomShortcut); ok && s.Modifier == fyne.KeyModifierShortcutDefault && c.format(s.KeyName) {
		return
	}
	if c.OnShortcut != nil {
		c.OnShortcut(shortcut)
	}
}

// edited follows each change of the editor's text or selection.
func (c *Composer) edited(textChanged bool) {
	c.completion.update(c.editor.state, c.People)
	if !textChanged {
		c.completion.place(c.card)
		return
	}
	c.textChanged()
	if c.OnChanged != nil {
		c.OnChanged(c.Text())
	}
}

func (c *Composer) textChanged() {
	c.problemRow.Hide()
	if ready := strings.TrimSpace(c.Text()) != ""; ready == c.send.Disabled() {
		c.send.SetKind(map[bool]widgets.Kind{true: widgets.Primary, false: widgets.Quiet}[ready])
		c.send.SetEnabled(ready)
	}
	c.resized()
}

func (c *Composer) focusChanged() {
	c.card.Border = look.Line
	if c.editor.focused {
		c.card.Border = look.Dim
	} else {
		c.completion.close()
	}
	c.card.Refresh()
}
