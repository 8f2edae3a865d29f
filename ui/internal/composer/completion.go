package composer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

// A Person is someone who can be mentioned.
type Person struct {
	Key    string // picks the colour of the avatar
	Name   string
	Detail string // shown after the name
	Agent  bool
}

const (
	maxOffers   = 6
	maxQuery    = 64 // bytes after an @ that can still be the start of a name
	popupWidth  = 300
	noneStarted = -1
)

// A completion offers names for the mention at the caret. Its popup hangs
// over the top of the composer rather than being an overlay, which would take
// the keyboard away.
type completion struct {
	onPick func(start int, name string)

	popup     *widgets.Box
	rows      *fyne.Container
	offers    []Person
	current   int
	start     int // the offset of the @
	dismissed int // the offset of an @ for which nothing more is offered
}

func newCompletion(onPick func(start int, name string)) *completion {
	c := &completion{onPick: onPick, rows: widgets.Column(0), dismissed: noneStarted}
	c.popup = widgets.NewCard(look.Background, widgets.Pad(5, 5, c.rows))
	c.popup.Hide()
	return c
}

// mentionAt returns the offset of the @ that starts a mention running up to the caret.
func mentionAt(s state) int {
	from := max(s.caret-maxQuery, 0)
	at := strings.LastIndexByte(s.text[from:s.caret], '@')
	if at < 0 || s.anchor != s.caret {
		return noneStarted
	}
	at += from
	previous, size := utf8.DecodeLastRuneInString(s.text[:at])
	inCode := strings.Count(s.text[:at], "`")%2 == 1
	if inCode || size > 0 && !unicode.IsSpace(previous) {
		return noneStarted
	}
	return at
}

// matches returns the people whose names start with query, then those with a later word that does.
func matches(people []Person, query string) []Person {
	var first, later []Person
	query = strings.ToLower(query)
	for _, p := range people {
		if name := strings.ToLower(p.Name); strings.HasPrefix(name, query) {
			first = append(first, p)
		} else if strings.Contains(name, " "+query) {
			later = append(later, p)
		}
	}
	slices.SortStableFunc(first, func(a, b Person) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	first = append(first, later...)
	return first[:min(len(first), maxOffers)]
}

func (c *completion) update(s state, people func() []Person) {
	if c.start = mentionAt(s); c.start != c.dismissed || s.caret == c.start+1 {
		c.dismissed = noneStarted
	}
	var offers []Person
	if c.start != c.dismissed && people != nil {
		offers = matches(people(), s.text[c.start+1:s.caret])
	}
	c.offer(offers)
}

func (c *completion) offer(offers []Person) {
	if slices.Equal(offers, c.offers) {
		return
	}
	c.offers, c.rows.Objects = offers, nil
	if len(offers) == 0 {
		c.popup.Hide()
		return
	}
	for _, p := range offers {
		row := widgets.Row(8, widgets.NewAvatar(p.Name, p.Key, p.Agent, 22), widgets.Grow(widgets.NewLabel(p.Name, widgets.Body)))
		if p.Detail != "" {
			row.Add(widgets.NewLabel(p.Detail, widgets.Caption))
		}
		if p.Agent {
			row.Add(widgets.NewTag(lang.L("AGENT"), look.Agent))
		}
		c.rows.Objects = append(c.rows.Objects, widgets.NewPressable(widgets.Pad(5, 8, row), func() { c.onPick(c.start, p.Name) }))
	}
	c.popup.Hidden = false
	c.highlight(0)
}

func (c *completion) highlight(index int) {
	c.current = (index + len(c.offers)) % len(c.offers)
	for i, o := range c.rows.Objects {
		row := o.(*widgets.Pressable)
		if row.Fill = look.None; i == c.current {
			row.Fill = look.Selected
		}
	}
	c.popup.Refresh()
}

func (c *completion) open() bool { return len(c.offers) > 0 }
func (c *completion) close()     { c.offer(nil) }

func (c *completion) dismiss() {
	c.dismissed = c.start
	c.close()
}

func (c *completion) place(above fyne.CanvasObject) {
	if c.open() {
		size := fyne.NewSize(min(popupWidth, above.Size().Width), c.popup.MinSize().Height)
		c.popup.Resize(size)
		c.popup.Move(above.Position().SubtractXY(0, size.Height+gap))
	}
}

// takeKey acts on a key if it is for the popup, and reports whether it is.
func (c *completion) takeKey(key fyne.KeyName) bool {
	if !c.open() {
		return false
	}
	switch key {
	case fyne.KeyUp:
		c.highlight(c.current - 1)
	case fyne.KeyDown:
		c.highlight(c.current + 1)
	case fyne.KeyReturn, fyne.KeyEnter, fyne.KeyTab:
		c.onPick(c.start, c.offers[c.current].Name)
	case fyne.KeyEscape:
		c.dismiss()
	default:
		return false
	}
	return true
}
