package provider

import (
	"net/url"
	"strings"
	"time"
)

// Kind names a provider's API.
type Kind string

// The supported APIs.
const (
	OpenAI    Kind = "openai" // Chat Completions, on any compatible server
	Anthropic Kind = "anthropic"
)

// Config chooses a model and says how to reach it.
type Config struct {
	Kind    Kind
	BaseURL string // empty for the provider's own service
	Key     string
	Model   string
	// MaxOutputTokens limits each reply. Zero leaves that to the provider
	// where its API allows.
	MaxOutputTokens int
	// Timeout is how long the model may stay silent.
	Timeout time.Duration
}

// An api is what differs between providers, apart from the wire format.
type api struct {
	service string // the provider's own base URL
	// endings are what people leave on a base URL that the SDK adds itself.
	endings []string
	dial    func(*endpoint, Config) streamer
}

var apis = map[Kind]api{
	OpenAI:    {"https://" + openAIHost + "/v1", []string{"/chat/completions"}, dialOpenAI},
	Anthropic: {"https://api.anthropic.com", []string{"/messages", "/v1"}, dialAnthropic},
}

// check returns an *Error for the first setting that is missing or unusable.
func (c Config) check() error {
	_, known := apis[c.Kind]
	switch {
	case c.Kind == "":
		return problem("No model provider is set. Choose one in the agent's settings (BUZZ_AGENT_PROVIDER).")
	case !known:
		return problem("The model provider is not one that this agent knows. Choose openai or anthropic in the agent's settings (BUZZ_AGENT_PROVIDER).")
	case c.Model == "":
		return problem("No model is set. Enter a model name in the agent's settings (BUZZ_AGENT_MODEL).")
	case c.Key == "" && c.BaseURL == "":
		return errNoKey
	case strings.ContainsFunc(c.Key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return &Error{Cause: Unauthorized, Message: "The API key has a space or another stray character in it. Paste the key again in the agent's settings."}
	}
	return nil
}

// baseURL parses the address that a person gave for the provider.
func (a api) baseURL(address string) (*url.URL, error) {
	if address == "" {
		address = a.service
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, problem("The base URL is not a web address. Enter one that starts with http:// or https:// in the agent's settings.")
	}
	u.Path = strings.TrimRight(u.Path, "/")
	for _, ending := range a.endings {
		u.Path = strings.TrimSuffix(u.Path, ending)
	}
	return u, nil
}
