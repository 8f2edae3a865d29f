package bridge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/acp-go-sdk"

	"buzz/core/agents/internal/words"
	"buzz/core/fault"
)

// maxAnswerBytes is far more than a model writes in one go.
const maxAnswerBytes = 1 << 20

// A Step is the harness's use of one tool that is not Buzz's, or a warning from it.
type Step struct {
	ID      string
	Title   string
	Detail  string // exactly what it would do; set for Permit only
	Running bool
	Failed  bool
}

// A Prompt is one turn's input.
type Prompt struct {
	Text string
	// IdleLimit is how long the harness may be silent, other than while it waits for Permit.
	IdleLimit time.Duration
	// OnStep hears of each change to a step, and must not block.
	OnStep func(Step)
	// Permit decides whether a step may go ahead. It returns when ctx ends.
	Permit func(ctx context.Context, s Step) bool
}

// A Result is what a turn produced, even one that failed.
type Result struct {
	Text    string // what was written after the last tool call
	Tokens  int64  // zero if unknown; harnesses make calls that they do not count
	Cut     bool   // the harness stopped at one of its own limits
	Refused bool   // the model declined
}

// A turn gathers what the harness sends during one prompt.
type turn struct {
	Prompt
	session *Session
	ctx     context.Context
	cancel  context.CancelCauseFunc
	idle    *time.Timer

	mu     sync.Mutex // guards the fields below
	text   strings.Builder
	calls  map[acp.ToolCallId]*toolCall
	asking int // permission requests that are open
}

// Prompt runs one turn. If ctx ends first, it cancels the turn, closes a
// harness that does not heed that, and returns ctx's cause.
func (s *Session) Prompt(ctx context.Context, p Prompt) (Result, error) {
	h := s.harness
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	t := &turn{Prompt: p, session: s, ctx: ctx, cancel: cancel, calls: map[acp.ToolCallId]*toolCall{}}
	t.idle = time.AfterFunc(p.IdleLimit, func() { cancel(h.silent(p.IdleLimit)) })
	defer t.idle.Stop()
	h.turn.Store(t)
	defer h.turn.Store(nil)

	replied := send[acp.PromptResponse](h, acp.AgentMethodSessionPrompt,
		acp.PromptRequest{SessionId: s.id, Prompt: []acp.ContentBlock{acp.TextBlock(s.unsent + p.Text)}})
	select {
	case r := <-replied:
		if r.err == nil {
			s.unsent = ""
		}
		return t.result(r.value), h.explain(r.err)
	case <-ctx.Done():
	}
	go h.conn.SendNotification(context.Background(), acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: s.id}) //nolint:errcheck // the reply tells
	select {
	case r := <-replied:
		return t.result(r.value), context.Cause(ctx)
	case <-time.After(h.cfg.Patience):
		h.Close()
		return t.result(acp.PromptResponse{}), context.Cause(ctx)
	}
}

func (t *turn) result(r acp.PromptResponse) Result {
	t.mu.Lock()
	defer t.mu.Unlock()
	result := Result{
		Text:    strings.TrimSpace(t.text.String()),
		Cut:     r.StopReason == acp.StopReasonMaxTokens || r.StopReason == acp.StopReasonMaxTurnRequests,
		Refused: r.StopReason == acp.StopReasonRefusal,
	}
	if u := r.Usage; u != nil {
		result.Tokens = max(u.TotalTokens, u.InputTokens+u.OutputTokens)
	}
	return result
}

// heard notes a sign of life.
func (t *turn) heard() { t.addAsking(0) }

// addAsking counts open permission requests. The idle clock runs while there is none.
func (t *turn) addAsking(n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.asking += n; t.asking > 0 || t.ctx.Err() != nil {
		t.idle.Stop()
	} else {
		t.idle.Reset(t.IdleLimit)
	}
}

func (t *turn) update(u acp.SessionUpdate) {
	switch {
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		t.write(u.AgentMessageChunk.Content.Text.Text)
	case u.ToolCall != nil:
		t.report(t.merge(started(u.ToolCall)))
	case u.ToolCallUpdate != nil:
		t.report(t.merge(changed(u.ToolCallUpdate)))
	case u.Notice != nil && u.Notice.Severity != acp.NoticeSeverityInfo:
		title := words.Line(t.session.harness.scrub(u.Notice.Title), maxTitle)
		t.OnStep(Step{ID: "notice " + title, Title: title, Failed: true})
	}
}

func (t *turn) write(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text.Len()+len(text) > maxAnswerBytes {
		t.cancel(t.session.harness.flooded())
		return
	}
	t.text.WriteString(text)
}

// maxCalls bounds what a harness can make one turn remember.
const maxCalls = 10_000

// merge adds u to what is known of its call, and returns the whole.
func (t *turn) merge(u acp.ToolCallUpdate) toolCall {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.calls[u.ToolCallId]
	if c == nil {
		c = &toolCall{id: u.ToolCallId}
		t.calls[u.ToolCallId] = c
		t.text.Reset() // what came before was narration
		if len(t.calls) > maxCalls {
			t.cancel(t.session.harness.flooded())
		}
	}
	c.apply(u)
	return *c
}

// report passes on a step. The host records calls of its own tools itself.
func (t *turn) report(c toolCall) {
	if !c.isBuzz(t.session.cfg) && c.status != acp.ToolCallStatusPending && c.status != "" {
		t.OnStep(c.step(t.session.harness))
	}
}

var errNoOption = errors.New("no such permission option")

// decide picks the option that answers req. It never grants more than this one call.
func (t *turn) decide(ctx context.Context, req acp.RequestPermissionRequest) (acp.PermissionOptionId, error) {
	t.addAsking(1)
	defer t.addAsking(-1)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.ctx, cancel)()

	c := t.merge(req.ToolCall)
	want := acp.PermissionOptionKindAllowOnce
	if !c.isBuzz(t.session.cfg) {
		step := c.step(t.session.harness)
		step.Detail = t.session.harness.scrub(c.detail())
		if !t.Permit(ctx, step) {
			want = acp.PermissionOptionKindRejectOnce
		}
	}
	if err := errors.Join(t.ctx.Err(), ctx.Err()); err != nil {
		return "", err
	}
	i := slices.IndexFunc(req.Options, func(o acp.PermissionOption) bool { return o.Kind == want })
	if i < 0 {
		return "", errNoOption
	}
	return req.Options[i].OptionId, nil
}

// ToolsMissing is the Problem of a harness that never started Buzz's tools.
func (h *Harness) ToolsMissing() error {
	return fault.New(fault.ErrUnavailable, fmt.Sprintf("%s answered, but did not start Buzz's tools, so it could not search or read.", h.name),
		"Allow MCP servers in its settings.")
}
