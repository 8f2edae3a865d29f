package modeltest_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"buzz/core/agents/modeltest"
)

// apis holds one conversation in each wire format.
var apis = []struct {
	api                      modeltest.API
	path, header, key, final string
	body                     string
}{
	{modeltest.OpenAI, "/v1/chat/completions", "Authorization", "Bearer k", "data: [DONE]", `{"model":"m","stream":true,
		"tools":[{"type":"function","function":{"name":"a_find","description":"d","parameters":{}}}],
		"messages":[{"role":"system","content":"s"},{"role":"user","content":[{"type":"text","text":"hi"}]},
		{"role":"assistant","content":null,"tool_calls":[{"id":"1","function":{"name":"a_find","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"1","content":"found"}]}`},
	{modeltest.Anthropic, "/v1/messages", "X-Api-Key", "k", "event: message_stop", `{"model":"m","stream":true,"system":"s",
		"tools":[{"name":"a_find","description":"d","input_schema":{}}],
		"messages":[{"role":"user","content":"hi"},
		{"role":"assistant","content":[{"type":"tool_use","id":"1","name":"a_find","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":"found"}]}]}`},
	{modeltest.Gemini, "/v1beta/models/m:streamGenerateContent?alt=sse", "X-Goog-Api-Key", "k", `"finishReason":"STOP"`, `{
		"systemInstruction":{"parts":[{"text":"s"}]},
		"tools":[{"functionDeclarations":[{"name":"a_find","description":"d","parametersJsonSchema":{}}]}],
		"contents":[{"role":"user","parts":[{"text":"hi"}]},
		{"role":"model","parts":[{"functionCall":{"id":"1","name":"a_find","args":{}}}]},
		{"role":"user","parts":[{"functionResponse":{"id":"1","name":"a_find","response":{"output":"found"}}}]}]}`},
}

func TestEachAPIGivesTheSameRequest(t *testing.T) {
	for _, tc := range apis {
		t.Run(string(tc.api), func(t *testing.T) {
			server := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
				return modeltest.Reply{Text: r.Results()[0].Text}
			})
			post := func() (int, string) {
				req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+tc.path, strings.NewReader(tc.body))
				if err != nil {
					t.Fatal(err)
				}
				req.Header.Set(tc.header, tc.key)
				res, err := http.DefaultClient.Do(req)
				if err != nil {
					t.Fatal(err)
				}
				defer res.Body.Close()
				body, err := io.ReadAll(res.Body)
				if err != nil {
					t.Fatal(err)
				}
				return res.StatusCode, string(body)
			}

			server.RequireKey("other")
			if status, body := post(); status != http.StatusUnauthorized {
				t.Errorf("wrong key: got %d %s", status, body)
			}
			server.RequireKey("k")
			if _, body := post(); !strings.Contains(body, `"found"`) || !strings.Contains(body, tc.final) {
				t.Errorf("stream lacks the text or %s:\n%s", tc.final, body)
			}

			want := modeltest.Request{
				API: tc.api, Key: "k", Model: "m", System: "s",
				Tools: []modeltest.Tool{{Name: "a_find", Description: "d", Schema: json.RawMessage("{}")}},
				Messages: []modeltest.Message{
					{Role: modeltest.User, Text: "hi"},
					{Role: modeltest.Assistant, Calls: []modeltest.Call{{ID: "1", Name: "a_find", Args: "{}"}}},
					{Role: modeltest.User, Results: []modeltest.Result{{CallID: "1", Text: "found"}}},
				},
			}
			if diff := cmp.Diff([]modeltest.Request{want, want}, server.Requests(), cmpopts.IgnoreFields(want, "Header")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestToolIgnoresPrefixes(t *testing.T) {
	for _, name := range []string{"search", "buzz__search", "mcp_buzz_search", "mcp__buzz__search"} {
		req := modeltest.Request{Tools: []modeltest.Tool{{Name: "research"}, {Name: "a_longer_name_for_web_search"}, {Name: name}}}
		if got, _ := req.Tool("search"); got.Name != name {
			t.Errorf("found %q, want %q", got.Name, name)
		}
		if got, ok := req.Tool("earch"); ok {
			t.Errorf("part of a word found %q", got.Name)
		}
	}
}
