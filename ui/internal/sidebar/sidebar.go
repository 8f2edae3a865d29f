// Package sidebar lists a community's channels and agents, above the user's
// own name and state.
package sidebar

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

// State is all that the sidebar shows.
type State struct {
	Community string
	Channels  []Channel
	Agents    []Agent
	Me        Me
	CanInvite bool
}

// Me is the user.
type Me struct {
	Key    event.PubKey
	Name   string
	Status string
}

// A View is the sidebar. The callbacks that open a menu are given the widget
// to put it beside.
type View struct {
	Content fyne.CanvasObject

	OnCommunity  func(anchor fyne.CanvasObject)
	OnChannel    func(event.ChannelID)
	OnNewChannel func()
	OnBrowse     func()
	OnAgent      func(agent event.PubKey, anchor fyne.CanvasObject)
	OnNewAgent   func()
	OnInvite     func()
	OnSettings   func(anchor fyne.CanvasObject)

	community, name, status *widgets.Label
	avatar                  *widgets.Avatar
	scroll                  *widgets.Scroll
	list                    *fyne.Container
	channels                *rows[event.ChannelID, Channel]
	agents                  *rows[event.PubKey, Agent]
	invite                  fyne.CanvasObject
	settings                *widgets.Button
}

// New returns an empty sidebar.
func New() *View {
	v := &View{
		community: widgets.NewLabel("", widgets.Title),
		name:      widgets.NewLabel("", widgets.Strong),
		status:    widgets.NewLabel("", widgets.Caption),
		avatar:    widgets.NewAvatar("", "", false, look.AvatarSize),
		list:      widgets.Column(0),
	}
	v.scroll = widgets.NewScroll(widgets.Inset(0, 8, 8, 8, v.list))
	v.channels = newRows[event.ChannelID, Channel](v.scroll, func(id event.ChannelID, _ fyne.CanvasObject) { v.OnChannel(id) })
	v.agents = newRows[event.PubKey, Agent](v.scroll, func(key event.PubKey, row fyne.CanvasObject) { v.OnAgent(key, row) })
	v.scroll.OnMoved = v.drawRows
	v.invite = v.action(look.IconUserPlus, lang.L("Invite people"), func() { v.OnInvite() })
	v.list.Objects = []fyne.CanvasObject{
		v.invite,
		section(lang.L("Channels"), widgets.NewIconButton(look.IconPlus, lang.L("New channel"), func() { v.OnNewChannel() }).Small()),
		v.channels.column,
		v.action(look.IconSearch, lang.L("Browse channels"), func() { v.OnBrowse() }),
		section(lang.L("Agents")),
		v.agents.column,
		v.action(look.IconPlus, lang.L("New agent"), func() { v.OnNewAgent() }),
	}

	title := widgets.NewPressable(widgets.Pad(5, 8,
		widgets.Row(8, widgets.Grow(v.community), widgets.NewIcon(look.IconChevronDown, look.Text))), nil)
	title.OnTapped = func() { v.OnCommunity(title) }
	v.settings = widgets.NewIconButton(look.IconSettings, lang.L("Settings"), v.OpenSettings)
	me := widgets.Row(8, v.avatar, widgets.Grow(widgets.Column(0, v.name, v.status)), v.settings)

	column := widgets.Column(0, widgets.Pad(8, 8, title), widgets.Grow(v.scroll), widgets.Inset(10, 10, 17, 16, me))
	v.Content = widgets.Sized(look.SidebarWidth, 1, widgets.NewFill(look.Sidebar, column))
	return v
}

// Set shows s, and redraws only what differs from the last call.
func (v *View) Set(s State) {
	v.community.SetText(s.Community)
	v.name.SetText(s.Me.Name)
	v.status.SetText(s.Me.Status)
	v.avatar.Set(s.Me.Name, string(s.Me.Key), false)
	channelsMoved, agentsMoved := v.channels.set(s.Channels), v.agents.set(s.Agents)
	if channelsMoved || agentsMoved || v.invite.Visible() != s.CanInvite {
		if s.CanInvite {
			v.invite.Show()
		} else {
			v.invite.Hide()
		}
		v.list.Refresh()
		v.scroll.Refresh()
		v.drawRows()
	}
}

func (v *View) drawRows() {
	v.channels.draw()
	v.agents.draw()
}

// Reveal scrolls a channel's row into view.
func (v *View) Reveal(id event.ChannelID) {
	if row, ok := v.channels.byKey[id]; ok {
		v.scroll.Reveal(row.button)
	}
}

// Focus gives the keyboard to a channel's row, from where Tab reaches the rest.
func (v *View) Focus(id event.ChannelID) {
	if row, ok := v.channels.byKey[id]; ok {
		widgets.CanvasOf(row.button).Focus(row.button)
	}
}

// OpenSettings does what the settings button does.
func (v *View) OpenSettings() { v.OnSettings(v.settings) }

func section(title string, buttons ...fyne.CanvasObject) fyne.CanvasObject {
	row := widgets.Row(0, widgets.Grow(widgets.NewLabel(title, widgets.Legend.In(look.Dim))))
	row.Objects = append(row.Objects, buttons...)
	return widgets.Inset(12, 5, 0, 8, widgets.Sized(0, rowHeight, row))
}

func (v *View) action(icon look.Icon, text string, onTapped func()) fyne.CanvasObject {
	button := widgets.NewPressable(line(widgets.NewIcon(icon, look.Dim), text, widgets.Muted), onTapped)
	button.OnFocused = func() { v.scroll.Reveal(button) }
	return button
}
