package channels

import (
	"cmp"
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/core/workspace"
	"buzz/ui/internal/say"
	"buzz/ui/internal/task"
	"buzz/ui/internal/widgets"
)

// members is the dialog that shows who is in a channel, and changes that.
type members struct {
	Directory
	*finder
	id event.ChannelID
}

// ShowMembers opens it on c.
func (d Directory) ShowMembers(c fyne.Canvas, runner *task.Runner, channel workspace.Channel) {
	m := members{d, newFinder(runner, say.Text("Members of %s", say.Channel(channel.Channel)), lang.L("Find a person or an agent")), channel.ID}
	m.show(c, m.list())
}

func roleWords(role event.Role) string {
	return map[event.Role]string{event.RoleOwner: lang.L("Owner of the channel"), event.RoleAdmin: lang.L("Admin of the channel"), event.RoleGuest: lang.L("Guest, who only reads")}[role]
}

func (m members) list() (entries []entry) {
	channel, _ := m.Channel(m.id)
	me, inside := m.Me(), m.Members(m.id)
	changes := channel.Type != event.DM && !channel.Archived
	row := func(section string, p workspace.Person, detail string) entry {
		return entry{section: section, name: p.Name, detail: detail, mark: func() fyne.CanvasObject { return m.Pictures.Avatar(p, 32) }}
	}
	for _, p := range inside {
		e := row(lang.L("In this channel"), p, cmp.Or(Describe(m.Workspace, p), roleWords(p.Role)))
		if changes && p.Key != me.Key && (channel.Role.Manages() || me.Role.Manages() || p.Owner == me.Key) {
			e.action, e.act = lang.L("Manage"), func(anchor fyne.CanvasObject) { m.manage(anchor, channel, p) }
		}
		entries = append(entries, e)
	}
	for _, p := range m.Active() {
		if changes && channel.Writable() && !slices.ContainsFunc(inside, func(in workspace.Person) bool { return in.Key == p.Key }) {
			e := row(lang.L("Not in it yet"), p, Describe(m.Workspace, p))
			e.action, e.act = lang.L("Add"), func(fyne.CanvasObject) {
				m.change(say.Text("%s is in the channel now.", p.Name), func(ctx context.Context) error { return m.AddMember(ctx, m.id, p.Key) })
			}
			entries = append(entries, e)
		}
	}
	return entries
}

func (m members) manage(anchor fyne.CanvasObject, channel workspace.Channel, p workspace.Person) {
	var items []widgets.MenuItem
	for _, role := range []event.Role{event.RoleOwner, event.RoleAdmin, event.RoleMember, event.RoleGuest} {
		if channel.Role.Manages() && !p.Agent && (role != event.RoleOwner || channel.Role == event.RoleOwner) {
			items = append(items, widgets.MenuItem{Label: cmp.Or(roleWords(role), lang.L("Member")), Checked: role == p.Role, Action: func() {
				m.change(say.Text("%s has the new role.", p.Name), func(ctx context.Context) error {
					return m.SetChannelRole(ctx, m.id, event.Member{PubKey: p.Key, Role: role})
				})
			}})
		}
	}
	widgets.ShowMenu(anchor, append(items, widgets.MenuItem{Label: lang.L("Remove from the channel"), Danger: true, Action: func() {
		m.change(say.Text("%s is no longer in the channel.", p.Name), func(ctx context.Context) error { return m.RemoveMember(ctx, m.id, p.Key) })
	}})...)
}

func (m members) change(success string, work func(context.Context) error) {
	m.job.Run(lang.L("One moment…"), work, func() {
		m.job.Notice.Set(widgets.Success, success)
		m.entries = m.list()
		m.filter.SetText("")
		m.draw()
		m.dialog.Focus(m.filter)
	})
}
