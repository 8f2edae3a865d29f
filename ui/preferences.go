package ui

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"

	"fyne.io/fyne/v2"

	"buzz/core/event"
	"buzz/ui/internal/look"
)

// A saver hands the latest preferences to a Host, in whatever order its
// goroutines happen to run.
type saver struct {
	latest atomic.Pointer[Preferences] // nil once saved
	saving sync.Mutex
}

func (s *saver) flush(host Host) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	if p := s.latest.Swap(nil); p != nil {
		return host.Prefer(*p)
	}
	return nil
}

func (p Preferences) clone() Preferences {
	channels := map[event.PubKey]event.ChannelID{}
	maps.Copy(channels, p.Channels)
	p.Channels = channels
	return p
}

// remember saves the preferences in the background.
func (w *window) remember() {
	host := w.host
	w.saver.latest.Store(new(w.prefs.clone()))
	w.runner.Go(func(context.Context) error { return w.saver.flush(host) }, func(err error) {
		if w.screen != nil {
			w.screen.complain(err)
		}
	})
}

// applyAppearance changes the theme only if need be, since Fyne then reloads its fonts.
func (w *window) applyAppearance() {
	settings := fyne.CurrentApp().Settings()
	if theme := look.Theme(look.Appearance(w.prefs.Appearance)); theme != settings.Theme() {
		settings.SetTheme(theme)
	}
}
