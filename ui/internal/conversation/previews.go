package conversation

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/ui/internal/look"
	"buzz/ui/internal/unfurl"
	"buzz/ui/internal/widgets"
)

const maxPreviewsKept = 500

// previews are what web pages have said of themselves.
type previews struct {
	on    bool
	pages map[string]unfurl.Page
}

// SetPreviews turns the previews of links on or off. They are off at first.
func (v *View) SetPreviews(on bool) {
	if on != v.previews.on {
		v.previews = previews{on, map[string]unfurl.Page{}}
		v.render()
	}
}

// previewed returns the link in p that gets a preview, or "". Fetching one
// from an encrypted conversation would tell its site who reads there.
func previewed(p post) string {
	for _, link := range p.doc.Links() {
		if (strings.HasPrefix(link, "https://") || strings.HasPrefix(link, "http://")) && !p.Channel.Sealed() {
			return link
		}
	}
	return ""
}

// previewPart is as high before its page has answered as after.
func (b *board) previewPart(link string) fyne.CanvasObject {
	v := b.view
	u, _ := url.Parse(link) // or it would be no link
	title, about := widgets.NewLabel(u.Host, widgets.Strong.In(look.Link)), widgets.NewLabel(lang.L("Loading…"), widgets.Caption)
	show := func(page unfurl.Page) {
		title.SetText(cmp.Or(page.Title, u.Host))
		about.SetText(strings.TrimSuffix(u.Host+" · "+page.Description, " · "))
	}
	if page, known := v.previews.pages[link]; known {
		show(page)
	} else {
		v.runner.Go(func(ctx context.Context) (err error) {
			page, err = unfurl.Read(ctx, link)
			return err
		}, func(err error) {
			if err != nil {
				page.Description = lang.L("No preview")
			}
			if len(v.previews.pages) >= maxPreviewsKept {
				clear(v.previews.pages)
			}
			v.previews.pages[link] = page
			show(page)
		})
	}
	button := widgets.NewPressable(widgets.Pad(8, 12, widgets.Row(0, widgets.Grow(widgets.Column(0, title, about)))), func() { v.followLink(link) })
	button.Fill, button.Border = look.Card, look.Line
	return button
}
