package builtin_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/acp-go-sdk"

	"buzz/core/agents/modeltest"
)

func TestWrongSettingsStopASessionFromOpening(t *testing.T) {
	eachVendor(t, func(t *testing.T, v vendor) {
		for _, tc := range []struct {
			settings env
			code     int
			words    string
		}{
			{env{"BUZZ_AGENT_PROVIDER": ""}, -32603, "No model provider is set"},
			{env{"BUZZ_AGENT_PROVIDER": "other"}, -32603, "Choose openai or anthropic"},
			{env{v.prefix + "MODEL": " "}, -32603, "No model is set"},
			{env{v.prefix + "API_KEY": "", v.prefix + "BASE_URL": ""}, -32000, "needs an API key"},
			{env{v.prefix + "API_KEY": apiKey + "\nmore"}, -32000, "stray character"},
			{env{v.prefix + "BASE_URL": "me:hunter2@localhost:1/v1"}, -32603, "starts with http://"},
			{env{v.prefix + "BASE_URL": "http://me:hunter2@localhost:port"}, -32603, "not a web address"},
			{env{"BUZZ_AGENT_MAX_ROUNDS": "many"}, -32603, "BUZZ_AGENT_MAX_ROUNDS must be a whole number"},
			{env{"BUZZ_AGENT_LLM_TIMEOUT_SECS": "0"}, -32603, "BUZZ_AGENT_LLM_TIMEOUT_SECS must be"},
			{env{"BUZZ_AGENT_SYSTEM_PROMPT_FILE": filepath.Join(t.TempDir(), "none")}, -32603, "could not be read"},
			{env{"BUZZ_AGENT_SYSTEM_PROMPT_FILE": "a", "BUZZ_AGENT_SYSTEM_PROMPT": "b"}, -32603, "Remove one"},
		} {
			c, _ := v.start(t, modeltest.Say("ok"), tc.settings)
			_, err := c.tryOpen(acp.NewSessionRequest{})
			c.wantError(err, tc.code, tc.words)
		}
	})
}

func TestSettingsAsPeoplePasteThem(t *testing.T) {
	eachVendor(t, func(t *testing.T, v vendor) {
		model := modeltest.Start(t, modeltest.Say("ok"))
		model.RequireKey(apiKey)
		endings := []string{"/v1", "/v1/", "/v1// \r\n", "/v1/chat/completions"}
		if v == anthropic {
			endings = []string{"", "/", "/v1", "/v1/", "/v1/messages"}
		}
		for _, ending := range endings {
			c := connect(t, v.at(model.URL).with(env{
				"BUZZ_AGENT_PROVIDER": " " + strings.ToUpper(v.name),
				"BUZZ_AGENT_MODEL":    "large\n",
				v.prefix + "API_KEY":  "\ufeff" + apiKey + "\u200b\r\n",
				v.prefix + "BASE_URL": " " + model.URL + ending,
			}))
			equal(t, "reply at "+ending, c.open().say("hi").text, "ok")
			equal(t, "model", lastRequest(model).Model, "large")
		}
	})
}

func TestNothingComesFromTheProcessEnvironment(t *testing.T) {
	other := modeltest.Start(t, modeltest.Say("wrong server"))
	for name, value := range (env{
		"OPENAI_BASE_URL": other.URL + "/v1", "OPENAI_API_KEY": "ambient", "OPENAI_ADMIN_KEY": "ambient",
		"OPENAI_ORG_ID": "ambient", "OPENAI_CUSTOM_HEADERS": "X-Extra: ambient",
		"ANTHROPIC_BASE_URL": other.URL, "ANTHROPIC_API_KEY": "ambient", "ANTHROPIC_AUTH_TOKEN": "ambient",
		"ANTHROPIC_CUSTOM_HEADERS": "X-Extra: ambient",
	}) {
		t.Setenv(name, value)
	}
	for _, v := range []vendor{openAI, anthropic} {
		c, model := v.start(t, obey, env{v.prefix + "API_KEY": "", "LANG": "sv_SE", "BUZZ_PRIVATE_KEY": "private"})
		got := c.open(toolServer(t, "kit", working)).say("env").text
		contains(t, got, "LANG=sv_SE")
		for _, word := range []string{"ambient", "private", "OPENAI", "ANTHROPIC"} {
			equal(t, "the tool server sees "+word, strings.Contains(got, word), false)
		}
		equal(t, "key", lastRequest(model).Key, "")
		for name, values := range lastRequest(model).Header {
			equal(t, "ambient value in "+name, strings.Contains(strings.Join(values, " "), "ambient"), false)
		}
	}
	equal(t, "requests to the other server", len(other.Requests()), 0)
}

func TestLoginInTheBaseURL(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(t, modeltest.Say("ok"))
	c := connect(t, openAI.at(strings.Replace(model.URL, "://", "://me:hunter2@", 1)).with(env{"OPENAI_COMPAT_API_KEY": ""}))
	c.open().say("hi")
	equal(t, "authorization", lastRequest(model).Header.Get("Authorization"), "Basic bWU6aHVudGVyMg==")
}
