package agentform_test

import (
	"context"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/ui/internal/agentform"
	"buzz/ui/internal/uitest"
)

// recorder accepts only the model "good", and keeps what the form asked of it.
type recorder struct {
	tested []string
	saved  []agentform.Values
}

func (r *recorder) show(w *uitest.Window, form agentform.Form) {
	form.Channels = []event.Channel{{ID: "1", Name: "general"}, {ID: "2", Name: "ops"}}
	form.Test = func(_ context.Context, v agentform.Values) (time.Duration, error) {
		r.tested = append(r.tested, v.Harness.Model)
		if v.Harness.Model != "good" {
			return 0, fault.New(fault.ErrInvalid, "No such model.", "Check its name.")
		}
		return 2140 * time.Millisecond, nil
	}
	form.Save = func(_ context.Context, v agentform.Values) error {
		r.saved = append(r.saved, v)
		return nil
	}
	form.Show(w.Canvas(), w.Runner())
}

func TestOnlyAHarnessThatAnsweredIsSaved(t *testing.T) {
	w, r := uitest.Open(t), &recorder{}
	r.show(w, agentform.Form{Values: agentform.Values{Channels: []event.ChannelID{"1"}}})
	w.Type(" Scout \tLook things up.")
	w.Click("Add…")
	w.Click("ops")
	w.Click("general")
	w.Click("Everyone in its channels")
	w.Click("Only me")
	w.Click("Create agent")
	w.See("Type the name of a model.")

	w.Type("good")
	w.Click("Test")
	w.See("Test passed: it answered in 2.1 s.")
	w.Click("good")
	w.Paste("bad")
	w.Type("\n")
	w.See("No such model. Check its name.")
	w.Paste("good")
	w.Type("\n")
	w.Gone("New agent")

	want := &recorder{tested: []string{"good", "bad", "good"}, saved: []agentform.Values{{
		Name: "Scout", Instructions: "Look things up.", Channels: []event.ChannelID{"2"}, OwnerOnly: true,
		Harness: agentform.Harness{Model: "good"},
	}}}
	if diff := cmp.Diff(want, r, cmp.AllowUnexported(recorder{})); diff != "" {
		t.Error(diff)
	}
}

func TestRenamingNeedsNoTest(t *testing.T) {
	w, r := uitest.Open(t), &recorder{}
	r.show(w, agentform.Form{Agent: "key", Values: agentform.Values{Name: "Scout", Harness: agentform.Harness{Command: "goose acp"}}})
	w.Paste("Ranger")
	w.Type("\n")
	w.Gone("Edit Scout")
	if len(r.tested) != 0 || len(r.saved) != 1 || r.saved[0].Name != "Ranger" || r.saved[0].Harness.Command != "goose acp" {
		t.Errorf("tested %v and saved %+v", r.tested, r.saved)
	}
}
