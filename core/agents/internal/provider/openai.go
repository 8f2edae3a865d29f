package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
)

const openAIHost = "api.openai.com"

type openAIChat struct {
	service openai.ChatCompletionService
	common  openai.ChatCompletionNewParams
}

// dialOpenAI makes the one service directly, because openai.NewClient would
// read keys, headers and addresses from the environment.
func dialOpenAI(e *endpoint, c Config) streamer {
	opts := []option.RequestOption{
		option.WithBaseURL(e.address()),
		option.WithHTTPClient(e.client),
		option.WithMiddleware(e.intercept),
		option.WithMaxRetries(0),
	}
	if c.Key != "" {
		opts = append(opts, option.WithAPIKey(c.Key))
	}
	common := openai.ChatCompletionNewParams{
		Model:         c.Model,
		StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	}
	// OpenAI has retired max_tokens, and not all others know its successor.
	if limit := int64(c.MaxOutputTokens); limit > 0 && e.base.Hostname() == openAIHost {
		common.MaxCompletionTokens = openai.Int(limit)
	} else if limit > 0 {
		common.MaxTokens = openai.Int(limit)
	}
	return &openAIChat{service: openai.NewChatCompletionService(opts...), common: common}
}

var openAIStops = map[string]Stop{"length": Truncated, "content_filter": Refused}

func (o *openAIChat) stream(ctx context.Context, req Request, out *output) (Reply, error) {
	stream := o.service.NewStreaming(ctx, o.params(req))
	defer stream.Close()

	var reply Reply
	var calls callBuilder
	var finish string
	for stream.Next() {
		out.alive()
		chunk := stream.Current()
		if u := chunk.Usage; chunk.JSON.Usage.Valid() {
			cached := u.PromptTokensDetails.CachedTokens
			reply.Usage = Usage{Input: u.PromptTokens - cached, CacheRead: cached, Output: u.CompletionTokens}
		}
		for _, choice := range chunk.Choices {
			out.think(reasoning(choice.Delta))
			out.write(choice.Delta.Content + choice.Delta.Refusal)
			for _, c := range choice.Delta.ToolCalls {
				calls.add(c.Index, c.ID, c.Function.Name, c.Function.Arguments)
			}
			finish = cmp.Or(choice.FinishReason, finish)
		}
	}
	if event, ok := errors.AsType[*ssestream.StreamError](stream.Err()); ok {
		return reply, streamRefusal(event.Event.Data)
	}
	if finish == "" {
		return reply, cmp.Or(stream.Err(), errCut)
	}
	reply.Stop = openAIStops[finish]
	reply.Message.Calls = calls.calls()
	return reply, nil
}

// reasoning returns the thinking that compatible servers add to a delta.
func reasoning(delta openai.ChatCompletionChunkChoiceDelta) string {
	for _, name := range []string{"reasoning_content", "reasoning"} {
		var text string
		if json.Unmarshal([]byte(delta.JSON.ExtraFields[name].Raw()), &text) == nil && text != "" {
			return text
		}
	}
	return ""
}

func (o *openAIChat) params(req Request) openai.ChatCompletionNewParams {
	p := o.common
	if req.System != "" {
		p.Messages = append(p.Messages, openai.SystemMessage(req.System))
	}
	for _, m := range req.Messages {
		switch {
		case m.Role == Assistant:
			p.Messages = append(p.Messages, openAIAssistant(m))
		case len(m.Results) == 0:
			p.Messages = append(p.Messages, openai.UserMessage(m.Text))
		}
		for _, r := range m.Results {
			if r.IsError { // the format has no flag for it
				r.Text = "Error: " + r.Text
			}
			p.Messages = append(p.Messages, openai.ToolMessage(r.Text, r.CallID))
		}
	}
	for _, t := range req.Tools {
		p.Tools = append(p.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name:        t.Name,
			Description: openai.String(t.Description),
			Parameters:  t.Schema,
		}))
	}
	return p
}

func openAIAssistant(m Message) openai.ChatCompletionMessageParamUnion {
	msg := openai.AssistantMessage(m.Text)
	for _, c := range m.Calls {
		msg.OfAssistant.ToolCalls = append(msg.OfAssistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &openai.ChatCompletionMessageFunctionToolCallParam{
				ID:       c.ID,
				Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: c.Name, Arguments: c.Args},
			},
		})
	}
	return msg
}
