package document

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"buzz/ui/internal/look"
	"buzz/ui/internal/markdown"
	"buzz/ui/internal/timeline"
	"buzz/ui/internal/widgets"
)

// A reader shows one document, and draws only the part that is in view.
type reader struct {
	*timeline.List[*markdown.Document]
	text     *markdown.View
	revision uint64
}

func newReader() *reader {
	r := &reader{text: markdown.NewView()}
	r.List = timeline.New(func() timeline.Row[*markdown.Document] {
		p := &paper{text: r.text}
		p.ExtendBaseWidget(p)
		return p
	})
	r.TopAligned, r.Steady = true, true
	r.text.OnSelect = func() { widgets.CanvasOf(r.List).Focus(r.List) }
	r.OnShortcut = func(shortcut fyne.Shortcut) {
		if s, ok := shortcut.(*fyne.ShortcutCopy); ok {
			s.Clipboard.SetContent(r.text.Selection())
		} else {
			widgets.ForwardShortcut(r.List, shortcut)
		}
	}
	return r
}

// show replaces the document, and goes to its start unless it is a new version of the same.
func (r *reader) show(doc *markdown.Document, same bool) {
	r.revision++
	if r.Update(timeline.Content[*markdown.Document]{Items: []timeline.Item[*markdown.Document]{{Key: "text", Revision: r.revision, Value: doc}}}); !same {
		r.ScrollToStart()
	}
}

// paper is a reader's one row.
type paper struct {
	widget.BaseWidget
	text *markdown.View
}

func (p *paper) Bind(doc *markdown.Document, width float32) float32 {
	size := fyne.NewSize(width-2*margin, p.text.Set(doc, width-2*margin, look.Text))
	p.text.Move(fyne.NewPos(margin, 4))
	p.text.Resize(size)
	return size.Height + margin
}

func (p *paper) Expose(top, bottom float32) { p.text.Expose(top-4, bottom) }

func (p *paper) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewWithoutLayout(p.text))
}
