package worker

import (
	"slices"
	"sync"
	"time"

	"buzz/core/agents/internal/bridge"
	"buzz/core/agents/internal/words"
	"buzz/core/event"
)

// maxActions keeps a receipt within the size of an event. Posts are listed
// even beyond it, and the rest is counted.
const maxActions = 100

// A receipt gathers a turn's actions. It is safe for concurrent use.
type receipt struct {
	began   time.Time
	changed chan struct{}

	mu      sync.Mutex // guards the fields below
	actions []event.Action
	steps   map[string]int // the place of each of the harness's steps
	denied  map[string]bool
}

func newReceipt() *receipt {
	return &receipt{began: time.Now(), changed: make(chan struct{}, 1), steps: map[string]int{}, denied: map[string]bool{}}
}

// begin lists an action of the host as running, and returns the function that ends it.
func (r *receipt) begin(class event.ActionClass, summary string) (end func(summary string, failed bool)) {
	var i int
	r.change(func() {
		i = len(r.actions)
		r.actions = append(r.actions, event.Action{Class: class, Summary: summary, Running: true})
	})
	return func(summary string, failed bool) {
		r.change(func() { r.actions[i] = event.Action{Class: class, Summary: summary, Failed: failed} })
	}
}

// step lists what the harness says of one of its own tools.
func (r *receipt) step(s bridge.Step) {
	r.change(func() {
		if !r.denied[s.ID] {
			r.setStep(s)
		}
	})
}

// deny lists a step as not taken, whatever the harness goes on to say of it.
func (r *receipt) deny(s bridge.Step, why string) {
	r.change(func() {
		r.denied[s.ID] = true
		r.setStep(bridge.Step{ID: s.ID, Title: s.Title + " (" + why + ")", Failed: true})
	})
}

func (r *receipt) setStep(s bridge.Step) {
	i, known := r.steps[s.ID]
	if !known {
		i, r.steps[s.ID] = len(r.actions), len(r.actions)
		r.actions = append(r.actions, event.Action{})
	}
	r.actions[i] = event.Action{Class: event.ActionTool, Summary: s.Title, Running: s.Running, Failed: s.Failed}
}

func (r *receipt) change(fn func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	fn()
	signal(r.changed)
}

func (r *receipt) read() event.Receipt {
	r.mu.Lock()
	defer r.mu.Unlock()
	var listed []event.Action
	for i, a := range r.actions {
		if i < maxActions || a.Class == event.ActionPost && !a.Failed {
			listed = append(listed, a)
		}
	}
	if more := len(r.actions) - len(listed); more > 0 {
		listed = append(listed, event.Action{Class: event.ActionTool, Summary: words.Count(more, "more step")})
	}
	return event.Receipt{Actions: listed, Millis: max(1, time.Since(r.began).Milliseconds())}
}

// settled returns the receipt of a turn that has ended: what was still running
// did not finish.
func settled(r event.Receipt) event.Receipt {
	r.Actions = slices.Clone(r.Actions)
	for i, a := range r.Actions {
		r.Actions[i].Running, r.Actions[i].Failed = false, a.Failed || a.Running
	}
	return r
}
