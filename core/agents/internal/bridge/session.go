package bridge

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"
)

// A Server is an MCP server that the harness starts on stdio.
type Server struct {
	Name    string
	Command Command
}

// SessionConfig describes one conversation.
type SessionConfig struct {
	Dir          string   // its working folder, created if need be
	Instructions string   // the standing prompt
	Buzz         Server   // Buzz's own tools, which need no permission
	BuzzTools    []string // their names
	Others       []Server
}

// A Session is one conversation with a harness.
type Session struct {
	harness *Harness
	id      acp.SessionId
	cfg     SessionConfig
	unsent  string // instructions that have to go with the first prompt
}

// NewSession opens a conversation in which the harness asks before it acts.
func (h *Harness) NewSession(ctx context.Context, cfg SessionConfig) (*Session, error) {
	if err := os.MkdirAll(cfg.Dir, 0o700); err != nil {
		return nil, err
	}
	s := &Session{harness: h, cfg: cfg}
	req := acp.NewSessionRequest{Cwd: cfg.Dir}
	for _, server := range append([]Server{cfg.Buzz}, cfg.Others...) {
		h.keepSecret(server.Command)
		req.McpServers = append(req.McpServers, server.stdio())
	}
	if h.offers.SystemPrompt != nil {
		req.SystemPrompt = &acp.SystemPrompt{Mode: acp.SystemPromptModeAppend, Content: []acp.ContentBlock{acp.TextBlock(cfg.Instructions)}}
	} else {
		s.unsent = cfg.Instructions + "\n\n"
	}
	opened, err := call[acp.NewSessionResponse](ctx, h, acp.AgentMethodSessionNew, req)
	if err != nil {
		return nil, err
	}
	s.id = opened.SessionId
	if err := s.makeItAsk(ctx, opened); err != nil {
		return nil, err
	}
	return s, nil
}

func (s Server) stdio() acp.McpServer {
	stdio := &acp.McpServerStdio{Name: s.Name, Command: s.Command.Program, Args: append([]string{}, s.Command.Args...), Env: []acp.EnvVariable{}}
	for _, v := range s.Command.Env {
		name, value, _ := strings.Cut(v, "=")
		stdio.Env = append(stdio.Env, acp.EnvVariable{Name: name, Value: value})
	}
	return acp.McpServer{Stdio: stdio}
}

// askingModes are the modes in which harnesses ask before they act, by
// preference: Codex's, Goose's, and that of Claude, Gemini and Qwen.
var askingModes = []string{"read-only", "approve", "default"}

// makeItAsk picks an asking mode, which most harnesses do not start in.
func (s *Session) makeItAsk(ctx context.Context, opened acp.NewSessionResponse) (err error) {
	for _, mode := range askingModes {
		if m := opened.Modes; m != nil && slices.ContainsFunc(m.AvailableModes, func(m acp.SessionMode) bool { return string(m.Id) == mode }) {
			if string(m.CurrentModeId) != mode {
				_, err = call[acp.SetSessionModeResponse](ctx, s.harness, acp.AgentMethodSessionSetMode,
					acp.SetSessionModeRequest{SessionId: s.id, ModeId: acp.SessionModeId(mode)})
			}
			return err
		}
		if slices.ContainsFunc(opened.ConfigOptions, func(o acp.SessionConfigOption) bool { return offersMode(o.Select, mode) }) {
			_, err = call[acp.SetSessionConfigOptionResponse](ctx, s.harness, acp.AgentMethodSessionSetConfigOption,
				acp.SetSessionConfigOptionRequest{ValueId: &acp.SetSessionConfigOptionValueId{SessionId: s.id, ConfigId: "mode", Value: acp.SessionConfigValueId(mode)}})
			return err
		}
	}
	return nil
}

func offersMode(o *acp.SessionConfigOptionSelect, mode string) bool {
	return o != nil && o.Id == "mode" && o.Options.Ungrouped != nil &&
		slices.ContainsFunc(*o.Options.Ungrouped, func(v acp.SessionConfigSelectOption) bool { return string(v.Value) == mode })
}

// Close lets the harness free the conversation, if it knows how.
func (s *Session) Close(ctx context.Context) {
	if s.harness.offers.Close != nil && s.harness.Alive() {
		// A harness that refuses frees it when it is stopped.
		_, _ = call[acp.CloseSessionResponse](ctx, s.harness, acp.AgentMethodSessionClose, acp.CloseSessionRequest{SessionId: s.id})
	}
}
