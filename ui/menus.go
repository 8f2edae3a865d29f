package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

func (s *screen) showCommunityMenu(anchor fyne.CanvasObject) {
	var items []widgets.MenuItem
	if s.canInvite() {
		items = append(items, widgets.MenuItem{Label: lang.L("Invite people"), Hint: hint(keyInvite), Action: s.invite})
	}
	items = append(items,
		widgets.MenuItem{Label: lang.L("New channel"), Hint: hint(keyNewChannel), Action: s.newChannel},
		widgets.MenuItem{Label: lang.L("Browse channels"), Hint: hint(keyBrowse), Action: s.browse},
		widgets.MenuItem{Label: lang.L("New agent"), Hint: hint(keyNewAgent), Action: s.newAgent},
	)
	if s.Hosting != nil {
		note := lang.L("{{.}} lives on this computer. Others can reach it only while Buzz is open here.", s.Name)
		items = append(items, widgets.MenuItem{}, widgets.MenuItem{Label: note})
	}
	widgets.ShowMenu(anchor, items...)
}

func (s *screen) showSettings(anchor fyne.CanvasObject) {
	w := s.window
	appearance := func(label string, a look.Appearance) widgets.MenuItem {
		return widgets.MenuItem{Label: label, Checked: string(a) == w.prefs.Appearance, Action: func() {
			w.prefs.Appearance = string(a)
			w.remember()
			w.applyAppearance()
		}}
	}
	keys := lang.L("Your keys are kept in this computer's keychain.")
	if file := w.host.KeyFile(); file != "" {
		keys = lang.L("This computer has no keychain, so your keys are kept in a file that only you can read:") + "\n" + file
	}
	widgets.ShowMenu(anchor,
		widgets.MenuItem{Label: lang.L("Appearance")},
		appearance(lang.L("Light"), look.Light),
		appearance(lang.L("Dark"), look.Dark),
		appearance(lang.L("Same as the system"), look.System),
		widgets.MenuItem{},
		widgets.MenuItem{Label: keys},
	)
}
