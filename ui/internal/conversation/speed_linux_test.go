package conversation

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/identity"
	"buzz/core/workspace"
	"buzz/core/workspace/workspacetest"
	"buzz/relayd/relaytest"
)

// BenchmarkTargetConversation measures a real window. Each part takes its own
// samples, so run it with -benchtime 1x.
func BenchmarkTargetConversation(b *testing.B) {
	w := openRealWindow(b)
	small := benchmarkHistory(b, w, 100_000)
	large := benchmarkHistory(b, w, 1_000_000)
	for i, f := range small {
		f.report(b)
		figure{f.name + "_at_a_million", large[i].took, min(2*f.took, 2*f.limit)}.report(b)
	}
	for _, f := range benchmarkInput(b, w) {
		f.report(b)
	}
}

// A figure is a row of "make bench".
type figure struct {
	name        string
	took, limit time.Duration
}

func (f figure) report(b *testing.B) {
	b.Run(f.name, func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(f.took.Seconds()*1000, "ms")
		b.ReportMetric(f.limit.Seconds()*1000, "limit-ms")
	})
}

func percentile(samples []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(samples))[(len(samples)-1)*p/100]
}

// openView shows ws. Each piece of work that the view sends to the UI thread is passed to run.
func openView(b *testing.B, w *realWindow, ws *workspace.Workspace, run func(work func())) (v *View) {
	fyne.DoAndWait(func() { v = New(b.Context(), ws, func(work func()) { fyne.Do(func() { run(work) }) }) })
	b.Cleanup(func() { fyne.DoAndWait(v.Close) })
	w.show(v)
	return v
}

// benchmarkHistory switches to each of 200 channels, and searches them.
func benchmarkHistory(b *testing.B, w *realWindow, messages int) []figure {
	key, path := identity.Generate(), filepath.Join(b.TempDir(), "cache.db")
	relay := identity.Generate().PubKey()
	channels, err := workspacetest.Seed(b.Context(), path, key.PubKey(), relay, 200, messages)
	if err != nil {
		b.Fatal(err)
	}
	ws, err := workspace.Open(b.Context(), workspace.Config{Path: path, Client: client.New(client.Address{}, key), Relay: relay})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = ws.Close() })

	look := func() {} // belongs to the UI thread
	v := openView(b, w, ws, func(work func()) {
		work()
		look()
	})
	// visit returns the median times until places were laid out, and drawn.
	visit := func(places []Location, loaded func() bool) (time.Duration, time.Duration) {
		var ours, drawn []time.Duration
		done := make(chan struct{})
		for _, place := range places {
			fyne.DoAndWait(func() { v.Go(Location{}) })
			fyne.Do(func() {
				began := time.Now()
				v.Go(place)
				look = func() {
					if loaded() {
						look, ours = func() {}, append(ours, time.Since(began))
						w.afterFrame(func() {
							drawn = append(drawn, time.Since(began))
							done <- struct{}{}
						})
					}
				}
				look()
			})
			<-done
		}
		return percentile(ours, 50), percentile(drawn, 50)
	}
	var places []Location
	for _, id := range channels {
		places = append(places, Location{Channel: id})
	}
	ours, _ := visit(places, func() bool { return v.channel.loaded })
	search := func(word string) time.Duration {
		_, drawn := visit(slices.Repeat([]Location{{Search: true, Query: word}}, 5), func() bool { return len(v.results.hits) > 0 })
		return drawn
	}
	return []figure{
		{"our_part_of_a_switch", ours, 30 * time.Millisecond},
		{"search_for_a_rare_word", search(workspacetest.RareWord), 100 * time.Millisecond},
		{"search_for_a_common_word", search(workspacetest.CommonWord), 100 * time.Millisecond},
	}
}

// benchmarkInput types and scrolls while five agents report ten steps a second each.
func benchmarkInput(b *testing.B, w *realWindow) (figures []figure) {
	relay := relaytest.Start(b)
	ana, ben := relay.Join("Ana"), relay.Join("Ben")
	channel := ana.CreateChannel("general", ben)
	for i := range 1000 {
		text := fmt.Sprintf("Order **%d** fails in `store.go`. %s", i, strings.Repeat(fmt.Sprintf("It began with deploy %d. ", i), i%7))
		if i%9 == 0 {
			text += fmt.Sprintf("\n```go\nif err := save(ctx, %d); err != nil {\n\treturn err\n}\n```", i)
		}
		[]*relaytest.Member{ana, ben}[i/2%2].Say(channel, text)
	}
	var agents []*relaytest.Member
	for i := range 5 {
		agents = append(agents, ana.NewAgent(fmt.Sprintf("Agent %d", i)))
	}
	ana.Add(channel, agents...)
	mention := ana.Say(channel, "Everyone, look into this", agents...)
	for _, agent := range agents {
		stream(b, relay, agent, mention)
	}

	ws, _ := openWorkspace(b, filepath.Join(b.TempDir(), "cache.db"), relay, ana)
	var keys, steps, updates []time.Duration
	v := openView(b, w, ws, func(work func()) { updates = append(updates, threadTime(work)) })
	frame := func(f func()) {
		done := make(chan struct{})
		fyne.Do(func() {
			f()
			w.afterFrame(func() { close(done) })
		})
		<-done
	}
	frame(func() {
		v.Open(channel)
		v.openThread(workspace.Place{Channel: channel, Root: mention.ID}, "", false)
	})
	for ready := false; !ready; {
		frame(func() { ready = v.channel.complete && len(v.thread.items) == 1+len(agents) })
	}
	frame(func() {
		v.Focus()
		updates = nil
	})

	for _, r := range strings.Repeat("Thanks @Ben, I will roll the deploy back and watch it. ", 6) {
		frame(func() { keys = append(keys, threadTime(func() { w.Canvas().Focused().TypedRune(r) })) })
	}
	for range 400 {
		frame(func() {
			steps = append(steps, threadTime(func() { v.channel.list.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.Delta{DY: 75}}) }))
		})
	}
	fyne.DoAndWait(func() {
		const limit = 8 * time.Millisecond
		figures = []figure{
			{"key_press_p99", percentile(keys, 99), limit}, {"scroll_step_p99", percentile(steps, 99), limit}, {"agent_step_p99", percentile(updates, 99), limit},
		}
	})
	return figures
}

// stream has an agent work on a mention until the benchmark ends.
func stream(b *testing.B, relay *relaytest.Relay, agent *relaytest.Member, mention *event.Event) {
	turn := event.Turn{Channel: mention.Channel(), Mention: mention.ID, State: event.TurnWorking}
	agent.Publish(turn.Event())
	conn, err := agent.Client.Dial(b.Context(), relay.PubKey)
	if err != nil {
		b.Fatal(err)
	}
	var running sync.WaitGroup
	b.Cleanup(func() {
		running.Wait()
		conn.Close()
	})
	running.Go(func() {
		ctx, tick := b.Context(), time.Tick(100*time.Millisecond)
		for i := 0; ctx.Err() == nil; i++ {
			<-tick
			step := event.Action{Class: event.ActionRead, Summary: fmt.Sprintf("Read %d messages", i)}
			turn.Receipt.Actions = append(turn.Receipt.Actions[max(0, len(turn.Receipt.Actions)-9):], step)
			if _, err := conn.Publish(context.WithoutCancel(ctx), turn.Progress()); err != nil {
				b.Error(err)
				return
			}
		}
	})
}
