// Package conversation is the main part of the window: a channel, the thread
// beside it, and what agents are doing in both.
//
// Everything here belongs to the UI thread, which never waits for the network,
// and for the disk only a moment, on opening a channel.
package conversation

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/workspace"
	"buzz/ui/internal/task"
	"buzz/ui/internal/widgets"
)

// A View shows one channel of a workspace at a time, and keeps it up to date.
// Set its fields before the first Open.
type View struct {
	widget.BaseWidget

	// OnChannel is told when a link has led to another channel.
	OnChannel func(event.ChannelID)
	// OnMembers, OnInvite and OnNewAgent open their dialogs. One that is nil has no button.
	OnMembers, OnInvite, OnNewAgent func()

	ws      *workspace.Workspace
	do      func(func())
	runner  *task.Runner
	unwatch func()
	closed  bool
	away    bool // the window is in the background

	lastWrite <-chan struct{} // closed when the latest write has ended
	drafts    drafts
	stopping  map[turnKey]bool

	header          *header
	channel, thread *pane
	divider         *widgets.Box
	panes           *fyne.Container
}

// New returns a view of no channel. It reaches the UI thread through do, which
// must not wait for the function to run. Close the view before the workspace.
func New(ctx context.Context, ws *workspace.Workspace, do func(func())) *View {
	v := &View{ws: ws, do: do, runner: task.NewRunner(ctx, do), drafts: newDrafts(), stopping: map[turnKey]bool{}}
	v.header = newHeader(v)
	v.channel, v.thread = newPane(v, v.header.channel), newPane(v, v.header.thread)
	v.thread.list.TopAligned = true
	v.divider = widgets.NewDivider()
	v.panes = container.New(split{v}, v.channel.content, v.divider, v.thread.content)
	v.unwatch = ws.Watch(func(c workspace.Change) { v.later(func() { v.changed(c) }) })
	v.ExtendBaseWidget(v)
	v.placePanes()
	return v
}

// Channel returns the channel that is shown, or "".
func (v *View) Channel() event.ChannelID { return v.channel.place.Channel }

// Open shows a channel from its first unread message, and gives its composer
// the keyboard. A channel that is already shown stays as it is.
func (v *View) Open(id event.ChannelID) {
	if id != v.Channel() {
		v.open(id, goal{kind: toUnread})
	}
	v.Focus()
}

// OpenLink shows the message that a link points at, in its thread if it has one.
func (v *View) OpenLink(link event.Link) {
	target := goal{toMessage, link.Message}
	switch _, known := v.ws.Channel(link.Channel); {
	case !known:
		v.front().complain(fault.New(fault.ErrNotFound, lang.L("That message is in a channel that you can't see."), lang.L("Ask one of its members to add you.")), nil)
	case link.Channel == v.Channel():
		v.channel.seek(target)
	default:
		v.open(link.Channel, target)
		v.Focus()
		if v.OnChannel != nil {
			v.OnChannel(link.Channel)
		}
	}
}

// Focus gives the keyboard to the composer in front.
func (v *View) Focus() { v.front().focus() }

// SetActive tells whether the window is in the foreground, as it is taken to
// be at first. In the background nothing is marked as read.
func (v *View) SetActive(active bool) {
	v.away = !active
	v.channel.markRead()
}

// Close stops the view, and waits until all that was typed into it is on disk.
func (v *View) Close() {
	v.saveDrafts()
	v.closed = true
	v.unwatch()
	v.channel.stopClock()
	v.thread.stopClock()
	v.runner.Close()
}

func (v *View) open(id event.ChannelID, g goal) {
	v.thread.open(workspace.Place{}, goal{})
	v.channel.open(workspace.Place{Channel: id}, g)
	v.header.update()
	v.placePanes()
	v.channel.visit()
	v.channel.awaitRead()
}

// openThread shows a thread at the message target, or at its end.
func (v *View) openThread(thread workspace.Place, target event.ID, focus bool) {
	g := goal{kind: toEnd}
	if target != "" {
		g = goal{toMessage, target}
	}
	if thread != v.thread.place {
		v.thread.open(thread, g)
	} else {
		v.thread.seek(g)
	}
	v.placePanes()
	if focus || v.front() == v.thread {
		v.thread.focus()
	}
}

func (v *View) closeThread() {
	v.thread.open(workspace.Place{}, goal{})
	v.placePanes()
	v.channel.focus()
	v.channel.markRead()
}

// front returns the channel's pane, unless the thread has taken its place.
func (v *View) front() *pane {
	if v.channel.content.Hidden && v.thread.isOpen() {
		return v.thread
	}
	return v.channel
}

func (v *View) changed(c workspace.Change) {
	if c.Refusal != "" {
		clear(v.stopping)
		v.front().tell(widgets.Failure, c.Refusal, "", nil)
	}
	if c.Directory {
		v.header.update()
		v.channel.updateEntrance()
		v.thread.updateEntrance()
	}
	if c.Affects(v.Channel()) {
		v.channel.refresh()
		v.thread.refresh()
	}
}

// later runs f on the UI thread, unless the view is closed by then. It may be
// called from any goroutine.
func (v *View) later(f func()) {
	v.do(func() {
		if !v.closed {
			f()
		}
	})
}

func (v *View) after(wait time.Duration, f func()) *time.Timer {
	return time.AfterFunc(wait, func() { v.later(f) })
}

// write changes the cache in the background, after all earlier writes. Closing
// the view does not cancel it.
func (v *View) write(work func(context.Context) error, done func(error)) {
	previous, ended := v.lastWrite, make(chan struct{})
	v.lastWrite = ended
	v.runner.Go(func(ctx context.Context) error {
		defer close(ended)
		if previous != nil {
			<-previous
		}
		return work(context.WithoutCancel(ctx))
	}, done)
}

// CreateRenderer implements [fyne.Widget].
func (v *View) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(v.panes) }
