package conversation

import (
	"context"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/workspace"
	"buzz/ui/internal/ask"
	"buzz/ui/internal/composer"
	"buzz/ui/internal/look"
	"buzz/ui/internal/say"
	"buzz/ui/internal/widgets"
)

// Drop attaches files that were dropped at a point in the window to the draft there.
func (v *View) Drop(at fyne.Position, paths []string) {
	p := v.channel
	if left := fyne.CurrentApp().Driver().AbsolutePositionForObject(v.thread.content).X; v.thread.isOpen() && (at.X >= left || !p.visible()) {
		p = v.thread
	}
	if !p.isOpen() || !p.composer.Visible() {
		v.front().tell(widgets.Info, lang.L("Open a conversation that you can write in, then drop the files again."), "", nil)
		return
	}
	for _, path := range paths {
		p.attach(workspace.Source{Name: filepath.Base(path), Path: path})
	}
}

func (p *pane) attach(source workspace.Source) {
	if p.editing != nil {
		p.tell(widgets.Info, lang.L("Files can't be added to a message that has been sent."), "", nil)
		return
	}
	p.report(p.view.ws.Attach(p.place, source))
	p.focus()
}

func (p *pane) chooseFile() {
	ask.Open(func(path string, err error) {
		if p.report(err); err == nil && p.isOpen() {
			p.attach(workspace.Source{Name: filepath.Base(path), Path: path})
		}
	})
}

func (p *pane) pasteImage() {
	v, place := p.view, p.place
	if v.PasteImage == nil {
		return
	}
	var picture []byte
	v.runner.Go(func(ctx context.Context) (err error) {
		picture, err = v.PasteImage(ctx)
		return err
	}, func(err error) {
		if p.report(err); len(picture) > 0 && place == p.place {
			p.attach(workspace.Source{Name: say.Text("Pasted picture %s.png", time.Now().Format("2006-01-02 15.04.05")), Data: picture})
		}
	})
}

// A chip stands for an attachment. It keeps its buttons while its progress changes.
type chip struct {
	object fyne.CanvasObject
	shown  workspace.Attachment
	icon   *widgets.Icon
	thumb  *widgets.Avatar
	state  *widgets.Label
	retry  *widgets.Button
}

func (p *pane) newChip(a workspace.Attachment) *chip {
	v := p.view
	c := &chip{icon: widgets.NewIcon(look.IconLoader, look.Dim), thumb: widgets.NewAvatar("", "", true, 36), state: widgets.NewLabel("", widgets.Caption)}
	c.retry = widgets.NewIconButton(look.IconRefresh, lang.L("Retry"), func() {
		p.dismiss()
		v.ws.Reattach(a.ID)
	})
	remove := widgets.NewIconButton(look.IconX, lang.L("Remove this file"), func() {
		p.dismiss()
		v.write(func(ctx context.Context) error { return v.ws.Detach(ctx, a.ID) }, p.report)
		p.focus()
	})
	c.thumb.Hidden = true
	face := widgets.Sized(36, 36, c.icon)
	face.Add(c.thumb)
	text := widgets.Column(0, widgets.NewLabel(a.Name, widgets.Legend), c.state)
	c.object = widgets.Sized(240, 0, card(look.Card, widgets.Pad(6, 6, widgets.Row(6, face, widgets.Grow(text), c.retry, remove))))
	return c
}

func (p *pane) updateChip(c *chip, a workspace.Attachment) {
	switch c.retry.Hidden = a.Problem == nil; {
	case a.Problem != nil:
		c.icon.Set(look.IconCircleAlert, look.Bad)
		c.state.SetText(lang.L("Not uploaded"))
		if c.shown.Problem == nil {
			p.tell(widgets.Failure, a.Name+": "+say.Error(a.Problem), "", nil)
		}
	case !a.Ready:
		c.icon.Set(look.IconLoader, look.Dim)
		c.state.SetText(say.Text("Uploading… %s", fmt.Sprint(a.Percent, "%")))
	case !c.shown.Ready:
		c.icon.Set(look.IconFile, look.Dim)
		c.state.SetText(say.Size(a.File.Size))
		if isPicture(a.File) {
			p.view.Pictures.Square(a.File.Hash, func(picture image.Image) {
				c.thumb.SetPicture(picture)
				c.thumb.Show()
			})
		}
	}
	if (a.Problem == nil) != (c.shown.Problem == nil) || c.shown.ID == "" {
		c.object.Refresh()
	}
	c.shown = a
}

func (p *pane) showAttachments() {
	var all []workspace.Attachment
	if p.editing == nil && p.composer.Visible() {
		all = p.view.ws.Attachments(p.place)
	}
	chips, objects := map[string]*chip{}, []fyne.CanvasObject(nil)
	for _, a := range all {
		c := p.chips[a.ID]
		if c == nil {
			c = p.newChip(a)
		}
		p.updateChip(c, a)
		chips[a.ID], objects = c, append(objects, c.object)
	}
	p.chips = chips
	p.composer.SetExtras(composer.Extras{
		Attach: p.editing == nil && !p.place.Channel.Sealed(), Later: p.editing == nil, Files: len(all) > 0 || p.editing != nil && len(p.editing.Files) > 0,
	})
	if !slices.Equal(objects, p.files.Objects) {
		p.files.Objects, p.files.Hidden = objects, len(all) == 0
		p.relayout()
		widgets.Relayout(p.files)
	}
}
