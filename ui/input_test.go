package ui

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"buzz/core/event"
	"buzz/relayd/relaytest"
)

// share uploads a file as m.
func share(t *testing.T, m *relaytest.Member, name string, content []byte) event.File {
	return must(m.Client.Upload(t.Context(), name, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))))(t)
}

func encode(t *testing.T, picture image.Image) []byte {
	var file bytes.Buffer
	check(t, png.Encode(&file, picture))
	return file.Bytes()
}

func TestHostileMessagesStayText(t *testing.T) {
	var visits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		visits.Add(1)
		fmt.Fprint(w, "<title>A page</title>")
	}))
	defer site.Close()
	o := newOrchard(t)
	o.ana.Publish(event.Profile{DisplayName: `$(reboot) {{.}} %s`, Picture: site.URL + "/face.png"}.Event().At(time.Now().Add(time.Minute)))
	w, _ := newComputer(t).signIn(o.ben, nil).launch("")
	o.ana.Say(o.general, "Hello")
	w.See(`$(reboot) {{.}} %s`)
	for i, text := range []string{
		strings.Repeat("lorem ipsum ", (event.MaxMessageBytes-20)/12),
		strings.Repeat("x", 10_000),
		strings.Repeat("> - ", 5000) + "deep",
		strings.Repeat("[", 10_000) + strings.Repeat("*a", 10_000),
		"[one](file:///etc/passwd) [two](javascript:alert(1)) <script>three</script>",
		"![tracker](" + site.URL + "/pixel.png) " + site.URL + "/page",
		"שלום Ben, مرحبا 123 \u202eevil",
		`"; Start-Process calc; $(rm -rf ~) & %PATH%`,
	} {
		end := fmt.Sprint("END", i)
		o.ana.Say(o.general, text+"\n\n"+end)
		w.See(end)
	}
	w.See("Start-Process calc; $(rm -rf ~) & %PATH%", "<script>three</script>")

	remote := share(t, o.ana, "chart.png", encode(t, image.NewGray(image.Rect(0, 0, 40, 40))))
	remote.URL, remote.Thumb, remote.Hash, remote.Name = site.URL+"/chart.png", site.URL+"/thumb.jpg", event.FileHash(strings.Repeat("ab", 32)), "far.png"
	if e, err := (event.Message{Channel: o.general, Text: "far away", Files: []event.File{remote}}).Event(); err == nil {
		_, _ = o.ana.Client.Publish(t.Context(), e) // our relay may refuse it, and another would not
	}
	o.ana.Say(o.general, "That is all")
	w.See("That is all")
	w.Canvas().Capture()
	if n := visits.Load(); n > 0 {
		t.Errorf("the window fetched from another site %d times", n)
	}
}

func TestFilesAreAttachedRefusedAndSaved(t *testing.T) {
	o, folder := newOrchard(t), downloads(t)
	picture := encode(t, image.NewGray(image.Rect(0, 0, 300, 200)))
	check(t, os.WriteFile(filepath.Join(folder, "broken.png"), picture[:60], 0o600))
	check(t, os.WriteFile(filepath.Join(folder, "notes.txt"), []byte("milk, eggs"), 0o600))
	w, _ := newComputer(t).signIn(o.ben, nil).launch("")
	attach := func(name string) {
		w.Click("Attach a file")
		w.Click(name)
		w.Click("Open")
	}
	w.Click("Attach a file")
	w.See("Choose a file")
	w.Press(fyne.KeyEscape)
	attach("broken.png")
	w.See("Not uploaded", "broken.png:")
	w.Click("Remove this file")
	w.Gone("broken.png")

	attach("notes.txt")
	w.See("1 KB")
	w.Press(fyne.KeyReturn)
	w.Gone("1 KB Message")
	check(t, os.Remove(filepath.Join(folder, "notes.txt")))
	w.Click("Save…")
	w.Click("Save")
	w.See("Saved")
	if got := must(os.ReadFile(filepath.Join(folder, "notes.txt")))(t); string(got) != "milk, eggs" {
		t.Errorf("saved %q", got)
	}
}
