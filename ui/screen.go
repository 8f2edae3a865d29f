package ui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/core/workspace"
	"buzz/ui/internal/conversation"
	"buzz/ui/internal/sidebar"
	"buzz/ui/internal/widgets"
)

// A screen is the community that is open: its sidebar, and a conversation
// below its banners. Only one exists at a time, so nothing unseen is marked read.
type screen struct {
	Community
	window *window

	sidebar *sidebar.View
	main    *fyne.Container
	banners banners
	talk    *conversation.View
	// vacant stands in for the conversation while there is no channel to show.
	vacant     fyne.CanvasObject
	vacantWhy  *widgets.Label
	vacantNext *widgets.Button

	channel event.ChannelID     // "" while vacant
	listed  []workspace.Channel // as the sidebar has them
}

func newScreen(w *window, c Community) *screen {
	s := &screen{Community: c, window: w, sidebar: sidebar.New(), banners: newBanners(), talk: conversation.New(w.ctx, c.Workspace, w.do)}
	s.sidebar.OnCommunity, s.sidebar.OnSettings = s.showCommunityMenu, s.showSettings
	s.sidebar.OnChannel, s.sidebar.OnNewChannel, s.sidebar.OnBrowse = s.open, s.newChannel, s.browse
	s.sidebar.OnAgent, s.sidebar.OnNewAgent, s.sidebar.OnInvite = s.showAgentMenu, s.newAgent, s.invite
	s.talk.OnChannel, s.talk.OnMembers, s.talk.OnNewAgent = s.arrived, s.showMembers, s.newAgent
	if s.canInvite() {
		s.talk.OnInvite = s.invite
	}
	s.talk.SetActive(!w.away)

	s.vacantWhy = widgets.NewParagraph("", widgets.Muted.Centered())
	s.vacantNext = widgets.NewButton(lang.L("Browse channels"), widgets.Primary, s.browse)
	s.vacant = widgets.Center(widgets.Sized(340, 0, widgets.Column(14, s.vacantWhy, widgets.Center(s.vacantNext))))
	s.vacant.Hide()
	s.main = widgets.Column(0, s.banners.connection, s.banners.failure, s.banners.keys,
		widgets.Grow(container.NewStack(s.talk, s.vacant)))
	s.offerKeyNotice()
	return s
}

func (s *screen) close() { s.talk.Close() }

func (s *screen) canvas() fyne.Canvas { return s.window.frame.Canvas() }

func (s *screen) refresh(c Community) {
	s.Community = c
	s.showConnection()
	if _, ok := s.Workspace.Channel(s.channel); !ok {
		s.openDefault()
	}
	s.showSidebar()
}

func (s *screen) showSidebar() {
	me := s.Workspace.Me()
	state := sidebar.State{
		Community: s.Name, Agents: s.agentRows(), CanInvite: s.canInvite(),
		Me: sidebar.Me{Key: me.Key, Name: me.Name, Status: s.status()},
	}
	s.listed = slices.DeleteFunc(s.Workspace.Channels(), func(c workspace.Channel) bool { return !c.Joined && c.ID != s.channel })
	for _, c := range s.listed {
		state.Channels = append(state.Channels, sidebar.Channel{
			ID: c.ID, Name: c.Name, Private: c.Private, Current: c.ID == s.channel, Unread: c.Unread > 0, Mentions: c.Mentions,
		})
	}
	s.sidebar.Set(state)
}

// openDefault opens the channel that was open last, or else #general, or else
// any that the user is in.
func (s *screen) openDefault() {
	joined := s.joined()
	if len(joined) == 0 {
		s.showVacant()
		return
	}
	last := s.window.prefs.Channels[s.ID]
	i := slices.IndexFunc(joined, func(c event.Channel) bool { return c.ID == last })
	if i < 0 {
		i = max(0, slices.IndexFunc(joined, func(c event.Channel) bool { return c.Name == "general" }))
	}
	s.open(joined[i].ID)
}

func (s *screen) showVacant() {
	status := s.Workspace.Status()
	switch {
	case status.Online:
		s.vacantWhy.SetText(lang.L("You are not in a channel yet. Channels are where your team talks."))
	case status.Problem != nil:
		s.vacantWhy.SetText(lang.L("Your channels will be here once {{.}} can be reached.", s.Name))
	default:
		s.vacantWhy.SetText(lang.L("Fetching your channels…"))
	}
	s.channel, s.vacantNext.Hidden = "", !status.Online
	s.talk.Hide()
	s.vacant.Show()
	s.vacant.Refresh()
}

func (s *screen) joined() (channels []event.Channel) {
	for _, c := range s.Workspace.Channels() {
		if c.Joined {
			channels = append(channels, c.Channel)
		}
	}
	return channels
}

// open shows a channel, with the keyboard in its composer.
func (s *screen) open(id event.ChannelID) {
	s.arrived(id)
	s.talk.Open(id)
}

func (s *screen) follow(link event.Link) {
	s.arrived(link.Channel)
	s.talk.OpenLink(link)
}

// arrived records that the conversation is in a channel.
func (s *screen) arrived(id event.ChannelID) {
	if s.vacant.Visible() {
		s.vacant.Hide()
		s.talk.Show()
	}
	s.channel = id
	if s.window.prefs.Channels[s.ID] != id {
		s.window.prefs.Channels[s.ID] = id
		s.window.remember()
	}
	s.showSidebar()
}

// step opens the next channel that is wanted, up (-1) or down (1) the sidebar
// and around its ends.
func (s *screen) step(direction int, wanted func(workspace.Channel) bool) {
	n := len(s.listed)
	from := slices.IndexFunc(s.listed, func(c workspace.Channel) bool { return c.ID == s.channel })
	for distance := 1; distance < n; distance++ {
		if c := s.listed[(from+n+direction*distance)%n]; wanted(c) {
			s.open(c.ID)
			s.sidebar.Reveal(c.ID)
			return
		}
	}
}
