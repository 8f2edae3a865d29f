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
	b.Run("switch", func(b *testing.B) { benchmarkSwitch(b, w) })
	b.Run("input", func(b *testing.B) { benchmarkInput(b, w) })
}

// reportTarget reports a percentile of samples against its limit.
func reportTarget(b *testing.B, name string, samples []time.Duration, percentile int, limit time.Duration) {
	slices.Sort(samples)
	got := samples[(len(samples)-1)*percentile/100]
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(got.Seconds()*1000, fmt.Sprintf("%s-p%d-ms", name, percentile))
	b.Logf("%s, p%d of %d: %v, target %v, met: %t", name, percentile, len(samples), got.Round(10*time.Microsecond), limit, got < limit)
}

// openView shows ws. Each piece of work that the view sends to the UI thread is passed to run.
func openView(b *testing.B, w *realWindow, ws *workspace.Workspace, run func(work func())) (v *View) {
	fyne.DoAndWait(func() { v = New(b.Context(), ws, func(work func()) { fyne.Do(func() { run(work) }) }) })
	b.Cleanup(func() { fyne.DoAndWait(v.Close) })
	w.show(v)
	return v
}

func benchmarkSwitch(b *testing.B, w *realWindow) {
	key, path := identity.Generate(), filepath.Join(b.TempDir(), "cache.db")
	relay := identity.Generate().PubKey()
	channels, err := workspacetest.Seed(b.Context(), path, key.PubKey(), relay, 200, 100_000)
	if err != nil {
		b.Fatal(err)
	}
	ws, err := workspace.Open(b.Context(), workspace.Config{Path: path, Client: client.New(client.Address{}, key), Relay: relay})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = ws.Close() })

	var (
		v           *View
		began       time.Time // of the switch under way
		ours, drawn []time.Duration
		done        = make(chan struct{})
	)
	v = openView(b, w, ws, func(work func()) {
		if work(); began.IsZero() || !v.channel.loaded {
			return
		}
		start := began
		began, ours = time.Time{}, append(ours, time.Since(start))
		w.afterFrame(func() {
			drawn = append(drawn, time.Since(start))
			done <- struct{}{}
		})
	})
	for _, id := range channels {
		fyne.Do(func() {
			began = time.Now()
			v.Open(id)
		})
		<-done
	}
	reportTarget(b, "laid-out", ours, 50, 30*time.Millisecond)
	reportTarget(b, "drawn", drawn, 50, 100*time.Millisecond)
}

// benchmarkInput types and scrolls while five agents report ten steps a second each.
func benchmarkInput(b *testing.B, w *realWindow) {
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
		reportTarget(b, "key", keys, 99, 8*time.Millisecond)
		reportTarget(b, "scroll", steps, 99, 8*time.Millisecond)
		reportTarget(b, "update", updates, 99, 8*time.Millisecond)
	})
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
