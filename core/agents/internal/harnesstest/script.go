package harnesstest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/coder/acp-go-sdk"
	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type agent struct {
	quirks []string
	conn   *acp.Connection

	mu       sync.Mutex // guards conn at first, and sessions
	sessions []*session
}

type session struct {
	*agent
	Prompt
	server    string
	tools     *mcp.ClientSession
	cancelled chan struct{}
}

// serve is the harness. Its quirks are:
//
//	not-acp        it prints a usage text and waits
//	dies           it exits at once, with its API key in an error
//	signed-out     it refuses to open a session
//	no-tools       it starts no MCP server
//	system-prompt  it takes a system prompt
func serve(quirks []string) {
	a := &agent{quirks: quirks}
	switch {
	case a.has("not-acp"):
		fmt.Println("Welcome! Type a question.")
		time.Sleep(time.Hour)
	case a.has("dies"):
		crash()
	}
	a.mu.Lock()
	a.conn = acp.NewConnection(a.handle, os.Stdout, os.Stdin)
	a.mu.Unlock()
	<-a.conn.Done()
	time.Sleep(time.Hour) // like Gemini, it does not leave when its input closes
}

func crash() {
	fmt.Fprintf(os.Stderr, "starting\nError: bad key %s\n    at main (index.js:1)\n", os.Getenv("SOME_API_KEY"))
	os.Exit(3)
}

func (a *agent) has(quirk string) bool { return slices.Contains(a.quirks, quirk) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (a *agent) handle(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	arrived := time.Now()
	var p struct {
		SessionID, ModeID string
		Prompt            []struct{ Text string }
	}
	must(0, json.Unmarshal(params, &p))
	var s *session
	a.mu.Lock()
	if i := slices.IndexFunc(a.sessions, func(s *session) bool { return s.Session == p.SessionID }); i >= 0 {
		s = a.sessions[i]
	}
	a.mu.Unlock()
	switch method {
	case acp.AgentMethodInitialize:
		hello := acp.InitializeResponse{ProtocolVersion: acp.ProtocolVersionNumber}
		if a.has("system-prompt") {
			hello.AgentCapabilities.SessionCapabilities.SystemPrompt = &acp.SessionSystemPromptCapabilities{}
		}
		return hello, nil
	case acp.AgentMethodSessionNew:
		return a.open(params)
	case acp.AgentMethodSessionSetMode:
		s.Mode = p.ModeID
		return acp.SetSessionModeResponse{}, nil
	case acp.AgentMethodSessionCancel:
		s.cancelled <- struct{}{}
		return nil, nil
	case acp.AgentMethodSessionPrompt:
		s.At, s.Text = arrived, p.Prompt[0].Text
		return s.prompt(ctx)
	}
	return nil, acp.NewMethodNotFound(method)
}

func (a *agent) open(params json.RawMessage) (any, *acp.RequestError) {
	if a.has("signed-out") {
		return nil, acp.NewAuthRequired(nil)
	}
	var req acp.NewSessionRequest
	must(0, json.Unmarshal(params, &req))
	server := req.McpServers[0].Stdio
	s := &session{agent: a, server: server.Name, cancelled: make(chan struct{}, 8),
		Prompt: Prompt{PID: os.Getpid(), Session: uuid.NewString(), Dir: req.Cwd, Mode: "auto", Env: os.Environ()}}
	if req.SystemPrompt != nil {
		s.System = req.SystemPrompt.Content[0].Text.Text
	}
	for _, v := range server.Env {
		s.Tools = append(s.Tools, v.Name+"="+v.Value)
	}
	if !a.has("no-tools") {
		cmd := exec.Command(server.Command, server.Args...)
		cmd.Env = append(os.Environ(), s.Tools...)
		s.tools = must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(context.Background(), &mcp.CommandTransport{Command: cmd}, nil))
		must(s.tools.ListTools(context.Background(), nil))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sessions = append(a.sessions, s)
	modes := &acp.SessionModeState{CurrentModeId: "auto", AvailableModes: []acp.SessionMode{{Id: "auto"}, {Id: "default"}}}
	return acp.NewSessionResponse{SessionId: acp.SessionId(s.Session), Modes: modes}, nil
}

func (s *session) prompt(ctx context.Context) (any, *acp.RequestError) {
	journal := must(os.OpenFile(os.Getenv(journalVariable), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	must(0, json.NewEncoder(journal).Encode(s.Prompt))
	journal.Close()
	for len(s.cancelled) > 0 {
		<-s.cancelled
	}
	_, script, isMention := strings.Cut(s.Text, "This message mentions you:")
	if !isMention {
		script = "> say ready"
	}
	for line := range strings.Lines(script) {
		if line, ok := strings.CutPrefix(strings.TrimSpace(line), "> "); ok {
			verb, arg, _ := strings.Cut(line, " ")
			if stop := s.act(ctx, verb, arg); stop != "" {
				return acp.PromptResponse{StopReason: stop}, nil
			}
		}
	}
	return acp.PromptResponse{StopReason: acp.StopReasonEndTurn, Usage: &acp.Usage{TotalTokens: 42}}, nil
}

// act performs one line of a script, and returns a reason if that ends the turn.
func (s *session) act(ctx context.Context, verb, arg string) acp.StopReason {
	switch verb {
	case "say":
		s.update(acp.UpdateAgentMessageText(arg))
	case "count": // say the numbers below arg, one to an update
		for i := range must(strconv.Atoi(arg)) {
			s.update(acp.UpdateAgentMessageText(strconv.Itoa(i) + " "))
		}
	case "flood":
		for len(s.cancelled) == 0 {
			s.update(acp.UpdateAgentMessageText(strings.Repeat("x", 64<<10)))
		}
		return acp.StopReasonCancelled
	case "tool": // call one of Buzz's tools, and say its result
		s.callTool(ctx, s, arg)
	case "first-tool": // the same, through the first session's server
		s.callTool(ctx, s.sessions[0], arg)
	case "ask": // ask for permission to make the call in arg, and say the answer
		var call acp.ToolCallUpdate
		must(0, json.Unmarshal([]byte(arg), &call))
		s.update(acp.UpdateAgentMessageText(s.ask(ctx, call)))
	case "noise":
		fmt.Println("a line that is not JSON")
		must(0, s.conn.SendNotification(ctx, "_auth/status_update", struct{}{}))
		_, err := acp.SendRequest[struct{}](s.conn, ctx, "craft/drainMidTurnQueue", struct{}{})
		s.update(acp.UpdateAgentMessageText(err.Error()))
	case "child":
		must(0, exec.Command(must(os.Executable()), childSubcommand, arg).Start())
	case "wait":
		<-s.cancelled
		return acp.StopReasonCancelled
	case "hang":
		time.Sleep(time.Hour)
	case "crash":
		crash()
	case "stop":
		return acp.StopReason(arg)
	}
	return ""
}

func (s *session) update(u acp.SessionUpdate) {
	must(0, s.conn.SendNotification(context.Background(), acp.ClientMethodSessionUpdate, acp.SessionNotification{SessionId: acp.SessionId(s.Session), Update: u}))
}

func (s *session) callTool(ctx context.Context, through *session, arg string) {
	name, args, _ := strings.Cut(arg, " ")
	text := s.ask(ctx, acp.ToolCallUpdate{Name: acp.PatchSet(s.server + "__" + name)})
	if text == "allow_once" {
		result := must(through.tools.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(args)}))
		text = result.Content[0].(*mcp.TextContent).Text
	}
	s.update(acp.UpdateAgentMessageText(text))
}

// ask announces a call and, like Codex, asks about it by its id alone.
func (s *session) ask(ctx context.Context, call acp.ToolCallUpdate) string {
	id := acp.ToolCallId(uuid.NewString())
	title, _ := call.Title.Value()
	input, _ := call.RawInput.Value()
	meta, _ := call.Meta.Value()
	s.update(acp.SessionUpdate{ToolCall: &acp.SessionUpdateToolCall{ToolCallId: id, Name: call.Name.Ptr(), Title: title, RawInput: input, Meta: meta}})
	req := acp.RequestPermissionRequest{SessionId: acp.SessionId(s.Session), ToolCall: acp.ToolCallUpdate{ToolCallId: id}}
	for _, kind := range []acp.PermissionOptionKind{"allow_always", "reject_once", "allow_once"} {
		req.Options = append(req.Options, acp.PermissionOption{Kind: kind, OptionId: acp.PermissionOptionId(kind)})
	}
	answer, status := "cancelled", acp.ToolCallStatusFailed
	if chosen := must(acp.SendRequest[acp.RequestPermissionResponse](s.conn, ctx, acp.ClientMethodSessionRequestPermission, req)).Outcome.Selected; chosen != nil {
		answer = string(chosen.OptionId)
	}
	if answer == "allow_once" {
		status = acp.ToolCallStatusCompleted
	}
	s.update(acp.UpdateToolCall(id, acp.WithUpdateStatus(status)))
	return answer
}
