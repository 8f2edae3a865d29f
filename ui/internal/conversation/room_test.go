package conversation

import (
	"context"
	"path/filepath"
	"sync"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/core/workspace"
	"buzz/relayd/relaytest"
	"buzz/ui/internal/uitest"
	"buzz/ui/internal/widgets"
)

// A room is Ana's window on a real relay, where Ben has made #general for the two of them.
type room struct {
	*uitest.Window
	t        *testing.T
	relay    *relaytest.Relay
	ana, ben *relaytest.Member
	general  event.ChannelID

	cache string
	ws    *workspace.Workspace
	view  *View
	quit  func()
}

// newRoom returns a room whose app has not started yet.
func newRoom(t *testing.T) *room {
	r := &room{Window: uitest.Open(t), t: t, relay: relaytest.Start(t), cache: filepath.Join(t.TempDir(), "cache.db")}
	r.Resize(fyne.NewSize(1060, 860))
	r.ana, r.ben = r.relay.Join("Ana"), r.relay.Join("Ben")
	r.general = r.ben.CreateChannel("general", r.ana)
	return r
}

// openWorkspace runs the workspace of m until the test ends or stop is called.
func openWorkspace(t testing.TB, path string, relay *relaytest.Relay, m *relaytest.Member) (ws *workspace.Workspace, stop func()) {
	ws, err := workspace.Open(t.Context(), workspace.Config{Path: path, Client: m.Client, Relay: relay.PubKey})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { ws.Run(ctx) })
	stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		if err := ws.Close(); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return ws, stop
}

// start starts the app, and opens #general once all that is there has been copied.
func (r *room) start() *room {
	ws, stop := openWorkspace(r.t, r.cache, r.relay, r.ana)
	view := New(r.t.Context(), ws, r.Do)
	r.ws, r.view, r.quit = ws, view, sync.OnceFunc(func() {
		view.Close()
		stop()
	})
	r.t.Cleanup(r.quit)
	r.SetContent(widgets.WithTooltips(view))
	r.Wait("the history", func() bool {
		page, err := ws.Messages(r.t.Context(), workspace.Range{Place: workspace.Place{Channel: r.general}})
		return err == nil && page.Complete && ws.Status().Online && ws.Person(r.ben.PubKey).Name == "Ben"
	})
	r.open(r.general)
	return r
}

func (r *room) open(id event.ChannelID) {
	r.t.Helper()
	r.Wait("the channel to be listed", func() bool { _, ok := r.ws.Channel(id); return ok })
	r.view.Open(id)
	r.settle()
}

// settle waits until no read is under way.
func (r *room) settle() {
	r.t.Helper()
	r.Wait("the reads to end", func() bool { return r.view.channel.read == nil && r.view.thread.read == nil })
}

// addAgent puts an agent of owner's in #general.
func (r *room) addAgent(owner *relaytest.Member, name string) *relaytest.Member {
	agent := owner.NewAgent(name)
	owner.Add(r.general, agent)
	return agent
}

func (r *room) unread(id event.ChannelID) int {
	c, _ := r.ws.Channel(id)
	return c.Unread
}

// stored waits until the relay has an event of Ana's of kind k with some content, and returns it.
func (r *room) stored(k kind.Kind, content string) (found *event.Event) {
	r.t.Helper()
	r.Wait("the relay to have “"+content+"”", func() bool {
		for _, e := range r.ben.Query(event.Filter{Kinds: []kind.Kind{k}, Authors: []event.PubKey{r.ana.PubKey}}) {
			if e.Content == content {
				found = e
			}
		}
		return found != nil
	})
	return found
}

// say sends a message from the focused composer, and returns it as the relay has it.
func (r *room) say(text string) *event.Event {
	r.t.Helper()
	r.Type(text + "\n")
	return r.stored(kind.Message, text)
}

// places returns how far down the pane each post in view is.
func places(p *pane) map[event.ID]float32 {
	ys := map[event.ID]float32{}
	for it, shown := range p.list.Shown() {
		if it.Value.kind == postEntry {
			ys[it.Value.post.ID] = shown.Position().Y + shown.(*row).body.Position().Y
		}
	}
	return ys
}

// hover rests the pointer on a message of the channel.
func (r *room) hover(id event.ID) {
	r.t.Helper()
	p := r.view.channel
	r.Wait("the message to hover over", func() bool { _, ok := places(p)[id]; return ok })
	top := fyne.CurrentApp().Driver().AbsolutePositionForObject(p.list)
	test.MoveMouse(r.Canvas(), top.AddXY(200, places(p)[id]+5))
}

func (r *room) seeNo(text string) {
	r.t.Helper()
	if r.Says(text) {
		r.t.Errorf("the window says %q: %s", text, r.Text())
	}
}
