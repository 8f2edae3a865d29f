package widgets

import (
	"fyne.io/fyne/v2"

	"buzz/ui/internal/look"
)

// An Option is a row of a Picker.
type Option struct {
	Mark          fyne.CanvasObject
	Title, Detail string
	Pick          func()
}

// A Picker is a field above the options that it leads to. Up and Down move
// through them while the field keeps the keyboard, and Enter picks.
type Picker struct {
	Field *Field
	List  *fyne.Container
	// OnEmpty, if set, is told of Enter when there is no option.
	OnEmpty func()

	find    func(typed string) []Option
	changed func()
	options []Option
	current int
}

// NewPicker returns a Picker whose options come from find. It calls changed
// when its List needs laying out again.
func NewPicker(placeholder string, find func(typed string) []Option, changed func()) *Picker {
	p := &Picker{Field: NewField(placeholder), List: Column(0), find: find, changed: changed}
	p.Field.OnChanged = func(string) { p.Update() }
	p.Field.TakeKey = p.takeKey
	return p
}

// Update finds the options again.
func (p *Picker) Update() {
	p.options, p.List.Objects = p.find(p.Field.Value()), nil
	for _, o := range p.options {
		row := Row(10, Sized(22, 22, o.Mark), Grow(NewLabel(o.Title, Body)), NewLabel(o.Detail, Caption))
		p.List.Objects = append(p.List.Objects, NewPressable(Pad(6, 10, row), o.Pick))
	}
	p.highlight(0)
	p.changed()
}

func (p *Picker) highlight(index int) {
	p.current = (index + len(p.options)) % max(len(p.options), 1)
	for i, o := range p.List.Objects {
		row := o.(*Pressable)
		if row.Fill = look.None; i == p.current {
			row.Fill = look.Selected
		}
	}
	p.List.Refresh()
}

func (p *Picker) takeKey(key fyne.KeyName) bool {
	switch enter := key == fyne.KeyReturn || key == fyne.KeyEnter; {
	case key == fyne.KeyUp:
		p.highlight(p.current - 1)
	case key == fyne.KeyDown:
		p.highlight(p.current + 1)
	case enter && len(p.options) > 0:
		p.options[p.current].Pick()
	case enter && p.OnEmpty != nil:
		p.OnEmpty()
	default:
		return false
	}
	return true
}
