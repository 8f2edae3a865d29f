package runtime

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/coder/acp-go-sdk"
)

const maxPromptBytes = 1 << 20

// systemPrompt combines the configured instructions with the client's.
func systemPrompt(configured string, client *acp.SystemPrompt) (string, error) {
	if client == nil {
		return cmp.Or(configured, defaultSystemPrompt), nil
	}
	var parts []string
	switch client.Mode {
	case acp.SystemPromptModeAppend:
		parts = []string{cmp.Or(configured, defaultSystemPrompt)}
	case acp.SystemPromptModeOverride:
	default:
		return "", invalid("The system prompt's mode is unknown. Use append or override.")
	}
	for _, block := range client.Content {
		if block.Text == nil {
			return "", invalid("The system prompt holds something other than text. Send text only.")
		}
		parts = append(parts, block.Text.Text)
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n")), nil
}

// promptText renders a prompt as the text that the model reads.
func promptText(blocks []acp.ContentBlock) (string, error) {
	var parts []string
	for _, b := range blocks {
		switch {
		case b.Text != nil:
			parts = append(parts, b.Text.Text)
		case b.ResourceLink != nil:
			parts = append(parts, link(b.ResourceLink.Name, b.ResourceLink.Uri))
		case b.Resource != nil && b.Resource.Resource.TextResourceContents != nil:
			r := b.Resource.Resource.TextResourceContents
			parts = append(parts, fmt.Sprintf("<resource uri=%q>\n%s\n</resource>", r.Uri, r.Text))
		default:
			return "", invalid("This agent reads only text. Send the message again without the attachment.")
		}
	}
	text := strings.Join(parts, "\n\n")
	switch {
	case strings.TrimSpace(text) == "":
		return "", invalid("The message is empty. Write something and send it again.")
	case len(text) > maxPromptBytes:
		return "", invalid("The message is larger than 1 MB. Send a shorter one.")
	}
	return text, nil
}

func link(name, uri string) string { return fmt.Sprintf("[%s](%s)", name, uri) }
