package event_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/kind"
)

var someFile = event.FileHash(strings.Repeat("ab", 32))

func TestMessageCarriesFiles(t *testing.T) {
	url := "http://relay/media/" + string(someFile)
	files := []event.File{
		{URL: url + ".jpg", Hash: someFile, Size: 1, Type: "image/jpeg", Dim: "2x3", Blurhash: "L0", Thumb: url + ".thumb.jpg", Alt: "a cat"},
		{URL: url + ".mp4", Hash: someFile, Size: 2, Type: "video/mp4", Seconds: 1.5, Poster: url + ".jpg"},
		{URL: url + ".pdf", Hash: someFile, Size: 3, Type: "application/pdf", Name: "a](b) @ana.pdf"},
	}
	e, err := event.Message{Files: files}.Event()
	if err != nil {
		t.Fatal(err)
	}
	if want := "![image](" + url + ".jpg)\n![video](" + url + ".mp4)\n[a\\](b) \\@ana.pdf](" + url + ".pdf)"; e.Content != want {
		t.Errorf("text = %q, want %q", e.Content, want)
	}
	read := event.ReadMessage(e)
	if again, _ := read.Event(); !slices.Equal(read.Files, files) || again.Content != e.Content {
		t.Errorf("read back %+v, and built %q from it", read.Files, again.Content)
	}
}

func TestMalformedFileTags(t *testing.T) {
	good := event.Tag{"imeta", "url /media/x", "m image/png", "x " + string(someFile), "size 1"}
	bad := []event.Tag{good[:4], append(good[:4:4], "size 0"), append(good[:3:3], "x 12", "size 1")}
	for _, extra := range []string{"size 1", "colour red", "filename ../a", "filename a\nb", "filename " + strings.Repeat("a", 256), "duration 1", "duration NaN", "bitrate 1"} {
		bad = append(bad, append(slices.Clone(good), extra))
	}
	for _, tag := range bad {
		if _, err := event.New(kind.Message, "", tag).Files(); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%q: %v", tag, err)
		}
	}
	if _, err := event.New(kind.Message, "", append(good, "fallback a", "fallback b")).Files(); err != nil {
		t.Error(err)
	}
}

func FuzzFileTag(f *testing.F) {
	f.Add("url /media/x|m video/mp4|x " + string(someFile) + "|size 1|duration 2.5|filename é.mp4")
	f.Fuzz(func(t *testing.T, entries string) {
		files, err := event.New(kind.Message, "", strings.Split("imeta|"+entries, "|")).Files()
		if err != nil {
			return
		}
		if e, err := (event.Message{Files: files}).Event(); err == nil && !slices.Equal(event.ReadMessage(e).Files, files) {
			t.Errorf("%+v came back as %+v", files, event.ReadMessage(e).Files)
		}
	})
}

func FuzzFileLink(f *testing.F) {
	f.Add("https://relay/media/" + string(someFile) + ".thumb.jpg")
	f.Add(string(someFile))
	f.Fuzz(func(t *testing.T, s string) {
		link, err := event.ParseFileLink(s)
		if err != nil {
			return
		}
		if !link.Hash.Valid() || !strings.HasSuffix(link.String(), s) || !slices.Contains(event.New(kind.Profile, link.String()).LinkedFiles(), link.Hash) {
			t.Errorf("%q was read as %+v", s, link)
		}
	})
}
