package ui

import (
	"context"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/agents"
	"buzz/core/event"
	"buzz/core/workspace"
	"buzz/ui/internal/agentform"
	"buzz/ui/internal/channels"
	"buzz/ui/internal/look"
	"buzz/ui/internal/say"
	"buzz/ui/internal/sidebar"
	"buzz/ui/internal/widgets"
)

// agentEntries lists the agents that run here with their states, then those
// that run elsewhere, whose states are not known.
func (s *screen) agentEntries() (entries []sidebar.Entry) {
	add := func(who workspace.Person, state agents.State, note string) {
		who.Agent = true
		show := func(anchor fyne.CanvasObject) { s.showAgentMenu(who.Key, anchor) }
		entries = append(entries, sidebar.Entry{
			Row: sidebar.Row{Key: string(who.Key), Name: who.Name, Person: who, Note: note, Failed: note != "" && state == agents.Failed}, OnTapped: show, OnMenu: show,
		})
	}
	here := map[event.PubKey]bool{}
	for _, a := range s.Agents.Agents() {
		who := s.Workspace.Person(a.ID)
		here[a.ID], who.Name = true, a.Name
		add(who, a.State, stateWord(a.State))
	}
	for _, p := range s.Workspace.Active() {
		if p.Agent && !here[p.Key] {
			add(p, agents.Offline, "")
		}
	}
	return entries
}

func stateWord(state agents.State) string {
	return map[agents.State]string{
		agents.Starting: lang.L("starting"), agents.Ready: lang.L("ready"), agents.Working: lang.L("working"),
		agents.Stopped: lang.L("stopped"), agents.Offline: lang.L("offline"), agents.Failed: lang.L("can't run"),
	}[state]
}

func (s *screen) showAgentMenu(id event.PubKey, anchor fyne.CanvasObject) {
	person, host := s.Workspace.Person(id), s.Agents
	howToAsk := widgets.MenuItem{Label: lang.L("To ask it, write @{{.}} in one of its channels.", person.Name)}
	write := widgets.MenuItem{Label: lang.L("Send a message"), Icon: look.IconMessageSquare, Action: func() { s.message(person) }}
	here := host.Agents()
	i := slices.IndexFunc(here, func(a agents.Agent) bool { return a.ID == id })
	if i < 0 {
		widgets.ShowMenu(anchor, widgets.MenuItem{Label: channels.Describe(s.Workspace, person)}, howToAsk, widgets.MenuItem{}, write)
		return
	}
	agent, note := here[i], howToAsk
	set := func(change func(event.PubKey) error) func() {
		return func() { s.window.runner.Go(func(context.Context) error { return change(id) }, s.complain) }
	}
	power := widgets.MenuItem{Label: lang.L("Stop"), Icon: look.IconSquare, Action: set(host.Stop)}
	switch agent.State {
	case agents.Stopped:
		note.Label = lang.L("Questions for it wait until you start it.")
		power = widgets.MenuItem{Label: lang.L("Start"), Icon: look.IconPlay, Action: set(host.Start)}
	case agents.Failed:
		power = widgets.MenuItem{Label: lang.L("Try again"), Icon: look.IconRefresh, Action: set(host.Start)}
	}
	if agent.Problem != nil {
		note.Label = say.Error(agent.Problem)
	}
	edit := widgets.MenuItem{Label: lang.L("Edit…"), Icon: look.IconPencil, Action: func() { s.editAgent(id) }}
	widgets.ShowMenu(anchor, note, widgets.MenuItem{}, edit, power, write)
}

// agentForm returns what the dialogs for a new and for an existing agent share.
func (s *screen) agentForm() agentform.Form {
	note := lang.L("Its sign-in and API key are kept in your system keychain.")
	if s.window.host.KeyFile() != "" {
		note = lang.L("Its sign-in and API key are kept in a file that only you can read.")
	}
	host := s.Agents
	return agentform.Form{
		Channels: s.joined(), KeyNote: note,
		Test: func(ctx context.Context, v agentform.Values) (time.Duration, error) { return host.Test(ctx, specOf(v)) },
	}
}

func (s *screen) newAgent() {
	form, host := s.agentForm(), s.Agents
	if channel, _ := s.Workspace.Channel(s.talk.Channel()); channel.Writable() && channel.Type != event.DM {
		form.Values.Channels = []event.ChannelID{channel.ID}
	}
	form.Save = func(ctx context.Context, v agentform.Values) error {
		_, err := host.Create(ctx, specOf(v), v.Channels...)
		return err
	}
	form.Show(s.canvas(), s.window.runner)
}

func (s *screen) editAgent(id event.PubKey) {
	host, ws := s.Agents, s.Workspace
	var spec agents.Spec
	s.window.runner.Go(func(context.Context) (err error) {
		spec, err = host.Spec(id) // reads the keychain
		return err
	}, func(err error) {
		if s.complain(err); err != nil || s.window.screen != s {
			return
		}
		form := s.agentForm()
		form.Agent, form.Values = id, valuesOf(spec)
		for _, c := range form.Channels {
			if isMember(ws, c.ID, id) {
				form.Values.Channels = append(form.Values.Channels, c.ID)
			}
		}
		form.Save = func(ctx context.Context, v agentform.Values) error {
			if err := host.Update(ctx, id, specOf(v)); err != nil {
				return err
			}
			return seat(ctx, ws, id, form.Channels, v.Channels)
		}
		form.Show(s.canvas(), s.window.runner)
	})
}

// seat puts an agent in the chosen channels, and takes it out of the others on offer.
func seat(ctx context.Context, ws *workspace.Workspace, agent event.PubKey, offered []event.Channel, chosen []event.ChannelID) (err error) {
	for _, c := range offered {
		switch wanted, in := slices.Contains(chosen, c.ID), isMember(ws, c.ID, agent); {
		case wanted && !in:
			err = ws.AddMember(ctx, c.ID, agent)
		case in && !wanted:
			err = ws.RemoveMember(ctx, c.ID, agent)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isMember(ws *workspace.Workspace, channel event.ChannelID, key event.PubKey) bool {
	return slices.ContainsFunc(ws.Members(channel), func(p workspace.Person) bool { return p.Key == key })
}

func specOf(v agentform.Values) agents.Spec {
	h, provider := v.Harness, agents.OpenAI
	if h.Anthropic {
		provider = agents.Anthropic
	}
	return agents.Spec{
		Name: v.Name, Instructions: v.Instructions, OwnerOnly: v.OwnerOnly,
		Command: h.Command, Provider: provider, APIKey: h.APIKey, BaseURL: h.BaseURL, Model: h.Model,
	}
}

func valuesOf(s agents.Spec) agentform.Values {
	return agentform.Values{
		Name: s.Name, Instructions: s.Instructions, OwnerOnly: s.OwnerOnly,
		Harness: agentform.Harness{
			Command: s.Command, Anthropic: s.Provider == agents.Anthropic, APIKey: s.APIKey, BaseURL: s.BaseURL, Model: s.Model,
		},
	}
}
