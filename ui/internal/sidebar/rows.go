package sidebar

import (
	"slices"

	"fyne.io/fyne/v2"

	"buzz/core/event"
	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

const rowHeight = 28

// line is the content of a row: a mark, a name and whatever trails it.
func line(mark fyne.CanvasObject, name string, style widgets.Style, trailing ...fyne.CanvasObject) fyne.CanvasObject {
	const markWidth = 20
	row := widgets.Row(6, widgets.Sized(markWidth, 0, mark), widgets.Grow(widgets.NewLabel(name, style)))
	row.Objects = append(row.Objects, trailing...)
	return widgets.Sized(0, rowHeight, widgets.Inset(0, 8, 0, 6, row))
}

// A Channel is a channel that the user is in.
type Channel struct {
	ID       event.ChannelID
	Name     string
	Private  bool
	Current  bool
	Unread   bool
	Mentions int
}

func (c Channel) key() event.ChannelID { return c.ID }

func (c Channel) draw(button *widgets.Pressable) {
	style := widgets.Muted
	if c.Unread || c.Current {
		style = widgets.Strong
	}
	button.Fill = look.None
	if c.Current {
		button.Fill = look.Selected
	}
	var count []fyne.CanvasObject
	if c.Mentions > 0 {
		count = append(count, widgets.NewCount(c.Mentions))
	}
	button.SetContent(line(widgets.NewIcon(look.ChannelIcon(c.Private), style.Role), c.Name, style, count...))
}

// An Agent is an agent of the community.
type Agent struct {
	Key    event.PubKey
	Name   string
	State  string // a word or two
	Failed bool
}

func (a Agent) key() event.PubKey { return a.Key }

func (a Agent) draw(button *widgets.Pressable) {
	state := widgets.Caption
	if a.Failed {
		state.Role = look.Bad
	}
	avatar := widgets.NewAvatar(a.Name, string(a.Key), true, 20)
	button.SetContent(line(avatar, a.Name, widgets.Muted, widgets.NewLabel(a.State, state)))
}

// An item is the value behind a row.
type item[K comparable] interface {
	comparable
	key() K
	draw(*widgets.Pressable)
}

// rows keeps one button for each key, so that the focus and the pointer stay
// where they are when the list changes. A button out of view is empty, because
// Fyne measures and draws whatever it has, in every frame.
type rows[K comparable, V item[K]] struct {
	column   *fyne.Container
	list     []*row[V]
	byKey    map[K]*row[V]
	scroll   *widgets.Scroll
	onTapped func(K, fyne.CanvasObject)
}

type row[V any] struct {
	value  V
	button *widgets.Pressable
	drawn  bool // the button shows value
}

func newRows[K comparable, V item[K]](scroll *widgets.Scroll, onTapped func(K, fyne.CanvasObject)) *rows[K, V] {
	return &rows[K, V]{column: widgets.Column(0), scroll: scroll, onTapped: onTapped}
}

func vacancy() fyne.CanvasObject { return widgets.Sized(1, rowHeight, widgets.Space()) }

// set takes values, and reports whether rows came, went or changed places.
func (r *rows[K, V]) set(values []V) (moved bool) {
	list, byKey, buttons := make([]*row[V], len(values)), make(map[K]*row[V], len(values)), make([]fyne.CanvasObject, len(values))
	for i, value := range values {
		it := r.byKey[value.key()]
		if it == nil {
			it = &row[V]{}
			it.button = widgets.NewPressable(vacancy(), func() { r.onTapped(value.key(), it.button) })
			it.button.OnFocused = func() { r.scroll.Reveal(it.button) }
		}
		if it.value != value && it.drawn {
			value.draw(it.button)
		}
		it.value, list[i], byKey[value.key()], buttons[i] = value, it, it, it.button
	}
	moved = !slices.Equal(buttons, r.column.Objects)
	r.list, r.byKey, r.column.Objects = list, byKey, buttons
	return moved
}

// draw fills the buttons that have come into view, and empties those that have left it.
func (r *rows[K, V]) draw() {
	top, bottom := r.scroll.InView()
	for i, it := range r.list {
		y := r.column.Position().Y + float32(i)*rowHeight
		switch inView := y < bottom && y+rowHeight > top; {
		case inView == it.drawn:
		case inView:
			it.drawn = true
			it.value.draw(it.button)
		default:
			it.drawn = false
			it.button.SetContent(vacancy())
		}
	}
}
