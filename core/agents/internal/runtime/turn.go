package runtime

import (
	"context"
	"errors"

	"github.com/coder/acp-go-sdk"
	"github.com/google/uuid"

	"buzz/core/agents/internal/provider"
)

// A turn is the work on one prompt: rounds of a model reply and its tool
// calls, until a reply has none.
type turn struct {
	session *session
	history history
	usage   provider.Usage
}

var stopReasons = map[provider.Stop]acp.StopReason{
	provider.Finished:  acp.StopReasonEndTurn,
	provider.Truncated: acp.StopReasonMaxTokens,
	provider.Refused:   acp.StopReasonRefusal,
}

func (t *turn) run(ctx context.Context) (acp.StopReason, error) {
	for round := 1; ; round++ {
		reply, err := t.ask(ctx)
		if err != nil || reply.Stop != provider.Finished || len(reply.Message.Calls) == 0 {
			// The calls of an unfinished reply may be incomplete.
			reply.Message.Calls = nil
			t.history.add(reply.Message)
			return stopReasons[reply.Stop], err
		}
		results, cancelled := t.session.callAll(ctx, reply.Message.Calls)
		for i, call := range reply.Message.Calls {
			reply.Message.Calls[i] = wellFormed(call)
		}
		t.history.add(reply.Message)
		t.history.add(provider.Message{Role: provider.User, Results: results})
		switch {
		case cancelled:
			return acp.StopReasonCancelled, nil
		case round == t.session.agent.settings.maxRounds:
			return acp.StopReasonMaxTurnRequests, nil
		}
	}
}

// ask streams the model's next reply to the client, giving up history until
// the request fits.
func (t *turn) ask(ctx context.Context) (provider.Reply, error) {
	s := t.session
	t.history.fit(s.agent.settings.maxHistoryBytes)
	id := acp.MessageId(uuid.NewString())
	emit := func(d provider.Delta) {
		if d.Thinking {
			s.send(acp.UpdateAgentThoughtText(d.Text))
			return
		}
		update := acp.UpdateAgentMessageText(d.Text)
		update.AgentMessageChunk.MessageId = &id
		s.send(update)
	}
	for {
		req := provider.Request{System: s.system, Messages: t.history.messages(), Tools: s.tools.offered}
		reply, err := s.agent.model.Complete(ctx, req, emit)
		t.usage.Add(reply.Usage)
		e, failed := errors.AsType[*provider.Error](err)
		if failed && e.Cause == provider.TooLong && reply.Message.Text == "" && t.history.shrink() {
			continue
		}
		if err == nil && reply.WithoutTools {
			s.warn("The model could not use tools, so it answered without them.")
		}
		return reply, err
	}
}

// reportedUsage returns the turn's usage, or nil if the provider gave none.
func (t *turn) reportedUsage() *acp.Usage {
	u := t.usage
	if u == (provider.Usage{}) {
		return nil
	}
	report := &acp.Usage{InputTokens: u.Input, OutputTokens: u.Output, TotalTokens: u.Input + u.Output + u.CacheRead + u.CacheWrite}
	if u.CacheRead > 0 {
		report.CachedReadTokens = &u.CacheRead
	}
	if u.CacheWrite > 0 {
		report.CachedWriteTokens = &u.CacheWrite
	}
	return report
}
