package workspace_test

import (
	"testing"

	"buzz/core/workspace"
)

func TestCanvasEditsMergeAndAClashKeepsBoth(t *testing.T) {
	p := newPair(t)
	ana, ben := p.open(t, p.ana), p.open(t, p.ben)
	save := func(a *app, base workspace.Revision, text string, wantClash bool, want string) workspace.Revision {
		t.Helper()
		edit := workspace.CanvasEdit{Channel: p.ops, Base: base.ID, Text: text}
		a.check(a.SetDraft(t.Context(), edit.Place(), text))
		a.restart()
		if draft, _ := a.CanvasDraft(p.ops); draft != edit {
			t.Errorf("the draft is %+v after a restart", draft)
		}
		a.knows(p.ops, "Ana", "Ben")
		clashed, err := a.SaveCanvas(t.Context(), edit, func(mine, theirs string, they workspace.Person) string {
			return they.Name + ": " + theirs + "me: " + mine
		})
		a.check(err)
		revisions, err := a.Revisions(t.Context(), p.ops, 1)
		a.check(err)
		if _, drafted := a.CanvasDraft(p.ops); clashed != wantClash || revisions[0].Text != want || drafted {
			t.Errorf("clashed %v, drafted %v, and the canvas is %q; want %q", clashed, drafted, revisions[0].Text, want)
		}
		return revisions[0]
	}
	seen := func(r workspace.Revision) workspace.Revision {
		for _, a := range []*app{ana, ben} {
			a.await("the revision", func() bool { all, _ := a.Revisions(t.Context(), p.ops, 1); return len(all) == 1 && all[0].ID == r.ID })
		}
		return r
	}
	first := seen(save(ana, workspace.Revision{}, "when\nwhere\nwho", false, "when\nwhere\nwho"))
	save(ana, first, "Monday\nwhere\nwho", false, "Monday\nwhere\nwho")
	merged := seen(save(ben, first, "when\r\nwhere\r\nall of us\r\n", false, "Monday\nwhere\nall of us"))
	save(ana, merged, "Monday\nLisbon\nall of us", false, "Monday\nLisbon\nall of us")
	save(ben, merged, "Monday\nPorto\nall of us", true, "Monday\nAna: Lisbon\nme: Porto\nall of us")
}
