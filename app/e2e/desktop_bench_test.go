package e2e

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"testing"
	"time"

	"buzz/core/identity"
	"buzz/core/workspace/workspacetest"
)

// BenchmarkTargetWindow times the real window from outside, up to the frame in
// which a channel's messages are on the screen. It has 100,000 messages in 200
// channels, and its relay cannot be reached.
func BenchmarkTargetWindow(b *testing.B) {
	c := newComputer(b)
	rewind := c.seed(200, 100_000)

	// A first run learns what the first six channels look like.
	var channels [6][]byte
	c.launch()
	for i := range channels {
		c.see(fmt.Sprintf("Message #channel-%03d", i), "Member")
		channels[i] = c.region(newest)
		c.press("alt+Down")
	}
	c.app.kill()
	c.until(blank)
	shows := func(channel int) func([]byte) bool {
		return func(pixels []byte) bool { return bytes.Equal(pixels, channels[channel]) }
	}
	launch := func(program string, drawn func([]byte) bool) float64 {
		rewind()
		began := time.Now()
		app := c.open(program, "--data", c.dir)
		took := c.until(drawn).Sub(began)
		app.kill()
		c.until(blank)
		return millis(took)
	}

	empty := must(builder("./testdata/empty")())(b)
	baseline := medianOfFive(func() float64 { return launch(empty, func(pixels []byte) bool { return !blank(pixels) }) })
	first := medianOfFive(func() float64 { return launch(desktopProgram(b), shows(0)) })
	b.Run("launch_to_a_readable_channel", target{unit: "ms", figure: first, baseline: baseline, limit: min(1000, baseline+400)}.report)

	rewind()
	c.launch()
	c.see("Message #channel-000", "Member")
	channel := 0
	switched := medianOfFive(func() float64 {
		channel++
		began := time.Now() // so the figure includes starting xdotool
		c.press("--delay", "0", "alt+Down")
		took := c.until(shows(channel)).Sub(began)
		c.see(fmt.Sprintf("Message #channel-%03d", channel))
		return millis(took)
	})
	b.Run("switch_to_an_unvisited_channel", target{unit: "ms", figure: switched, limit: 100}.report)
}

// seed gives c a community with a history, and no relay. The result puts the
// settings back, so that the next launch opens the first channel.
func (c *computer) seed(channels, messages int) (rewind func()) {
	c.t.Helper()
	me, relay := identity.Generate(), identity.Generate().PubKey()
	dir := filepath.Join(c.dir, "communities", string(relay[:16]))
	if err := errors.Join(
		os.MkdirAll(dir, 0o700),
		identity.File(filepath.Join(c.dir, "keys.json")).Set("member-"+string(me.PubKey()), me.Secret()),
	); err != nil {
		c.t.Fatal(err)
	}
	ids := must(workspacetest.Seed(c.t.Context(), filepath.Join(dir, "cache.db"), me.PubKey(), relay, channels, messages))(c.t)
	settings := fmt.Appendf(nil, `{"version":1,"keys":"file","me":%[1]q,"preferences":{"community":%[2]q,"key_file_known":true},
		"communities":[{"relay":%[2]q,"member":%[1]q,"name":"Acme","address":"http://127.0.0.1:1","channel":%[3]q}]}`, me.PubKey(), relay, ids[0])
	rewind = func() {
		if err := os.WriteFile(filepath.Join(c.dir, "settings.json"), settings, 0o600); err != nil {
			c.t.Fatal(err)
		}
	}
	rewind()
	return rewind
}

// newest is where the window shows a channel's newest messages.
var newest = image.Rect(340, 560, 900, 720)

func blank(pixels []byte) bool { return len(bytes.Trim(pixels, "\x00")) == 0 }

// until returns the moment at which the newest messages' place passed a check.
func (s *screen) until(check func(pixels []byte) bool) time.Time {
	s.t.Helper()
	for tick, deadline := time.Tick(2*time.Millisecond), time.Now().Add(patience); !check(s.region(newest)); <-tick {
		if time.Now().After(deadline) {
			s.t.Fatalf("the screen has not changed as expected, and shows: %s", s.look(readings[0]))
		}
	}
	return time.Now()
}

// region returns the pixels in r.
func (s *screen) region(r image.Rectangle) (pixels []byte) {
	s.t.Helper()
	const pixelBytes, colorBytes = 4, 12
	f := must(os.Open(s.pixels))(s.t)
	defer f.Close()
	var header struct { // of XWD
		Size      uint32
		_         [11]uint32
		LineBytes uint32
		_         [6]uint32
		Colors    uint32
	}
	if err := binary.Read(f, binary.BigEndian, &header); err != nil {
		s.t.Fatal(err)
	}
	line := int(header.LineBytes)
	rows := make([]byte, r.Dy()*line)
	must(f.ReadAt(rows, int64(int(header.Size+header.Colors*colorBytes)+r.Min.Y*line)))(s.t)
	for y := range r.Dy() {
		pixels = append(pixels, rows[y*line:][r.Min.X*pixelBytes:r.Max.X*pixelBytes]...)
	}
	return pixels
}
