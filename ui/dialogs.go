package ui

import (
	"context"

	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/workspace"
	"buzz/ui/internal/channels"
	"buzz/ui/internal/invite"
)

func (s *screen) newChannel() {
	channels.ShowCreate(s.canvas(), s.window.runner, s.Workspace.CreateChannel, s.open)
}

func (s *screen) browse() {
	dialog := channels.Browse{Joined: s.joined(), Join: s.Workspace.Join, OnOpen: s.open, OnCreate: s.newChannel}
	for _, c := range s.Workspace.Channels() {
		if !c.Joined {
			dialog.Others = append(dialog.Others, c.Channel)
		}
	}
	dialog.Show(s.canvas(), s.window.runner)
}

func (s *screen) showMembers() {
	ws := s.Workspace
	channel, ok := ws.Channel(s.channel)
	if !ok {
		return
	}
	dialog := channels.Members{
		Channel: channel.Name,
		Add:     func(ctx context.Context, p event.PubKey) error { return ws.AddMember(ctx, channel.ID, p) },
	}
	listed := map[event.PubKey]bool{}
	list := func(people []workspace.Person, inChannel bool) {
		for _, p := range people {
			if !listed[p.Key] {
				listed[p.Key] = true
				dialog.Members = append(dialog.Members, channels.Member{
					Key: p.Key, Name: p.Name, Detail: s.describe(p), Agent: p.Agent, InChannel: inChannel,
				})
			}
		}
	}
	list(ws.Members(channel.ID), true)
	if channel.Joined {
		list(ws.People(), false)
	}
	dialog.Show(s.canvas(), s.window.runner)
}

// describe says what sets a member apart, if anything does.
func (s *screen) describe(p workspace.Person) string {
	me := s.Workspace.Me().Key
	switch role := s.Workspace.Person(p.Key).Role; {
	case p.Key == me:
		return lang.L("You")
	case p.Owner == me:
		return lang.L("Your agent")
	case p.Owner != "":
		return lang.L("Agent, run by {{.}}", s.Workspace.Person(p.Owner).Name)
	case p.Agent:
		return lang.L("Agent")
	case role == event.RoleOwner:
		return lang.L("Owner of the community")
	case role == event.RoleAdmin:
		return lang.L("Admin of the community")
	default:
		return ""
	}
}

func (s *screen) canInvite() bool { return s.Hosting != nil || s.Workspace.Me().Role.Manages() }

func (s *screen) invite() {
	if !s.canInvite() {
		s.complain(fault.New(fault.ErrForbidden, lang.L("Only the community's owner and admins can invite people."), lang.L("Ask one of them for a link.")))
		return
	}
	invite.Dialog{
		Community: s.Name, Hosting: s.Hosting != nil, Network: s.Hosting != nil && s.Hosting.Network,
		Create: s.Invite,
	}.Show(s.canvas(), s.window.runner)
}
