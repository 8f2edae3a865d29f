package worker

import (
	"context"
	"path/filepath"
	"strconv"

	"buzz/core/agents/internal/bridge"
	"buzz/core/agents/internal/tools"
	"buzz/core/event"
)

// maxConversations bounds a harness's memory: some take 180 MB for each.
const maxConversations = 8

// A harness is an agent's one process, started on demand. Only the goroutine
// that takes turns uses it.
type harness struct {
	dir       string
	settings  *Settings
	protected []event.PubKey

	// These are zero while there is no process.
	process       *bridge.Harness
	endpoint      *tools.Endpoint
	conversations map[event.ChannelID]*conversation
	opened        int
}

// A conversation is the ACP session of one channel, so that what is said in
// one room never enters the context of another.
type conversation struct {
	session *bridge.Session
	grant   *tools.Grant
	seen    map[event.ID]bool
	thread  event.ID // the root of its latest turn
}

func newHarness(dir string, settings *Settings, protected ...event.PubKey) *harness {
	return &harness{dir: dir, settings: settings, protected: protected}
}

// conversation returns the conversation of a channel, starting whatever it needs.
func (h *harness) conversation(ctx context.Context, channel event.ChannelID, name string) (*conversation, error) {
	c := h.conversations[channel]
	if h.process != nil && (!h.process.Alive() || c == nil && h.opened >= maxConversations) {
		h.close()
	} else if c != nil {
		return c, nil
	}
	if h.process == nil {
		if err := h.start(ctx); err != nil {
			return nil, err
		}
	}
	// OpenCode lets sessions that give a server the same name share one.
	server := "buzz"
	if h.opened++; h.opened > 1 {
		server += strconv.Itoa(h.opened)
	}
	grant := h.endpoint.Grant()
	session, err := h.process.NewSession(ctx, bridge.SessionConfig{
		Dir:          filepath.Join(h.dir, string(channel)),
		Instructions: standingPrompt(name, h.settings.Instructions),
		Buzz:         bridge.Server{Name: server, Command: bridge.Command{Program: h.settings.Buzz, Args: []string{tools.Subcommand}, Env: grant.Env}},
		BuzzTools:    tools.Names(),
		Others:       h.settings.Servers,
	})
	if err != nil {
		h.close() // a fresh one will see a new sign-in
		return nil, err
	}
	h.conversations[channel] = &conversation{session: session, grant: grant, seen: map[event.ID]bool{}}
	return h.conversations[channel], nil
}

func (h *harness) start(ctx context.Context) error {
	endpoint, err := tools.Listen()
	if err != nil {
		return err
	}
	process, err := bridge.Start(ctx, bridge.Config{
		Command: h.settings.Harness, BuiltIn: h.settings.BuiltIn, Dir: h.dir, Protected: h.protected, Patience: h.settings.Limits.Patience,
	})
	if err != nil {
		endpoint.Close()
		return err
	}
	h.process, h.endpoint, h.conversations = process, endpoint, map[event.ChannelID]*conversation{}
	return nil
}

// forget makes a channel's next turn start a new conversation.
func (h *harness) forget(ctx context.Context, channel event.ChannelID) {
	if c := h.conversations[channel]; c != nil {
		c.session.Close(ctx)
		delete(h.conversations, channel)
	}
}

// close ends the process, if there is one. h may be nil.
func (h *harness) close() {
	if h != nil && h.process != nil {
		h.process.Close()
		h.endpoint.Close()
		h.process, h.endpoint, h.conversations, h.opened = nil, nil, nil, 0
	}
}

// prompt runs one turn, during which the conversation's token can use t.
func (c *conversation) prompt(ctx context.Context, t tools.Tools, p bridge.Prompt) (bridge.Result, error) {
	defer c.grant.Open(ctx, t)()
	return c.session.Prompt(ctx, p)
}

// turnTo readies c for a mention. A return to an earlier thread shows that
// thread again, or the model would take it for more of the latest one.
func (c *conversation) turnTo(asked *event.Event) {
	if root := asked.Thread().Root; root != "" && root != c.thread {
		clear(c.seen)
	}
	c.thread = rootOf(asked)
}

func (c *conversation) markSeen(ids ...event.ID) {
	for _, id := range ids {
		c.seen[id] = true
	}
}
