package modeltest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
)

type gemini struct{}

type geminiContent struct {
	Role  string
	Parts []struct {
		Text         string
		Thought      bool
		FunctionCall *struct {
			ID, Name string
			Args     json.RawMessage
		}
		FunctionResponse *struct {
			ID       string
			Response json.RawMessage
		}
	}
}

func (c geminiContent) message() Message {
	msg := Message{Role: User}
	if c.Role == "model" {
		msg.Role = Assistant
	}
	var texts []string
	for _, p := range c.Parts {
		switch {
		case p.FunctionCall != nil:
			msg.Calls = append(msg.Calls, Call{ID: p.FunctionCall.ID, Name: p.FunctionCall.Name, Args: string(p.FunctionCall.Args)})
		case p.FunctionResponse != nil:
			msg.Results = append(msg.Results, geminiResult(p.FunctionResponse.ID, p.FunctionResponse.Response))
		case p.Text != "" && !p.Thought:
			texts = append(texts, p.Text)
		}
	}
	msg.Text = strings.Join(texts, "\n")
	return msg
}

// geminiResult reads a function response, which is any JSON object. By
// convention its text is under "output" or "error".
func geminiResult(id string, response json.RawMessage) Result {
	var usual struct{ Output, Error string }
	_ = json.Unmarshal(response, &usual) // other shapes are passed on whole
	return Result{CallID: id, Text: cmp.Or(usual.Error, usual.Output, string(response)), IsError: usual.Error != ""}
}

func (gemini) parse(r *http.Request) (Request, error) {
	model, streaming := strings.CutSuffix(r.PathValue("action"), ":streamGenerateContent")
	if !streaming {
		return Request{}, errNotStreaming
	}
	var body struct {
		SystemInstruction geminiContent
		Contents          []geminiContent
		Tools             []struct {
			FunctionDeclarations []struct {
				Name, Description                string
				Parameters, ParametersJSONSchema json.RawMessage
			}
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return Request{}, err
	}
	req := Request{API: Gemini, Model: model, Key: r.Header.Get("X-Goog-Api-Key"), System: body.SystemInstruction.message().Text}
	for _, c := range body.Contents {
		req.Messages = append(req.Messages, c.message())
	}
	for _, group := range body.Tools {
		for _, f := range group.FunctionDeclarations {
			tool := Tool{f.Name, f.Description, f.ParametersJSONSchema}
			if tool.Schema == nil {
				tool.Schema = f.Parameters
			}
			req.Tools = append(req.Tools, tool)
		}
	}
	return req, nil
}

func (gemini) wrongKey(string) Reply {
	return Reply{Status: http.StatusUnauthorized, Code: "UNAUTHENTICATED", Error: "API key not valid. Please pass a valid API key."}
}

func (gemini) errorBody(r Reply) object {
	return object{"error": object{"code": r.Status, "message": r.Error, "status": cmp.Or(r.Code, "UNKNOWN")}}
}

func (g gemini) begin(out events, _ Request, r Reply) {
	if r.Thinking != "" {
		out.send("", object{"candidates": []object{g.candidate(object{"text": r.Thinking, "thought": true})}})
	}
	for piece := range pieces(r.Text) {
		out.send("", object{"candidates": []object{g.candidate(object{"text": piece})}})
	}
}

func (g gemini) end(out events, _ Request, r Reply) {
	var parts []object
	for _, c := range r.Calls {
		parts = append(parts, object{"functionCall": object{"id": c.ID, "name": c.Name, "args": json.RawMessage(c.Args)}})
	}
	if parts == nil {
		parts = []object{{"text": ""}}
	}
	last := g.candidate(parts...)
	last["finishReason"] = "STOP"
	if r.Truncated {
		last["finishReason"] = "MAX_TOKENS"
	}
	out.send("", object{"candidates": []object{last}, "usageMetadata": object{
		"promptTokenCount":     r.Usage.Input,
		"candidatesTokenCount": r.Usage.Output,
		"totalTokenCount":      r.Usage.Input + r.Usage.Output,
	}})
}

func (gemini) candidate(parts ...object) object {
	return object{"index": 0, "content": object{"role": "model", "parts": parts}}
}
