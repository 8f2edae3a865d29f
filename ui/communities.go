package ui

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/workspace"
	"buzz/ui/internal/rail"
	"buzz/ui/internal/widgets"
)

// A watch reports the changes of a workspace until it is stopped.
type watch struct {
	workspace *workspace.Workspace
	stop      func()
}

// changed has the window refreshed soon, once for any number of calls. It may
// be called on any goroutine, and does not block.
func (w *window) changed() {
	if w.stale.CompareAndSwap(false, true) {
		w.do(func() {
			w.stale.Store(false)
			w.refresh()
		})
	}
}

// refresh brings all but the conversation up to date, from memory.
func (w *window) refresh() {
	if w.host == nil {
		return
	}
	w.readCommunities()
	if w.screen == nil {
		return
	}
	current := w.community(w.screen.ID)
	if current.Workspace != w.screen.Workspace {
		w.enter(current.ID)
		return
	}
	w.screen.refresh(current)

	tiles, total := make([]rail.Community, len(w.communities)), 0
	for i, c := range w.communities {
		tiles[i] = rail.Community{Name: c.Name, Current: c.ID == current.ID}
		for _, channel := range c.Workspace.Channels() {
			tiles[i].Mentions += channel.Mentions
		}
		total += tiles[i].Mentions
	}
	w.rail.Set(tiles)
	title := current.Name + " – " + appName
	if total > 0 {
		title = fmt.Sprintf("(%d) %s", total, title)
	}
	if title != w.frame.Title() {
		w.frame.SetTitle(title)
	}
	w.followLink()
}

func (w *window) readCommunities() {
	w.communities = w.host.Communities()
	for _, c := range w.communities {
		old, ok := w.watching[c.ID]
		if old.workspace == c.Workspace {
			continue
		}
		if ok {
			old.stop()
		}
		w.watching[c.ID] = watch{c.Workspace, c.Workspace.Watch(func(change workspace.Change) {
			if change.Directory || change.Unread || change.Status {
				w.changed()
			}
		})}
	}
}

// community returns the community with an id, or else the first. There must be one.
func (w *window) community(id event.PubKey) Community {
	return w.communities[max(0, slices.IndexFunc(w.communities, func(c Community) bool { return c.ID == id }))]
}

// enter shows the community that w.community returns for id.
func (w *window) enter(id event.PubKey) {
	w.readCommunities()
	s := newScreen(w, w.community(id))
	w.show(widgets.Panes(0, w.rail.Content, s.sidebar.Content, widgets.Grow(s.main)))
	w.screen = s
	if w.prefs.Community != s.ID {
		w.prefs.Community = s.ID
		w.remember()
	}
	w.refresh()
}

func (w *window) enterNth(index int) {
	if index < len(w.communities) && w.communities[index].ID != w.screen.ID {
		w.enter(w.communities[index].ID)
	}
}

// followLink opens the message that the app was started for. It gives up once
// every community has been heard from and none has the channel.
func (w *window) followLink() {
	link := w.link
	if link == nil {
		return
	}
	connecting := false
	for i, c := range w.communities {
		connecting = connecting || c.Workspace.Status() == workspace.Status{}
		if _, ok := c.Workspace.Channel(link.Channel); ok {
			w.link = nil
			w.enterNth(i)
			w.screen.follow(*link)
			return
		}
	}
	if !connecting {
		w.link = nil
		w.screen.complain(fault.New(fault.ErrNotFound,
			lang.L("That link leads to a channel that you can't see."), lang.L("Ask the person who sent it to add you.")))
	}
}
