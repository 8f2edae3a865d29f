package worker

import (
	"context"
	"time"

	"buzz/core/agents/internal/bridge"
	"buzz/core/agents/internal/tools"
	"buzz/core/event"
	"buzz/core/fault"
)

const trialPrompt = "This is a test of your connection to Buzz. Use no tools, and reply with the one word: ready"

// Try runs one turn with a harness of its own in dir, away from any channel.
// Only a real turn shows that a harness is signed in and loads Buzz's tools.
func Try(ctx context.Context, dir string, s Settings, protected ...event.PubKey) error {
	s.Limits = s.Limits.withDefaults()
	// Claude would retry a refused key for three minutes.
	s.Harness.Env = append([]string{"CLAUDE_CODE_MAX_RETRIES=0"}, s.Harness.Env...)
	h := newHarness(dir, &s, protected...)
	defer h.close()
	c, err := h.conversation(ctx, "", s.Name)
	if err != nil {
		return err
	}
	result, err := c.prompt(ctx, noHistory{}, bridge.Prompt{
		Text: trialPrompt, IdleLimit: s.Limits.Silence,
		OnStep: func(bridge.Step) {}, Permit: func(context.Context, bridge.Step) bool { return false },
	})
	switch {
	case err != nil:
		return err
	case result.Text == "":
		return fault.New(fault.ErrUnavailable, "The agent finished its test without writing anything.", "Check its model.")
	}
	select {
	case <-c.grant.Listed():
		return nil
	case <-time.After(s.Limits.Patience): // some harnesses start their servers in the background
		return h.process.ToolsMissing()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// noHistory is what the tools do in a test turn.
type noHistory struct{}

const onlyATest = "This is only a test, so there are no channels or messages."

func (noHistory) Search(context.Context, tools.Search) (string, error) { return onlyATest, nil }
func (noHistory) Read(context.Context, tools.Read) (string, error)     { return onlyATest, nil }
func (noHistory) Post(context.Context, tools.Post) (string, error)     { return onlyATest, nil }
func (noHistory) ListChannels(context.Context, tools.ListChannels) (string, error) {
	return onlyATest, nil
}
