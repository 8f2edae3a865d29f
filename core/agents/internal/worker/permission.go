package worker

import (
	"context"
	"time"

	"buzz/core/agents/internal/bridge"
	"buzz/core/agents/internal/words"
	"buzz/core/event"
)

// maxDetail keeps a request within the size of an event, however it is escaped.
const maxDetail = 32 << 10

// permit asks the owner whether the harness may take a step. Anything but
// their yes in time is a no.
func (t *turn) permit(ctx context.Context, step bridge.Step) bool {
	if why := t.askOwner(ctx, step); why != "" {
		t.receipt.deny(step, why)
		return false
	}
	t.receipt.step(step)
	return true
}

// askOwner returns why step may not be taken, or "".
func (t *turn) askOwner(ctx context.Context, step bridge.Step) (why string) {
	owner := t.w.cfg.Owner
	switch {
	case owner == "":
		return "not allowed: the agent has no owner to ask"
	case t.room.Private && !t.room.Has(owner):
		return "not allowed: the agent's owner is not in this channel"
	}
	limit := t.settings.Limits.Decision
	request := t.w.queue.key.Sign(event.Permission{
		Channel: t.mention.channel, Mention: t.mention.id, Approver: owner,
		Title: step.Title, Detail: words.Cut(step.Detail, maxDetail), ExpiresAt: time.Now().Add(limit).Unix(),
	}.Event())
	decision := make(chan bool, 1)
	t.mu.Lock()
	t.decisions[request.ID] = decision
	t.mu.Unlock()
	if err := t.w.queue.send(ctx, request); err != nil {
		t.w.cfg.Log.Error("ask for permission", "error", err)
		return "not allowed: the owner could not be asked"
	}
	t.receipt.step(bridge.Step{ID: step.ID, Title: step.Title + " (waiting for approval)", Running: true})
	select {
	case allowed := <-decision:
		if !allowed {
			return "denied by the owner"
		}
		return ""
	case <-time.After(limit):
		return "not approved in time"
	case <-ctx.Done():
		return "stopped before it was approved"
	}
}

// decided passes the owner's first decision on to the request that waits for it.
func (w *Worker) decided(e *event.Event) {
	w.mu.Lock()
	t := w.current
	w.mu.Unlock()
	d, err := event.ReadDecision(e)
	if err != nil || t == nil || e.PubKey != w.cfg.Owner {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if decision := t.decisions[d.Request]; decision != nil {
		decision <- d.Allow
		delete(t.decisions, d.Request)
	}
}
