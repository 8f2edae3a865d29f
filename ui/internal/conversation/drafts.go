package conversation

import (
	"context"
	"strings"
	"time"

	"buzz/core/workspace"
)

// draftDelay is the most typing that a crash can lose.
const draftDelay = 300 * time.Millisecond

// drafts are the unsent texts that this view has touched. The disk lags behind them.
type drafts struct {
	texts   map[workspace.Place]string
	unsaved map[workspace.Place]bool
}

func newDrafts() drafts {
	return drafts{map[workspace.Place]string{}, map[workspace.Place]bool{}}
}

func (v *View) keepDraft(place workspace.Place, text string) {
	if len(v.drafts.unsaved) == 0 {
		v.after(draftDelay, v.saveDrafts)
	}
	v.drafts.texts[place], v.drafts.unsaved[place] = text, true
}

func (v *View) saveDrafts() {
	for place := range v.drafts.unsaved {
		text := v.drafts.texts[place]
		v.write(func(ctx context.Context) error { return v.ws.SetDraft(ctx, place, text) }, v.front().report)
	}
	clear(v.drafts.unsaved)
}

// restoreDraft fills the composer for a place that has just been opened.
func (p *pane) restoreDraft() {
	text, known := p.view.drafts.texts[p.place]
	p.composer.SetText(text)
	p.wantDraft = !known
}

// offerDraft puts the stored draft before whatever was typed while it was being read.
func (p *pane) offerDraft(stored string) {
	p.wantDraft = false
	if typed := p.composer.Text(); stored != "" && !strings.HasPrefix(typed, stored) {
		p.composer.SetText(stored + typed)
		p.view.keepDraft(p.place, stored+typed)
	}
}
