package agents_test

import (
	"testing"
	"time"

	"buzz/core/agents"
	"buzz/core/agents/internal/worker"
	"buzz/core/agents/modeltest"
	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/relaytest"
)

func TestOwnerOnlyAgentRefusesOthersVisibly(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	spec := tm.scripted("Scout")
	spec.OwnerOnly = true
	scout := tm.create(spec)
	refused := tm.ask(scout, "say to Ben")
	tm.wantEnd(refused, event.TurnRefused, "only answers", "Ask its owner.")
	tm.wantAnswer(tm.ana.Say(tm.general, "say to Ana", named(scout)), "to Ana")
	if tm.runs(refused) != 0 {
		t.Error("a refused mention reached the harness")
	}
}

func TestAgentsHandWorkOnUpToALimit(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	var ids []event.PubKey
	for _, names := range [][2]string{{"Ping", "Pong"}, {"Pong", "Ping"}} {
		spec := builtIn(modeltest.Start(t, modeltest.Say("Over to @"+names[1])).URL)
		spec.Name = names[0]
		ids = append(ids, tm.create(spec))
	}
	root := tm.ask(ids[0], "begin")
	var last event.Turn
	tm.follow(event.Filter{Kinds: []kind.Kind{kind.TurnStatus}, Channels: []event.ChannelID{tm.general}}, nil, func(e *event.Event) bool {
		last = tm.readTurn(e)
		return last.State.Ended() && last.State != event.TurnAnswered
	})
	tm.wantIn(last.Reason, "6 times in a row")
	if replies := len(tm.replies(root)); last.State != event.TurnRefused || replies != 7 {
		t.Errorf("the chain was %s after %d replies, want refused after 7", last.State, replies)
	}
	tm.wantAnswer(tm.ben.Reply(root, "go on", named(ids[1])), "Over to @Ping")
}

func TestAskerOrOwnerMayCancel(t *testing.T) {
	t.Parallel()
	tm, scout := withScout(t)
	cy := tm.relay.Join("Cy")
	tm.ana.Add(tm.general, cy)
	running, _ := tm.busy(scout)
	dropped, kept := tm.ask(scout, "say dropped"), tm.ask(scout, "say kept")
	// The relay may refuse a bystander's cancel, and the agent has to ignore it.
	_, _ = cy.Client.Publish(t.Context(), event.CancelTurn(tm.general, kept.ID, scout))
	tm.ana.Publish(event.CancelTurn(tm.general, dropped.ID, scout))
	tm.wantEnd(dropped, event.TurnCancelled, "was stopped")
	tm.ben.Publish(event.CancelTurn(tm.general, running.ID, scout))
	tm.wantEnd(running, event.TurnCancelled, "was stopped")
	tm.wantOnce(scout, kept)
	tm.wantStates(dropped, event.TurnQueued, event.TurnCancelled)
}

func TestOwnerCommands(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	scout := tm.create(tm.scripted("Night Scout"))
	command := func(text string) string {
		return tm.answer(tm.ana.Say(tm.general, "@Night Scout "+text, named(scout))).Content
	}
	running, _ := tm.busy(scout)
	tm.wantIn(command("!cancel"), "is stopped")
	tm.await(running, event.TurnCancelled)

	tm.wantEnd(tm.ask(scout, "!shutdown"), event.TurnFailed, "without writing") // from Ben, it is only a message
	tm.wantIn(command("!rotate"), "fresh conversation")
	running, waitDead := tm.busy(scout)
	if p := tm.script.Prompts(t); len(p) != 3 || p[0].Session != p[1].Session || p[1].Session == p[2].Session {
		t.Errorf("want three prompts, the last in a new session: %+v", p)
	}

	tm.wantIn(command("!shutdown"), "Stopped")
	tm.await(running, event.TurnCancelled)
	waitDead()
	tm.awaitState(scout, agents.Stopped)
	tm.check(tm.host.Start(scout))
	tm.wantAnswer(tm.ask(scout, "say back"), "back")
}

const askToRemove = `ask {"title":"rm -r build","rawInput":{"command":"rm -r build"}}`

// card waits for the permission request of a mention.
func (tm *team) card(mention *event.Event) (request *event.Event) {
	tm.Helper()
	tm.follow(about(mention, kind.PermissionRequest), nil, func(e *event.Event) bool {
		request = e
		return true
	})
	return request
}

func (tm *team) decide(by *relaytest.Member, request *event.Event, allow bool) error {
	_, err := by.Client.Publish(tm.Context(), event.Decision{Channel: request.Channel(), Request: request.ID, Agent: request.PubKey, Allow: allow}.Event())
	return err
}

func TestOwnerDecidesOnOtherTools(t *testing.T) {
	t.Parallel()
	tm, scout := withScout(t)
	allowed := tm.ask(scout, askToRemove)
	request := tm.card(allowed)
	card, err := event.ReadPermission(request)
	if err != nil || card.Approver != tm.ana.PubKey || card.Title != "rm -r build" || card.ExpiresAt <= request.CreatedAt {
		t.Errorf("the card is %+v (%v)", card, err)
	}
	tm.wantIn(card.Detail, `"command": "rm -r build"`)
	tm.check(tm.decide(tm.ana, request, true))
	tm.wantAnswer(allowed, "allow_once")
	wantActions(t, tm.await(allowed, event.TurnAnswered), event.Action{Class: event.ActionTool, Summary: "rm -r build"})

	denied := tm.ask(scout, askToRemove)
	request = tm.card(denied)
	_ = tm.decide(tm.ben, request, true) // the relay may refuse it, and the agent has to ignore it
	tm.check(tm.decide(tm.ana, request, false))
	tm.wantAnswer(denied, "reject_once")
	wantActions(t, tm.await(denied, event.TurnAnswered), event.Action{Class: event.ActionTool, Summary: "rm -r build (denied by the owner)", Failed: true})
}

func TestRequestThatExpiresIsDenied(t *testing.T) {
	t.Parallel()
	tm, scout := withScout(t)
	tm.limit(scout, worker.Limits{Decision: 50 * time.Millisecond})
	mention := tm.ask(scout, askToRemove)
	tm.wantAnswer(mention, "reject_once")
	wantActions(t, tm.await(mention, event.TurnAnswered), event.Action{Class: event.ActionTool, Summary: "rm -r build (not approved in time)", Failed: true})
}
