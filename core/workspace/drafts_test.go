package workspace_test

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/workspace"
)

func TestAttachmentsWaitInTheDraft(t *testing.T) {
	p := newPair(t)
	ana, ben := p.open(t, p.ana), p.open(t, p.ben)
	var picture bytes.Buffer
	ana.check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 800, 400))))
	p.Stop()
	ana.check(ana.Attach(in(p.ops), workspace.Source{Name: "chart [1].png", Data: picture.Bytes()}))
	failed := func() bool { return ana.Attachments(in(p.ops))[0].Problem != nil }
	ana.await("the upload to fail", failed)
	ana.restart()
	ana.await("it to be tried again", failed)
	p.Restart()
	ana.Reconnect()
	ben.Reconnect()
	ana.await("it to go through by itself", func() bool { return ana.Attachments(in(p.ops))[0].Ready })
	ana.check(ana.Attach(in(p.ops), workspace.Source{Name: "cut.png", Data: picture.Bytes()[:60]}))
	ana.await("the uploads to end", func() bool { all := ana.Attachments(in(p.ops)); return all[0].Ready && all[1].Problem != nil })
	if _, err := ana.Send(t.Context(), in(p.ops), "look"); !errors.Is(err, fault.ErrConflict) {
		t.Errorf("sending without a file that failed gave %v", err)
	}
	ana.check(ana.Detach(t.Context(), ana.Attachments(in(p.ops))[1].ID))
	ana.restart()
	sent := ana.send(in(p.ops), "look")

	m := ben.message(sent.ID, "the file", func(m workspace.Message) bool { return len(m.Files) == 1 })
	if caption := event.Caption(m.Text, m.Files); caption != "look" || m.Files[0].Name != "chart [1].png" || len(ana.Attachments(in(p.ops))) > 0 {
		t.Errorf("the message says %q, with %+v", caption, m.Files)
	}
	ben.finds("chart has:image", m.Text)
	saved := filepath.Join(t.TempDir(), "saved.png")
	ben.check(ben.Download(t.Context(), m.Files[0], saved))
	if raw, _ := os.ReadFile(saved); !bytes.Equal(raw, picture.Bytes()) {
		t.Error("the download differs from the upload")
	}
	for range 2 { // the second time from the disk
		if shown, err := ben.Picture(t.Context(), m.Files[0].Hash, 400); err != nil || shown.Bounds().Size() != image.Pt(400, 200) {
			t.Fatalf("the picture: %v", err)
		}
		p.Stop()
	}
}

func TestScheduledMessageIsSentOnceWhenDue(t *testing.T) {
	p := newPair(t)
	a := p.open(t, p.ana)
	a.stop()
	a.Workspace, _ = workspace.Open(t.Context(), a.config) // not running, so nothing falls due yet
	for text, wait := range map[string]time.Duration{"overdue": -time.Hour, "tomorrow": 24 * time.Hour, "next week": 168 * time.Hour} {
		_, err := a.Post(t.Context(), workspace.Post{Place: in(p.ops), Text: text, Due: time.Now().Add(wait)})
		a.check(err)
	}
	a.check(a.Close())
	a.restart()
	a.shows(in(p.ops), "overdue")
	later := a.tray(workspace.Drafts, "tomorrow", "next week")
	a.check(a.SendNow(t.Context(), later[0].Message))
	if err := a.SendNow(t.Context(), later[0].Message); !errors.Is(err, fault.ErrConflict) {
		t.Errorf("sending it twice gave %v", err)
	}
	a.check(a.Reclaim(t.Context(), later[1].Message))
	if left := a.tray(workspace.Drafts, "next week"); !left[0].Draft {
		t.Errorf("what was taken back is %+v", left[0])
	}
	a.shows(in(p.ops), "overdue", "tomorrow")
	if got := onRelay(p.ben, p.ops); !slices.Equal(got, []string{"overdue", "tomorrow"}) {
		t.Errorf("the relay has %q", got)
	}
}
