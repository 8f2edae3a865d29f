package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"buzz/core/agents/internal/provider"
)

// Limits that providers put on tools.
const (
	maxTools     = 128
	maxNameBytes = 64
)

var unsafeInName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// A toolbox holds the tools of one session's servers.
type toolbox struct {
	servers []server
	offered []provider.Tool
	byName  map[string]tool // by the name that the model sees
}

type tool struct {
	conn     *mcp.ClientSession
	name     string // as its server knows it
	readOnly bool
}

// index names each tool server__tool.
func (b *toolbox) index() error {
	b.byName = map[string]tool{}
	for _, s := range b.servers {
		for _, t := range s.tools {
			name := b.freeName(safeName(s.name + "__" + t.Name))
			b.byName[name] = tool{conn: s.conn, name: t.Name, readOnly: t.Annotations != nil && t.Annotations.ReadOnlyHint}
			// MCP lets a tool without arguments leave out what providers require.
			schema := map[string]any{"type": "object", "properties": struct{}{}}
			declared, _ := t.InputSchema.(map[string]any)
			maps.Copy(schema, declared)
			b.offered = append(b.offered, provider.Tool{Name: name, Description: t.Description, Schema: schema})
		}
	}
	if len(b.offered) > maxTools {
		return invalid(fmt.Sprintf("The agent's tool servers offer more than %d tools. Remove one of the servers.", maxTools))
	}
	return nil
}

// freeName numbers name if another tool has it.
func (b *toolbox) freeName(name string) string {
	free := name
	for n := 2; b.byName[free].conn != nil; n++ {
		suffix := fmt.Sprintf("_%d", n)
		free = name[:min(len(name), maxNameBytes-len(suffix))] + suffix
	}
	return free
}

// safeName returns name in the length and characters that providers accept.
func safeName(name string) string {
	name = unsafeInName.ReplaceAllString(cmp.Or(name, "unnamed"), "_")
	return name[:min(len(name), maxNameBytes)]
}

func (b *toolbox) names() []string { return slices.Sorted(maps.Keys(b.byName)) }

// close stops the servers and waits for them to exit.
func (b *toolbox) close() {
	var wg sync.WaitGroup
	for _, s := range b.servers {
		if s.conn != nil {
			wg.Go(func() { _ = s.conn.Close() }) // how it exited no longer matters
		}
	}
	wg.Wait()
}

// call runs the tool. Its result and its error are both for the model to read.
func (t tool) call(ctx context.Context, args json.RawMessage, timeout time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	res, err := t.conn.CallTool(ctx, &mcp.CallToolParams{Name: t.name, Arguments: args})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "", fmt.Errorf("the tool did not finish within %v", timeout)
	case err != nil:
		return "", fmt.Errorf("the tool failed: %w", err)
	case res.IsError:
		return "", errors.New(resultText(res))
	}
	return resultText(res), nil
}

// resultText is never blank, because providers reject that.
func resultText(res *mcp.CallToolResult) string {
	const notText = "[content that is not text was left out]"
	var parts []string
	for _, content := range res.Content {
		text := notText
		switch c := content.(type) {
		case *mcp.TextContent:
			text = c.Text
		case *mcp.ResourceLink:
			text = link(c.Name, c.URI)
		case *mcp.EmbeddedResource:
			if c.Resource != nil && c.Resource.Blob == nil {
				text = c.Resource.Text
			}
		}
		parts = append(parts, text)
	}
	if len(parts) == 0 && res.StructuredContent != nil {
		data, _ := json.Marshal(res.StructuredContent) // it was decoded from JSON
		return string(data)
	}
	if text := strings.Join(parts, "\n"); strings.TrimSpace(text) != "" {
		return text
	}
	return "[no output]"
}
