package timeline

import (
	"flag"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	test.NewApp()
	os.Exit(m.Run())
}

// A block is a row whose value is its height at a width of 400. Like text, it
// is taller when it is narrower.
type block struct {
	canvas.Rectangle
	binds *int
}

func (b *block) Bind(height int, width float32) float32 {
	*b.binds++
	return float32(math.Ceil(float64(height) * 400 / float64(width)))
}

func (b *block) Expose(_, _ float32) {}

type fixture struct {
	*List[int]
	made, binds, keys int
}

func newFixture() *fixture {
	f := &fixture{}
	f.List = New(func() Row[int] {
		f.made++
		return &block{binds: &f.binds}
	})
	f.Resize(fyne.NewSize(400, 300))
	return f
}

func (f *fixture) items(heights ...int) []Item[int] {
	var items []Item[int]
	for _, h := range heights {
		f.keys++
		items = append(items, Item[int]{Key: strconv.Itoa(f.keys), Value: h})
	}
	return items
}

func (f *fixture) even(count int) []Item[int] { return f.items(slices.Repeat([]int{30}, count)...) }

// reading returns the first row that starts in view, or else the one that fills it.
func (f *fixture) reading() (key string, y float32) {
	for item, row := range f.Shown() {
		if key, y = item.Key, row.Position().Y; y >= 0 {
			break
		}
	}
	return key, y
}

func (f *fixture) top(key string) (float32, bool) {
	for item, row := range f.Shown() {
		if item.Key == key {
			return row.Position().Y, true
		}
	}
	return 0, false
}

func (f *fixture) edges(t interface{ Fatalf(string, ...any) }) (top, bottom float32) {
	first := true
	for item, row := range f.Shown() {
		if y := row.Position().Y; first {
			top, first = y, false
		} else if y != bottom {
			t.Fatalf("row %s starts at %v, but the one above ends at %v", item.Key, y, bottom)
		}
		bottom = row.Position().Y + row.Size().Height
	}
	return top, bottom
}

func TestWhatIsBeingReadStaysPut(t *testing.T) {
	heights := rapid.SliceOfN(rapid.IntRange(1, 500), 1, 12)
	rapid.Check(t, func(t *rapid.T) {
		f := newFixture()
		items := f.items(heights.Draw(t, "start")...)
		f.Reset(Content[int]{Items: items}, "")

		steady := func(change func(t *rapid.T, reading string)) func(*rapid.T) {
			return func(t *rapid.T) {
				key, y := f.reading()
				followed := f.AtEnd()
				items = slices.Clone(items)
				change(t, key)
				f.Update(Content[int]{Items: items})

				top, bottom := f.edges(t)
				now, shown := f.top(key)
				_, firstShown := f.top(items[0].Key)
				switch {
				case followed && !f.AtEnd():
					t.Fatalf("the list stopped following its end")
				case f.AtEnd() && bottom != f.Size().Height:
					t.Fatalf("the end is at %v in a list %v high", bottom, f.Size().Height)
				case f.AtEnd(), firstShown && top == 0 && now < y:
					// It moved only to leave no gap at an edge.
				case shown && now != y:
					t.Fatalf("row %s moved from %v to %v", key, y, now)
				case !shown && y >= 0 && y < f.Size().Height:
					t.Fatalf("row %s at %v left the view", key, y)
				}
			}
		}
		pick := func(t *rapid.T) int { return rapid.IntRange(0, len(items)-1).Draw(t, "index") }
		t.Repeat(map[string]func(*rapid.T){
			"scroll": func(t *rapid.T) { f.ScrollBy(float32(rapid.IntRange(-900, 600).Draw(t, "by"))) },
			"jump":   func(t *rapid.T) { f.ScrollTo(items[pick(t)].Key) },
			"newer":  steady(func(t *rapid.T, _ string) { items = append(items, f.items(heights.Draw(t, "new")...)...) }),
			"older":  steady(func(t *rapid.T, _ string) { items = append(f.items(heights.Draw(t, "old")...), items...) }),
			"insert": steady(func(t *rapid.T, _ string) { items = slices.Insert(items, pick(t), f.items(40)...) }),
			"remove": steady(func(t *rapid.T, reading string) {
				if i := pick(t); items[i].Key != reading {
					items = slices.Delete(items, i, i+1)
				}
			}),
			"change": steady(func(t *rapid.T, _ string) {
				item := &items[pick(t)]
				item.Value = rapid.IntRange(1, 500).Draw(t, "height")
				item.Revision++
			}),
			"resize": steady(func(t *rapid.T, _ string) {
				side := rapid.IntRange(200, 800)
				f.Resize(fyne.NewSize(float32(side.Draw(t, "width")), float32(side.Draw(t, "height"))))
			}),
			"": func(t *rapid.T) {
				top, bottom := f.edges(t)
				if bottom < f.Size().Height || top > 0 && !f.AtEnd() {
					t.Fatalf("rows cover %v to %v of %v", top, bottom, f.Size().Height)
				}
			},
		})
	})
}

func TestShortContentSitsAtTheChosenEdge(t *testing.T) {
	for topAligned, want := range map[bool]float32{false: 240, true: 0} {
		f := newFixture()
		f.TopAligned = topAligned
		f.Reset(Content[int]{Items: f.even(2)}, "")
		f.ScrollBy(-50)
		if top, _ := f.edges(t); top != want || !f.AtEnd() {
			t.Errorf("TopAligned %v: starts at %v, at end %v; want %v, true", topAligned, top, f.AtEnd(), want)
		}
	}
}

func TestOnlyRowsInViewCostAnything(t *testing.T) {
	f := newFixture()
	items := f.even(100_000)
	f.Reset(Content[int]{Items: items}, "")
	if f.binds != 10 {
		t.Errorf("showing 10 rows bound %d", f.binds)
	}
	f.Update(Content[int]{Items: items})
	for range 100 {
		f.ScrollBy(-30)
	}
	if f.binds != 110 || f.made > 11 {
		t.Errorf("scrolling past 100 more rows took %d binds of %d objects, want 110 of 11", f.binds, f.made)
	}
}

func TestADividerDoesNotDragTheViewAlong(t *testing.T) {
	f := newFixture()
	divider := Item[int]{Key: "today", Floating: true, Value: 20}
	messages := f.even(30)
	f.Reset(Content[int]{Items: slices.Concat([]Item[int]{divider}, messages)}, "today")
	f.Update(Content[int]{Items: slices.Concat([]Item[int]{divider}, f.even(30), messages)})
	if y, _ := f.top(messages[0].Key); y != 20 {
		t.Errorf("the first message moved from 20 to %v", y)
	}
}

func TestAsksOnceForMoreAtEachEnd(t *testing.T) {
	f := newFixture()
	var above, below int
	f.OnNearTop, f.OnNearBottom = func() { above++ }, func() { below++ }
	items := f.even(100)
	f.Reset(Content[int]{Items: items, MoreAbove: true, MoreBelow: true}, "50")
	if above+below != 0 {
		t.Fatalf("asked %d and %d times from the middle", above, below)
	}
	for _, key := range []fyne.KeyName{fyne.KeyHome, fyne.KeyPageDown, fyne.KeyEnd, fyne.KeyPageUp, fyne.KeyEnd} {
		f.TypedKey(&fyne.KeyEvent{Name: key})
	}
	if above != 1 || below != 1 || f.AtEnd() {
		t.Errorf("asked %d and %d times, at end %v; want 1, 1, false", above, below, f.AtEnd())
	}
	f.Update(Content[int]{Items: append(items, f.even(50)...)})
	if y, _ := f.top("100"); y != 270 {
		t.Errorf("a newer page moved the last row from 270 to %v", y)
	}
}

func TestScrollbarReachesBothEnds(t *testing.T) {
	f := newFixture()
	f.Reset(Content[int]{Items: f.even(1000)}, "")
	at := func(y float32) fyne.PointEvent { return fyne.PointEvent{Position: fyne.NewPos(5, y)} }
	f.bar.MouseDown(&desktop.MouseEvent{PointEvent: at(283)})
	f.bar.Dragged(&fyne.DragEvent{PointEvent: at(150)})
	if _, shown := f.top("500"); !shown {
		t.Error("the middle of the bar does not show the middle row")
	}
	f.bar.Dragged(&fyne.DragEvent{PointEvent: at(-40)})
	if key, y := f.reading(); key != "1" || y != 0 {
		t.Errorf("the top of the bar shows row %s at %v", key, y)
	}
	f.bar.Dragged(&fyne.DragEvent{PointEvent: at(400)})
	f.bar.DragEnd()
	if !f.AtEnd() {
		t.Error("the bottom of the bar does not show the end")
	}
}
