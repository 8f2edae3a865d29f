// Package sidebar is the list of a community's places, between its search box
// and the user's own name and state.
package sidebar

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/workspace"
	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

// State is all that the sidebar shows.
type State struct {
	Community string
	Entries   []Entry
	Me        workspace.Person
	Status    string
}

// A View is the sidebar.
type View struct {
	Content fyne.CanvasObject

	OnCommunity          func(anchor fyne.CanvasObject)
	OnSearch, OnSettings func()

	avatar                  func(workspace.Person, float32) *widgets.Avatar
	community, name, status *widgets.Label
	me                      workspace.Person
	face                    *fyne.Container
	scroll                  *widgets.Scroll
	list                    *fyne.Container
	rows                    []*row
	byKey                   map[string]*row
}

// New returns an empty sidebar. shortcut is that of its search box, and avatar makes those of people.
func New(shortcut string, avatar func(workspace.Person, float32) *widgets.Avatar) *View {
	v := &View{
		avatar: avatar, community: widgets.NewLabel("", widgets.Title), name: widgets.NewLabel("", widgets.Strong), status: widgets.NewLabel("", widgets.Caption),
		face: widgets.Sized(look.AvatarSize, look.AvatarSize, widgets.Space()), list: widgets.Column(0),
	}
	v.scroll = widgets.NewScroll(widgets.Inset(0, 8, 8, 8, v.list))
	v.scroll.OnMoved = v.drawRows

	title := widgets.NewPressable(widgets.Pad(5, 8, widgets.Row(8, widgets.Grow(v.community), widgets.NewIcon(look.IconChevronDown, look.Text))), nil)
	title.OnTapped = func() { v.OnCommunity(title) }
	search := widgets.NewPressable(widgets.Pad(6, 8, widgets.Row(8, widgets.NewIcon(look.IconSearch, look.Dim),
		widgets.Grow(widgets.NewLabel(lang.L("Search"), widgets.Muted)), widgets.NewLabel(shortcut, widgets.Caption))), func() { v.OnSearch() })
	search.Fill, search.Border = look.Background, look.Line
	settings := widgets.NewIconButton(look.IconSettings, lang.L("Settings"), func() { v.OnSettings() })
	me := widgets.Row(8, v.face, widgets.Grow(widgets.Column(0, v.name, v.status)), settings)

	column := widgets.Column(0, widgets.Pad(8, 8, widgets.Column(4, title, search)), widgets.Grow(v.scroll), widgets.Inset(10, 10, 17, 16, me))
	v.Content = widgets.Sized(look.SidebarWidth, 1, widgets.NewFill(look.Sidebar, column))
	return v
}

// Set shows s, and redraws only what differs from the last call.
func (v *View) Set(s State) {
	v.community.SetText(s.Community)
	v.name.SetText(s.Me.Name)
	v.status.SetText(s.Status)
	if s.Me != v.me {
		v.me, v.face.Objects[0] = s.Me, v.avatar(s.Me, look.AvatarSize)
		v.face.Refresh()
	}
	rows, byKey, objects := make([]*row, len(s.Entries)), make(map[string]*row, len(s.Entries)), make([]fyne.CanvasObject, len(s.Entries))
	for i, e := range s.Entries {
		r := v.byKey[e.Key]
		if r == nil {
			r = v.newRow(e.Heading)
		}
		changed := r.Row != e.Row
		if r.Entry = e; changed && r.drawn {
			v.draw(r)
		}
		rows[i], byKey[e.Key], objects[i] = r, r, r.object
	}
	if v.rows, v.byKey = rows, byKey; !slices.Equal(objects, v.list.Objects) {
		v.list.Objects = objects
		v.list.Refresh()
		v.scroll.Refresh()
		v.drawRows()
	}
}

// Reveal scrolls a row into view.
func (v *View) Reveal(key string) {
	if r, ok := v.byKey[key]; ok {
		v.scroll.Reveal(r.button)
	}
}

// Stop returns where F6 stops: the row that has the keyboard, or else the current one.
func (v *View) Stop() fyne.Focusable {
	i := v.focused()
	if i < 0 {
		i = max(slices.IndexFunc(v.rows, func(r *row) bool { return r.Current }), 0)
	}
	return v.rows[i].button
}

func (v *View) focused() int {
	focused := widgets.CanvasOf(v.Content).Focused()
	return slices.IndexFunc(v.rows, func(r *row) bool { return focused == r.button })
}

// TypedKey lets Up and Down move between the rows, and Right open one's menu, if one has the keyboard.
func (v *View) TypedKey(key fyne.KeyName) {
	i := v.focused()
	switch step := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1}[key]; {
	case i < 0:
	case key == fyne.KeyRight:
		v.rows[i].button.OnMenu()
	case step != 0:
		widgets.CanvasOf(v.Content).Focus(v.rows[(i+step+len(v.rows))%len(v.rows)].button)
	}
}
