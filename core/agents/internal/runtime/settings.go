package runtime

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"buzz/core/agents/internal/provider"
)

const defaultSystemPrompt = "You are a helpful assistant. Use the tools you are given when they help, and say so when you could not do what was asked."

// settings is the agent's configuration.
type settings struct {
	model           provider.Config
	systemPrompt    string // empty if none is configured
	maxRounds       int    // zero for no limit
	maxHistoryBytes int
	maxResultBytes  int
	toolTimeout     time.Duration
	startTimeout    time.Duration // for a tool server
}

// variablePrefixes start the names of each provider's variables.
var variablePrefixes = map[provider.Kind]string{
	provider.OpenAI:    "OPENAI_COMPAT_",
	provider.Anthropic: "ANTHROPIC_",
}

func readSettings(getenv func(string) string) (settings, error) {
	env := &variables{getenv: getenv}
	kind := provider.Kind(strings.ToLower(env.text("BUZZ_AGENT_PROVIDER")))
	s := settings{
		model: provider.Config{
			Kind:            kind,
			MaxOutputTokens: env.number("BUZZ_AGENT_MAX_OUTPUT_TOKENS", 0, 1),
			Timeout:         env.seconds("BUZZ_AGENT_LLM_TIMEOUT_SECS", 240),
		},
		systemPrompt:    env.systemPrompt(),
		maxRounds:       env.number("BUZZ_AGENT_MAX_ROUNDS", 100, 0),
		maxHistoryBytes: env.number("BUZZ_AGENT_MAX_HISTORY_BYTES", 1<<20, 1),
		maxResultBytes:  env.number("BUZZ_AGENT_MAX_TOOL_RESULT_TEXT_BYTES", 50<<10, minResultBytes),
		toolTimeout:     env.seconds("BUZZ_AGENT_TOOL_TIMEOUT_SECS", 660),
		startTimeout:    env.seconds("BUZZ_AGENT_MCP_INIT_TIMEOUT_SECS", 30),
	}
	if prefix, ok := variablePrefixes[kind]; ok {
		s.model.BaseURL = env.text(prefix + "BASE_URL")
		s.model.Key = env.text(prefix + "API_KEY")
		s.model.Model = cmp.Or(env.text("BUZZ_AGENT_MODEL"), env.text(prefix+"MODEL"))
	}
	return s, env.err
}

// variables reads the environment and remembers the first bad value.
type variables struct {
	getenv func(string) string
	err    error
}

func (v *variables) text(name string) string { return trim(v.getenv(name)) }

func (v *variables) number(name string, fallback, least int) int {
	text := v.text(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || int(n) < least {
		v.fail("The setting %s must be a whole number from %d to 2147483647. Correct it or leave it empty.", name, least)
	}
	return int(n)
}

func (v *variables) seconds(name string, fallback int) time.Duration {
	return time.Duration(v.number(name, fallback, 1)) * time.Second
}

func (v *variables) systemPrompt() string {
	text, path := v.text("BUZZ_AGENT_SYSTEM_PROMPT"), v.text("BUZZ_AGENT_SYSTEM_PROMPT_FILE")
	if path == "" {
		return text
	}
	if text != "" {
		v.fail("Both BUZZ_AGENT_SYSTEM_PROMPT and BUZZ_AGENT_SYSTEM_PROMPT_FILE are set. Remove one of them.")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		v.fail("The file with the agent's instructions could not be read. Check the path in BUZZ_AGENT_SYSTEM_PROMPT_FILE.")
	}
	return trim(strings.ReplaceAll(string(data), "\r\n", "\n"))
}

func (v *variables) fail(format string, args ...any) {
	if v.err == nil {
		v.err = failure(fmt.Sprintf(format, args...), "")
	}
}

// trim removes the spaces and invisible marks that come with pasted text.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}
