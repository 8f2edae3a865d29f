package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"buzz/core/agents/internal/bridge"
	"buzz/core/agents/internal/tools"
	"buzz/core/agents/internal/worker"
	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/identity"
)

// Headless describes one agent whose key and channels are managed elsewhere.
type Headless struct {
	Dir     string // its queue goes in a folder below this one
	Address client.Address
	Key     *identity.Key
	Owner   event.PubKey // approves its actions; may be empty
	Program string       // the absolute path of the buzz program
	Log     *slog.Logger // may be nil

	Command      string   // a command line that starts its harness
	Args         []string // more arguments for it
	MCPCommand   string   // a command line that starts another MCP server; may be empty
	Instructions string

	// It answers anyone, or else the keys in Allowed and the agents of AgentsOf.
	Anyone   bool
	Allowed  []event.PubKey
	AgentsOf event.PubKey

	Channels        []event.ChannelID // nil for all that it is in
	ContextMessages int               // how many earlier messages go with a mention
	SilenceLimit    time.Duration     // for a harness that sends nothing; zero for the default
	TurnLimit       time.Duration     // zero for the default
}

// Run runs the agent until ctx ends or its owner says !shutdown. It waits for a
// relay that cannot be reached, and fails if its first login is refused.
func (a Headless) Run(ctx context.Context) error {
	settings, err := a.settings()
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(agentDir(a.Dir, a.Key.PubKey()))
	if err != nil {
		return err
	}
	c := client.New(a.Address, a.Key)
	defer c.Close()
	switch conn, err := c.Dial(ctx, ""); {
	case err == nil:
		conn.Close()
	case errors.Is(err, fault.ErrForbidden):
		return &fault.Problem{Class: fault.ErrForbidden, Cause: err,
			What: "The agent is not a member of this community.", Next: "Have a member attest its key, or have the key added as a member."}
	case !client.Retryable(err) && ctx.Err() == nil:
		return err
	}
	running, shutdown := context.WithCancel(ctx)
	defer shutdown()
	w, err := worker.Open(context.WithoutCancel(ctx), worker.Config{
		Dir: dir, Client: c, Owner: a.Owner, Channels: a.Channels, Log: cmp.Or(a.Log, slog.New(slog.DiscardHandler)),
		// The key may have a past under another program, which answered those mentions.
		Since:   time.Now().Add(-time.Minute),
		Changed: func() {}, Shutdown: shutdown,
	}, settings)
	if err != nil {
		return err
	}
	return w.Run(running)
}

func (a Headless) settings() (s worker.Settings, err error) {
	if a.ContextMessages > worker.MaxRead {
		return s, fault.New(fault.ErrInvalid, fmt.Sprintf("A mention can come with at most %d earlier messages.", worker.MaxRead), "Choose fewer.")
	}
	s = worker.Settings{
		Instructions: tidy(a.Instructions), Buzz: a.Program, ContextMessages: a.ContextMessages,
		Gate:   worker.Gate{Anyone: a.Anyone, People: a.Allowed, AgentsOf: a.AgentsOf},
		Limits: worker.Limits{Silence: a.SilenceLimit, Turn: a.TurnLimit},
	}
	if s.Harness, err = a.resolve(a.Command); err != nil {
		return s, err
	}
	s.Harness.Args = append(s.Harness.Args, a.Args...)
	s.BuiltIn = s.Harness.Program == a.Program
	if a.MCPCommand != "" {
		server, err := a.resolve(a.MCPCommand)
		s.Servers = []bridge.Server{{Name: "extra", Command: server}}
		return s, err
	}
	return s, nil
}

// resolve finds the program of a command line now, so that a mistake shows at
// the start. Our own programs need not be on the PATH.
func (a Headless) resolve(line string) (bridge.Command, error) {
	c, err := bridge.ParseCommand(line)
	switch {
	case err != nil:
		return c, err
	case c.Program == "buzz-agent":
		c.Args = append([]string{"agent"}, c.Args...)
		fallthrough
	case c.Program == "buzz":
		c.Program = a.Program
		return c, nil
	}
	path, err := exec.LookPath(c.Program)
	if err != nil {
		return c, &fault.Problem{Class: fault.ErrInvalid, Cause: errors.Unwrap(err),
			What: "The program “" + filepath.Base(c.Program) + "” cannot be run.", Next: "Install it, or give its full path."}
	}
	c.Program, err = filepath.Abs(path)
	return c, err
}

// ToolsCommand is the argument with which harnesses start Config.Program to
// reach Buzz's tools. The program must then call ServeTools.
const ToolsCommand = tools.Subcommand

// ServeTools speaks MCP on in and out, on behalf of the host that the
// environment names, until either side hangs up.
func ServeTools(ctx context.Context, in io.Reader, out io.Writer) error {
	return tools.Pipe(ctx, os.Getenv, in, out)
}
