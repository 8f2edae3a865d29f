package ui

import (
	"testing"

	"buzz/core/agents/modeltest"
	"buzz/ui/internal/uitest"
)

// toModel is the way from the agent dialog's instructions to its model, past
// one channel's chip.
const toModel = "\t\t\t\t\t\t\t"

func createScout(w *uitest.Window, model *modeltest.Server, key string) {
	w.Shortcut(shifted, keyNewAgent)
	w.Type("Scout\tSearch our history when someone reports an error." + toModel + "small-1\t" + key + "\t" + model.URL + "/v1\n")
}

func TestAnAgentFromDialogToAnswer(t *testing.T) {
	o := newOrchard(t)
	ops := o.ana.CreateChannel("ops")
	model := modeltest.Start(t, modeltest.Say("Yes, in June."))
	model.RequireKey("old")
	c := newComputer(t).signIn(o.ana, &Hosting{})
	w, _ := c.launch("")
	w.See("Message #general")

	createScout(w, model, "new")
	w.See("API key", "Retry")
	model.RequireKey("new")
	w.Click("Create agent")
	w.See("Scout ready")
	w.Type("@Scout have we seen this error before?\n")
	w.See("Yes, in June.")
	wantPlainWords(t, w)

	w.Click("ready")
	w.Click("Stop")
	w.Click("stopped")
	w.Click("Edit…")
	w.See("Edit Scout", "small-1")
	w.Paste("Ranger")
	w.Click("general")
	w.Click("Add…")
	w.Click("ops")
	w.Click("Save")
	w.See("Ranger stopped")
	community := c.Communities()[0]
	id := community.Agents.Agents()[0].ID
	if inGeneral, inOps := isMember(community.Workspace, o.general, id), isMember(community.Workspace, ops, id); inGeneral || !inOps {
		t.Errorf("in #general: %v, in #ops: %v; want it moved to #ops", inGeneral, inOps)
	}
	w.Click("stopped")
	w.Click("Start")
	w.See("Ranger ready")
}

func TestAnotherMembersAgentHasNoControls(t *testing.T) {
	o := newOrchard(t)
	o.ana.Add(o.general, o.ana.NewAgent("Scout"))
	w, _ := newComputer(t).signIn(o.ben, nil).launch("")
	w.Click("Scout")
	if got, want := w.Text(), "Agent, run by Ana To ask it, write @Scout in one of its channels. Send a message"; got != want {
		t.Errorf("its menu says %q, want %q", got, want)
	}
}
