package ui

import (
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"buzz/core/workspace"
)

// command is Ctrl, or Cmd on macOS.
const command = fyne.KeyModifierShortcutDefault

// The keys that open a dialog, with command and Shift.
const (
	keyNewChannel = fyne.KeyN
	keyBrowse     = fyne.KeyO
	keyInvite     = fyne.KeyI
	keyNewAgent   = fyne.KeyG
	keyMembers    = fyne.KeyP
)

// hint spells out the shortcut of one of those keys.
func hint(key fyne.KeyName) string {
	if command == fyne.KeyModifierSuper {
		return "Cmd+Shift+" + string(key)
	}
	return "Ctrl+Shift+" + string(key)
}

func (w *window) bindKeys() {
	c := w.frame.Canvas()
	// active reports whether a community is shown, with no dialog or menu over it.
	active := func() bool { return w.screen != nil && c.Overlays().Top() == nil }
	bind := func(modifier fyne.KeyModifier, key fyne.KeyName, act func(*screen)) {
		c.AddShortcut(&desktop.CustomShortcut{KeyName: key, Modifier: modifier}, func(fyne.Shortcut) {
			if active() {
				act(w.screen)
			}
		})
	}
	for key, act := range map[fyne.KeyName]func(*screen){
		keyNewChannel: (*screen).newChannel, keyBrowse: (*screen).browse, keyInvite: (*screen).invite,
		keyNewAgent: (*screen).newAgent, keyMembers: (*screen).showMembers,
	} {
		bind(command|fyne.KeyModifierShift, key, act)
	}
	for key, direction := range map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1} {
		bind(fyne.KeyModifierAlt, key, func(s *screen) {
			s.step(direction, func(workspace.Channel) bool { return true })
		})
		bind(fyne.KeyModifierAlt|fyne.KeyModifierShift, key, func(s *screen) {
			s.step(direction, func(c workspace.Channel) bool { return c.Unread > 0 })
		})
	}
	for i := range 9 {
		bind(command, fyne.KeyName(strconv.Itoa(i+1)), func(*screen) { w.enterNth(i) })
	}
	bind(command, fyne.KeyComma, func(s *screen) { s.sidebar.OpenSettings() })

	c.SetOnTypedKey(func(key *fyne.KeyEvent) {
		switch {
		case w.welcome != nil && key.Name == fyne.KeyEscape:
			w.welcome.Back()
		case !active():
		case key.Name == fyne.KeyEscape:
			w.screen.focus()
		case key.Name == fyne.KeyF6:
			w.screen.sidebar.Focus(w.screen.channel)
		}
	})
	// A click on a button leaves nothing with the focus. Typing then starts a message.
	c.SetOnTypedRune(func(r rune) {
		if !active() {
			return
		}
		w.screen.focus()
		if focused := c.Focused(); focused != nil {
			focused.TypedRune(r)
		}
	})
}
