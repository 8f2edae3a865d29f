package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/coder/acp-go-sdk"
	"github.com/google/uuid"

	"buzz/core/agents/internal/provider"
)

const maxCallsPerReply = 64

// The errors of this file are read by the model.
var (
	errCancelled = errors.New("the user cancelled the turn before this call finished")
	errDenied    = errors.New("the user did not allow this call; do not try it again")
	errTooMany   = fmt.Errorf("not run: a reply may make at most %d calls", maxCallsPerReply)
)

// callAll runs calls in order. Each gets a result, even once the turn is
// cancelled, because providers reject a history with a call left open.
func (s *session) callAll(ctx context.Context, calls []provider.Call) (results []provider.Result, cancelled bool) {
	for i, call := range calls {
		var text string
		var err error
		switch {
		case cancelled:
			err = errCancelled
		case i >= maxCallsPerReply:
			err = errTooMany
		default:
			text, err = s.call(ctx, call)
			cancelled = errors.Is(err, errCancelled) || ctx.Err() != nil
		}
		results = append(results, s.result(call, text, err))
	}
	return results, cancelled
}

func (s *session) result(call provider.Call, text string, err error) provider.Result {
	if err != nil {
		text = err.Error()
	}
	return provider.Result{CallID: call.ID, Text: cutMiddle(text, s.agent.settings.maxResultBytes), IsError: err != nil}
}

// call runs one call and shows the client its start and its end.
func (s *session) call(ctx context.Context, call provider.Call) (string, error) {
	// Some models reuse their call IDs, and ACP needs them unique.
	id := acp.ToolCallId(uuid.NewString())
	shown := wellFormed(call)
	kind := acp.ToolKindOther
	if s.tools.byName[call.Name].readOnly {
		kind = acp.ToolKindRead
	}
	s.send(acp.StartToolCall(id, shown.Name, acp.WithStartName(shown.Name), acp.WithStartKind(kind),
		acp.WithStartStatus(acp.ToolCallStatusPending), acp.WithStartRawInput(json.RawMessage(shown.Args))))

	text, err := s.execute(ctx, id, call)
	if err != nil && ctx.Err() != nil {
		err = errCancelled
	}
	status := acp.ToolCallStatusCompleted
	if err != nil {
		status = acp.ToolCallStatusFailed
	}
	content := acp.ToolContent(acp.TextBlock(s.result(call, text, err).Text))
	s.send(acp.UpdateToolCall(id, acp.WithUpdateStatus(status), acp.WithUpdateContent([]acp.ToolCallContent{content})))
	return text, err
}

func (s *session) execute(ctx context.Context, id acp.ToolCallId, call provider.Call) (string, error) {
	tool, ok := s.tools.byName[call.Name]
	switch {
	case !ok:
		return "", fmt.Errorf("there is no tool named %q; the tools are %q", call.Name, s.tools.names())
	case !isObject(call.Args):
		return "", fmt.Errorf("the arguments must be one valid JSON object; call the tool again with these corrected: %s", call.Args)
	}
	if !tool.readOnly && !s.trusted[call.Name] {
		if err := s.askPermission(ctx, id, call); err != nil {
			return "", err
		}
	}
	s.send(acp.UpdateToolCall(id, acp.WithUpdateStatus(acp.ToolCallStatusInProgress)))
	return tool.call(ctx, json.RawMessage(call.Args), s.agent.settings.toolTimeout)
}

const allowOnce, allowAlways, rejectOnce acp.PermissionOptionId = "allow_once", "allow_always", "reject_once"

// askPermission returns nil only if the client clearly allows the call.
func (s *session) askPermission(ctx context.Context, id acp.ToolCallId, call provider.Call) error {
	answer, err := s.agent.conn.RequestPermission(ctx, acp.RequestPermissionRequest{
		SessionId: s.id,
		ToolCall: acp.ToolCallUpdate{
			ToolCallId: id,
			Title:      acp.PatchSet(call.Name),
			Name:       acp.PatchSet(call.Name),
			Kind:       acp.PatchSet(acp.ToolKindOther),
			RawInput:   acp.PatchSet(json.RawMessage(call.Args)),
		},
		Options: []acp.PermissionOption{
			{OptionId: allowOnce, Kind: acp.PermissionOptionKindAllowOnce, Name: "Allow"},
			{OptionId: allowAlways, Kind: acp.PermissionOptionKindAllowAlways, Name: "Allow for this conversation"},
			{OptionId: rejectOnce, Kind: acp.PermissionOptionKindRejectOnce, Name: "Deny"},
		},
	})
	switch chosen := answer.Outcome.Selected; {
	case err != nil:
		return fmt.Errorf("not run: asking for permission failed: %w", err)
	case chosen == nil:
		return errCancelled
	case chosen.OptionId == allowAlways:
		s.trusted[call.Name] = true
	case chosen.OptionId != allowOnce:
		return errDenied
	}
	return nil
}

// wellFormed returns call in a form that providers accept back as history.
// What was wrong with it is in its result.
func wellFormed(call provider.Call) provider.Call {
	call.Name = safeName(call.Name)
	if !isObject(call.Args) {
		call.Args = "{}"
	}
	return call
}

func isObject(text string) bool {
	return strings.HasPrefix(text, "{") && json.Valid([]byte(text))
}
