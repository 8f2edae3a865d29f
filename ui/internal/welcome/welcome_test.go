package welcome_test

import (
	"context"
	"sync/atomic"
	"testing"

	"buzz/ui/internal/uitest"
	"buzz/ui/internal/welcome"
)

func TestBackAbandonsWorkAndKeepsTheAnswers(t *testing.T) {
	w := uitest.Open(t)
	var calls atomic.Int32
	abandoned := make(chan struct{})
	view := welcome.New(w.Runner(), welcome.Actions{Create: func(ctx context.Context, _, _ string) error {
		calls.Add(1)
		<-ctx.Done()
		close(abandoned)
		return nil
	}})
	view.OnDone = func() { t.Error("abandoned work led into a community") }
	w.SetContent(view.Content)
	view.Start("", "")

	w.Click("Create")
	w.Type("\n")
	w.See("Give the community a name first.")
	w.Type("Orchard\nAna\n\n")
	w.See("Setting things up…")
	w.Click("Back")
	<-abandoned
	w.See("Welcome to Buzz")
	w.Click("Create")
	if !w.Says("Orchard") || !w.Says("Ana") || w.Says("Setting things up") || calls.Load() != 1 {
		t.Errorf("after %d calls the page says: %s", calls.Load(), w.Text())
	}
}
