package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"buzz/core/identity"
	"buzz/core/workspace/workspacetest"
)

// BenchmarkTargetWindow measures the real window from outside, with messages in 200 channels.
func BenchmarkTargetWindow(b *testing.B) {
	small, large := measureWindow(b, 100_000), measureWindow(b, 1_000_000)
	for _, name := range slices.Sorted(maps.Keys(small)) {
		b.Run(name, small[name].report)
		row := large[name]
		if row.unit == "ms" {
			row.baseline, row.limit = small[name].figure, 2*small[name].figure
		}
		b.Run(name+"_at_a_million", row.report)
	}
}

// measureWindow times up to the frame in which a channel's messages are on the screen. Their relay cannot be reached.
func measureWindow(b *testing.B, messages int) map[string]target {
	const channelCount = 200
	c := newComputer(b)
	rewind := c.seed(channelCount, messages)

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
	bare := c.open(empty)
	c.until(func(pixels []byte) bool { return !blank(pixels) })
	bareCPU, bareMemory := bare.idleCPU(b), bare.megabytes(b)
	bare.kill()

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

	// A second community, hosted here, starts the embedded relay.
	c.run(nil, "xdotool", "mousemove", "30", "82", "click", "1")
	c.click("Create")
	c.see("Community name")
	c.write("Hosted\n")
	c.see("Message #general")
	c.press("ctrl+1")
	c.see("Message #channel-005")
	tour := func() float64 {
		for range channelCount {
			before := c.region(newest)
			c.press("--delay", "0", "alt+Down")
			c.until(func(pixels []byte) bool { return !bytes.Equal(pixels, before) })
		}
		return c.app.megabytes(b)
	}
	once, twice := tour(), tour()
	defer c.app.kill()
	return map[string]target{
		"launch_to_a_readable_channel":   {unit: "ms", figure: first, baseline: baseline, limit: min(1000, baseline+400)},
		"switch_to_an_unvisited_channel": {unit: "ms", figure: switched, limit: 100},
		"memory_after_every_channel":     {unit: "MB", figure: once, baseline: bareMemory, limit: bareMemory + 80},
		"memory_after_a_second_round":    {unit: "MB", figure: twice, baseline: once, limit: 1.05 * once},
		"idle_CPU":                       {unit: "%", figure: c.app.idleCPU(b), baseline: bareCPU, limit: bareCPU + 1},
	}
}

// idleCPU returns the percentage of a core that p uses, over five spans of two seconds.
func (p *process) idleCPU(b *testing.B) float64 {
	used := func() (total time.Duration) {
		for _, thread := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.cmd.Process.Pid)))(b) {
			var running time.Duration
			must(fmt.Sscan(string(must(os.ReadFile(thread))(b)), &running))(b)
			total += running
		}
		return total
	}
	const span = 2 * time.Second
	return medianOfFive(func() float64 {
		before := used()
		<-time.After(span)
		return 100 * (used() - before).Seconds() / span.Seconds()
	})
}

// BenchmarkTargetDownload zips both programs, as they are built for use.
func BenchmarkTargetDownload(b *testing.B) {
	dir := b.TempDir()
	if out, err := exec.Command("go", "build", "-ldflags", "-s -w", "-o", dir, "buzz/app/cmd/...").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close()); err != nil {
		b.Fatal(err)
	}
	target{unit: "MB", figure: float64(packed.Len()) / 1e6, limit: 50}.report(b)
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
