package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"buzz/core/agents/internal/bridge"
	"buzz/core/agents/internal/words"
	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/fault"
)

// An ending is an outcome without an answer. As an error it is the cause with
// which a turn is cancelled.
type ending struct {
	state  event.TurnState
	reason string // why, and the next step
}

func (e ending) Error() string { return e.reason }

// endingOf returns the outcome of a turn that ran into err.
func endingOf(err error) ending {
	if e, ok := errors.AsType[ending](err); ok {
		return e
	}
	state := event.TurnFailed
	if errors.Is(err, bridge.ErrTimedOut) {
		state = event.TurnTimedOut
	}
	what, next := fault.Explain(err)
	return ending{state, strings.TrimSpace(what + " " + next)}
}

// A turn is the work on one mention.
type turn struct {
	w        *Worker
	mention  mention
	settings *Settings
	cancel   context.CancelCauseFunc
	room     *room // set before the harness is called
	receipt  *receipt

	mu        sync.Mutex // guards the fields below
	posts     int
	posted    []event.ID
	replied   event.ID // its latest post in the mention's thread
	decisions map[event.ID]chan<- bool
}

// next takes the oldest waiting mention, and reports whether there was one.
func (w *Worker) next(life context.Context, h *harness) (bool, error) {
	m, found, err := oldest(context.WithoutCancel(life), w.queue.db.Reader, event.TurnQueued)
	if err != nil || !found {
		return false, err
	}
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(life))
	defer cancel(nil)
	defer context.AfterFunc(life, func() { cancel(ending{event.TurnFailed, interrupted}) })()
	t := &turn{w: w, mention: m, settings: h.settings, cancel: cancel, decisions: map[event.ID]chan<- bool{}}

	// Whoever stops the worker from here on finds the turn to cancel.
	var stale bool
	w.change(func() {
		if stale = w.paused || w.settings != h.settings || w.rotated != nil; !stale {
			w.current = t
		}
	})
	if stale {
		return true, nil
	}
	w.cfg.Changed()
	defer w.cfg.Changed()
	defer w.change(func() { w.current = nil })
	return true, t.run(ctx, h)
}

// run returns an error only if the queue fails. A mention that it leaves
// queued has not reached the harness, and is taken again.
func (t *turn) run(ctx context.Context, h *harness) (err error) {
	q := t.w.queue
	t.room, err = openRoom(ctx, t.w.cfg.Client, t.mention, t.settings.ContextMessages)
	switch {
	case errors.Is(context.Cause(ctx), cancelled):
		err = cancelled
	case ctx.Err() != nil:
		return nil //nolint:nilerr // the host is stopping, and the queue has not failed
	case client.Retryable(err):
		select {
		case <-time.After(max(time.Second, client.RetryAfter(err))):
		case <-ctx.Done():
		}
		return nil
	case err == nil:
		t.w.change(func() { t.w.name = t.room.people.name(t.w.self) })
		err = t.admit(ctx)
	}
	if err != nil {
		end := endingOf(err)
		_, err = q.commit(ctx, event.TurnQueued, t.mention.turn(end.state, end.reason))
		return err
	}
	if began, err := q.commit(ctx, event.TurnQueued, t.mention.turn(event.TurnWorking, "")); err != nil || !began {
		return err
	}
	outcome, answer := t.work(ctx, h)
	t.w.cfg.Log.Info("turn ended", "mention", t.mention.id, "state", outcome.State, "reason", outcome.Reason, "millis", outcome.Receipt.Millis)
	_, err = q.commit(ctx, event.TurnWorking, outcome, answer...)
	return err
}

// work prompts the harness, and returns the outcome with the signed messages
// that go before it.
func (t *turn) work(ctx context.Context, h *harness) (event.Turn, []*event.Event) {
	limit := t.settings.Limits.Turn
	ctx, cancel := context.WithTimeoutCause(ctx, limit, ending{event.TurnTimedOut,
		fmt.Sprintf("The agent was stopped after working for %s. Ask for a smaller part of the job.", words.Duration(limit))})
	defer cancel()
	t.receipt = newReceipt()
	var reporting sync.WaitGroup
	reporting.Go(func() { t.reportProgress(ctx) })

	var result bridge.Result
	c, err := h.conversation(ctx, t.mention.channel, t.room.people.name(t.w.self))
	if err == nil {
		c.turnTo(t.room.asked)
		text, shown := t.room.prompt(c.seen)
		result, err = c.prompt(ctx, toolbox{t}, bridge.Prompt{
			Text: text, IdleLimit: t.settings.Limits.Silence, OnStep: t.receipt.step, Permit: t.permit,
		})
		if err == nil { // after a failure the harness may have dropped the prompt
			c.markSeen(shown...)
		}
	}
	cancel()
	reporting.Wait()

	outcome, answer := t.conclude(context.WithoutCancel(ctx), result, err)
	if err == nil {
		c.markSeen(t.posted...)
		for _, e := range answer {
			c.markSeen(e.ID)
		}
	}
	outcome.Receipt = settled(t.receipt.read())
	outcome.Receipt.Tokens = result.Tokens
	return outcome, answer
}

func (t *turn) conclude(ctx context.Context, result bridge.Result, err error) (event.Turn, []*event.Event) {
	outcome := t.mention.turn(event.TurnAnswered, "")
	outcome.Answer = t.replied
	var answer []*event.Event
	switch {
	case err != nil || t.replied != "":
	case result.Text != "":
		if result.Cut {
			result.Text += "\n\n*This answer was cut short at the model's limit. Ask me to go on.*"
		}
		if answer, err = t.answer(ctx, result.Text); err == nil {
			outcome.Answer = answer[len(answer)-1].ID
		}
	case result.Refused:
		err = ending{event.TurnRefused, "The agent's model declined this request. Try putting it another way."}
	case result.Cut:
		err = ending{event.TurnFailed, "The agent reached its limit before it had an answer. Ask for a smaller part of the job."}
	default:
		err = ending{event.TurnFailed, "The agent finished without writing an answer. Ask again."}
	}
	if err != nil {
		end := endingOf(err)
		outcome.State, outcome.Reason = end.state, end.reason
	}
	return outcome, answer
}

// answer returns text as signed replies to the mention.
func (t *turn) answer(ctx context.Context, text string) ([]*event.Event, error) {
	members := t.room.Members
	if !strings.Contains(text, "@") {
		members = nil
	}
	names, err := t.room.people.names(ctx, members)
	if err != nil { // the answer matters more than its mentions
		t.w.cfg.Log.Warn("look up the names in an answer", "error", err)
	}
	return t.sign(text, func(part string) event.Message { return replyTo(t.room.asked, part, names) })
}

// sign splits text into as many messages as it needs.
func (t *turn) sign(text string, message func(part string) event.Message) ([]*event.Event, error) {
	var events []*event.Event
	at := time.Now()
	for _, part := range words.Split(text, event.MaxMessageBytes) {
		if strings.TrimSpace(part) == "" {
			continue
		}
		e, err := message(part).Event()
		if err != nil {
			return nil, err
		}
		at = at.Add(time.Microsecond) // some clocks are coarser than this loop
		events = append(events, t.w.queue.key.Sign(e.At(at)))
	}
	return events, nil
}

// progressGap keeps live steps within a relay's rate limit.
const progressGap = 500 * time.Millisecond

// reportProgress sends the receipt out live, and stores it, each time it changes.
func (t *turn) reportProgress(ctx context.Context) {
	for {
		select {
		case <-t.receipt.changed:
		case <-ctx.Done():
			return
		}
		progress := t.mention.turn(event.TurnWorking, "")
		progress.Receipt = t.receipt.read()
		if err := t.w.queue.saveReceipt(ctx, t.mention.id, progress.Receipt); err != nil {
			t.w.cfg.Log.Error("save a receipt", "error", err)
		}
		t.w.mu.Lock()
		conn := t.w.conn
		t.w.mu.Unlock()
		if conn != nil {
			// Cancelling a write would close the socket. The outcome makes up for a lost step.
			_, _ = conn.Publish(context.WithoutCancel(ctx), progress.Progress())
		}
		select {
		case <-time.After(progressGap):
		case <-ctx.Done():
		}
	}
}
