package runtime

import (
	"context"
	"sync"

	"github.com/coder/acp-go-sdk"
)

// A session is one conversation and its tool servers.
type session struct {
	agent  *agent
	id     acp.SessionId
	system string
	tools  *toolbox // set before the client learns id

	life context.Context
	end  context.CancelFunc
	done chan struct{} // closed once the tool servers have exited

	mu      sync.Mutex // held for the whole of a turn; guards the fields below
	history history
	trusted map[string]bool // tools allowed for the rest of the session
}

func newSession(a *agent, id acp.SessionId, system string) *session {
	s := &session{agent: a, id: id, system: system, done: make(chan struct{}), trusted: map[string]bool{}}
	s.life, s.end = context.WithCancel(a.life)
	return s
}

// run owns the session's tool servers. It starts them, reports the outcome on
// started, and stops them when the session ends. Cancelling ctx abandons the
// start.
func (s *session) run(ctx context.Context, req acp.NewSessionRequest, started chan<- error) {
	defer close(s.done)
	defer s.end()
	ctx, cancel := s.bound(ctx)
	tools, err := s.agent.launcher.open(ctx, req.Cwd, req.McpServers)
	cancel()
	s.tools = tools
	started <- err
	if err != nil {
		return
	}
	<-s.life.Done()
	// Not under mu: a turn may be stuck writing to a client that stopped reading.
	tools.close()
}

// close ends the session and waits for its tool servers to exit.
func (s *session) close() {
	s.end()
	<-s.done
}

// bound returns a context that also ends with the session.
func (s *session) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(s.life, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// prompt runs one turn. The SDK cancels a turn that a newer prompt replaces,
// so the wait for it is short.
func (s *session) prompt(ctx context.Context, text string) (acp.PromptResponse, error) {
	ctx, cancel := s.bound(ctx)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()

	t := &turn{session: s, history: s.history.begin(text)}
	stop, err := t.run(ctx)
	if ctx.Err() != nil {
		stop, err = acp.StopReasonCancelled, nil
	}
	// A prompt that failed or was refused before anything happened is
	// forgotten, so that it cannot spoil the turns after it.
	if (err == nil && stop != acp.StopReasonRefusal) || t.history.usedTools() {
		s.history = t.history.finish()
	}
	if err != nil {
		err = forClient(err)
		s.agent.log.Warn("turn failed", "error", err)
		return acp.PromptResponse{}, err
	}
	return acp.PromptResponse{StopReason: stop, Usage: t.reportedUsage()}, nil
}

// send tells the client of progress, even in a cancelled turn. It fails only
// when the client has gone, which ends the session anyway.
func (s *session) send(update acp.SessionUpdate) {
	_ = s.agent.conn.SessionUpdate(s.life, acp.SessionNotification{SessionId: s.id, Update: update})
}

// warn tells the client of something that is not part of the reply.
func (s *session) warn(text string) {
	s.agent.log.Warn(text)
	if s.agent.notices.Load() {
		s.send(acp.SessionUpdate{Notice: &acp.SessionUpdateNotice{Severity: acp.NoticeSeverityWarning, Title: text}})
	}
}
