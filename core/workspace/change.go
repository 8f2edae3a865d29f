package workspace

import (
	"maps"
	"slices"

	"buzz/core/event"
)

// A Change says which of a workspace's answers may be different now.
type Change struct {
	Messages  []event.ChannelID // the pages of these channels and their threads
	Directory bool              // channels, members and people, and so the names on every page
	Unread    bool              // the counts of channels
	Status    bool              // Status and Community

	// Refusal, if not empty, tells a person why a reaction, decision or stop in
	// the channel of Messages has been undone.
	Refusal string
}

// Affects reports whether the pages of channel should be read again.
func (c Change) Affects(channel event.ChannelID) bool {
	return c.Directory || c.Status || slices.Contains(c.Messages, channel)
}

// Watch calls fn after each change, on any goroutine, until stop is called.
// fn must not block. A call that has begun may end after stop returns.
func (w *Workspace) Watch(fn func(Change)) (stop func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watchers[&fn] = true
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.watchers, &fn)
	}
}

func (w *Workspace) notify(c Change) {
	if len(c.Messages) == 0 && !c.Directory && !c.Unread && !c.Status {
		return
	}
	w.mu.RLock()
	watchers := slices.Collect(maps.Keys(w.watchers))
	w.mu.RUnlock()
	for _, fn := range watchers {
		(*fn)(c)
	}
}
