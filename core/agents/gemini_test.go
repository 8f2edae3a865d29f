package agents_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"buzz/core/agents"
	"buzz/core/agents/modeltest"
	"buzz/core/event"
)

const geminiSettings = `{
	"security": {"auth": {"selectedType": "gemini-api-key"}},
	"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
	"privacy": {"usageStatisticsEnabled": false},
	"telemetry": {"enabled": false},
	"tools": {"useRipgrep": false}
}`

// gemini returns a command line for the real Gemini CLI, with a home of its
// own. The test fails if it tries to reach anything but loopback.
func gemini(t *testing.T, modelURL string) string {
	t.Helper()
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(here, "..", "..", ".tools", "node_modules", ".bin", "gemini")
	if _, err := os.Stat(program); err != nil {
		t.Fatal("The Gemini CLI is missing. Run make test, or this at the top of the repository:\n" +
			"npm install --prefix .tools --ignore-scripts @google/gemini-cli@0.72.0")
	}
	home := t.TempDir()
	settings, connections := filepath.Join(home, ".gemini", "settings.json"), filepath.Join(home, "connections")
	if err := errors.Join(os.Mkdir(filepath.Dir(settings), 0o700), os.WriteFile(settings, []byte(geminiSettings), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		log, err := os.ReadFile(connections)
		if hosts := slices.Compact(strings.Fields(string(log))); !slices.Equal(hosts, []string{"127.0.0.1"}) {
			t.Errorf("Gemini connected to %q (%v), want only loopback", hosts, err)
		}
	})
	return fmt.Sprintf(`HOME="%s" GEMINI_CLI_HOME="%[1]s" CONNECTIONS="%s" NODE_OPTIONS='--require "%s"' GOOGLE_GEMINI_BASE_URL=%s `+
		`GEMINI_API_KEY=made-up-key GEMINI_CLI_NO_RELAUNCH=true METADATA_SERVER_DETECTION=none NO_BROWSER=1 `+
		`HTTP_PROXY= HTTPS_PROXY= http_proxy= https_proxy= "%s" --acp -m gemini-2.5-flash`,
		home, connections, filepath.Join(here, "testdata", "loopback.cjs"), modelURL, program)
}

func TestGeminiCLIAnswersAMention(t *testing.T) {
	t.Parallel()
	made := filepath.Join(t.TempDir(), "made")
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		switch _, request, _ := strings.Cut(r.Prompt(), "This message mentions you:"); {
		case strings.Contains(request, "ECONNRESET"):
			return searchThenQuote(r)
		case strings.Contains(request, "make the file") && len(r.Results()) == 0:
			return r.Call("run_shell_command", fmt.Sprintf(`{"command":"touch %s"}`, filepath.ToSlash(made)))
		}
		return modeltest.Reply{Text: "Done."}
	})
	command := gemini(t, model.URL)
	tm := newTeam(t)
	spec := agents.Spec{Name: "Gem", Command: command}
	_, err := tm.host.Test(t.Context(), spec)
	tm.check(err)
	agent := tm.create(spec)
	wantSearchedAnswer(t, tm, agent)

	for _, allow := range []bool{false, true} {
		mention := tm.ask(agent, "make the file")
		request := tm.card(mention)
		tm.wantIn(request.Content, "touch")
		tm.check(tm.decide(tm.ana, request, allow))
		actions := tm.await(mention, event.TurnAnswered).Receipt.Actions
		if _, err := os.Stat(made); (err == nil) != allow || len(actions) != 1 || actions[0].Failed == allow {
			t.Errorf("allowed: %v, but the file gives %v and the receipt %+v", allow, err, actions)
		}
	}

	model.RequireKey("another-key")
	tm.wantEnd(tm.ask(agent, "still there?"), event.TurnFailed, "“gemini” is not signed in, or its key was refused", "sign in.")
}
