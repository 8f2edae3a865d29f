package tools

import (
	"context"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"buzz/core/fault"
)

// Tools does the work of the tools during one turn. Calls may overlap. The
// text and the errors are read by a model.
type Tools interface {
	Search(context.Context, Search) (string, error)
	Read(context.Context, Read) (string, error)
	ListChannels(context.Context, ListChannels) (string, error)
	Post(context.Context, Post) (string, error)
}

// Search holds the arguments of search_messages.
type Search struct {
	Query   string `json:"query" jsonschema:"A few distinctive words. A message must contain all of them. Optional filters: from:NAME in:CHANNEL before:2026-06-12 after:yesterday has:file|image|link|code|patch|canvas."`
	Channel string `json:"channel,omitempty" jsonschema:"Name or id of one channel to search. Default: all."`
	Limit   int    `json:"limit,omitempty" jsonschema:"How many messages to return. Default 20, at most 100."`
}

// Read holds the arguments of read_messages.
type Read struct {
	Channel string `json:"channel,omitempty" jsonschema:"Name or id of a channel. Default: the one you were asked in."`
	Thread  string `json:"thread,omitempty" jsonschema:"Link of any message in a thread, to read that thread instead."`
	Before  string `json:"before,omitempty" jsonschema:"Link of a message, to read only what came before it."`
	Limit   int    `json:"limit,omitempty" jsonschema:"How many of the latest messages to return. Default 20, at most 100."`
}

// ListChannels holds the arguments of list_channels.
type ListChannels struct{}

// Post holds the arguments of post_message.
type Post struct {
	Text    string `json:"text" jsonschema:"The message, in Markdown. @Name notifies that member."`
	Channel string `json:"channel,omitempty" jsonschema:"Name or id of a channel, to start a new thread there."`
	Thread  string `json:"thread,omitempty" jsonschema:"Link of a message, to reply in its thread."`
}

const (
	searchName = "search_messages"
	readName   = "read_messages"
	listName   = "list_channels"
	postName   = "post_message"
)

// Names returns the names of the tools.
func Names() []string { return []string{searchName, readName, listName, postName} }

func newServer(g *Grant) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "buzz", Version: "1"}, nil)
	s.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if method == "tools/list" {
				g.markListed()
			}
			return next(ctx, method, req)
		}
	})
	add(s, g, searchName, Tools.Search, "Search the team's message history. Gives the best matches with author, date and link.")
	add(s, g, readName, Tools.Read, "Read the latest messages of a channel or of one thread, oldest first.")
	add(s, g, listName, Tools.ListChannels, "List the channels that you can read from here.")
	add(s, g, postName, Tools.Post, "Post a message in another channel or thread. Not needed to answer: your final text is posted for you. "+
		"With neither channel nor thread, the message is your answer and your final text is dropped.")
	return s
}

var errNoTurn = errors.New("these tools belong to a conversation that is not being answered now; use the Buzz tools of the current one")

func add[Args any](s *mcp.Server, g *Grant, name string, run func(Tools, context.Context, Args) (string, error), description string) {
	tool := &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{
		ReadOnlyHint: name != postName, DestructiveHint: new(false), OpenWorldHint: new(false),
	}}
	mcp.AddTool(s, tool, func(_ context.Context, _ *mcp.CallToolRequest, args Args) (*mcp.CallToolResult, any, error) {
		g.calls.RLock()
		defer g.calls.RUnlock()
		turn := g.turn.Load()
		if turn == nil || turn.ctx.Err() != nil {
			return nil, nil, errNoTurn
		}
		text, err := run(turn.tools, turn.ctx, args)
		if err != nil {
			what, next := fault.Explain(err)
			return nil, nil, errors.New(strings.TrimSpace(what + " " + next))
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
	})
}
