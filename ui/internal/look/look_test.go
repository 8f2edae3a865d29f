package look

import (
	"image/color"
	"io/fs"
	"math"
	"regexp"
	"strings"
	"testing"

	"fyne.io/fyne/v2/test"

	"buzz/assets"
)

func TestTextIsReadableOnEverySurface(t *testing.T) {
	app := test.NewTempApp(t)
	for _, appearance := range []Appearance{Light, Dark} {
		app.Settings().SetTheme(Theme(appearance))
		for _, surface := range []Role{Rail, Sidebar, Background, Card} {
			for _, text := range []Role{Text, Dim, AccentText, Link, Good, Bad, Agent, SyntaxType} {
				if got := contrast(Color(text), Color(surface)); got < 4.5 {
					t.Errorf("%s: %s on %s has contrast %.2f, want 4.5", appearance, text, surface, got)
				}
			}
		}
	}
	for _, fill := range append(personColors, agentColors...) {
		if got := contrast(Color(OnAvatar), rgba(fill)); got < 4.5 {
			t.Errorf("initials on %08x have contrast %.2f, want 4.5", fill, got)
		}
	}
}

// contrast is the ratio that WCAG 2 defines.
func contrast(a, b color.Color) float64 {
	linear := func(v uint32) float64 {
		c := float64(v) / 0xffff
		if c <= 0.04045 {
			return c / 12.92
		}
		return math.Pow((c+0.055)/1.055, 2.4)
	}
	luminance := func(c color.Color) float64 {
		r, g, b, _ := c.RGBA()
		return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
	}
	x, y := luminance(a), luminance(b)
	return (max(x, y) + 0.05) / (min(x, y) + 0.05)
}

func TestIconsKeepTheirWeightAtEveryScale(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(Theme(Dark))
	files, err := fs.ReadDir(assets.Icons, "icons")
	if err != nil {
		t.Fatal(err)
	}
	// ink is the share of the square that the icon covers.
	ink := func(icon Icon, pixels int) (share float64) {
		img := icon.Image(Good, pixels)
		for p := range pixels * pixels {
			c := img.At(p%pixels, p/pixels)
			_, _, _, alpha := c.RGBA()
			if alpha == 0xffff && contrast(c, Color(Good)) > 1.05 {
				t.Fatalf("%s has a pixel of %v, want %v", icon, c, Color(Good))
			}
			share += float64(alpha) / 0xffff / float64(pixels*pixels)
		}
		return share
	}
	for _, file := range files {
		icon := Icon(strings.TrimSuffix(file.Name(), ".svg"))
		small, large := ink(icon, 16), ink(icon, 48)
		if small < 0.02 || math.Abs(small-large) > 0.2*large {
			t.Errorf("%s covers %.3f at 16 pixels and %.3f at 48", icon, small, large)
		}
	}
}

func TestIconsAvoidWhatTheRasteriserGetsWrong(t *testing.T) {
	var (
		rect   = regexp.MustCompile(`<rect[^>]*rx=[^>]*>`)
		arc    = regexp.MustCompile(`[aA][-\d. ,]+`)
		number = regexp.MustCompile(`\d+\.?\d*|\.\d+`)
	)
	files, err := fs.Glob(assets.Icons, "icons/*")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		source, err := assets.Icons.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range rect.FindAllString(string(source), -1) {
			if !strings.Contains(r, "ry=") {
				t.Errorf("%s: %s needs ry", file, r)
			}
		}
		for _, a := range arc.FindAllString(string(source), -1) {
			if len(number.FindAllString(a, -1)) > 7 {
				t.Errorf("%s: %q needs a command letter for each arc", file, a)
			}
		}
	}
}
