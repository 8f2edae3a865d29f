package composer

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"
	"pgregory.net/rapid"

	"buzz/ui/internal/look"
	"buzz/ui/internal/widgets"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	test.NewApp().Settings().SetTheme(look.Theme(look.Dark))
	os.Exit(m.Run())
}

type desk struct {
	*Composer
	window fyne.Window
	sent   []string
}

func newDesk(t testing.TB) *desk {
	d := &desk{Composer: New()}
	d.People = func() []Person {
		return []Person{{Name: "Scout", Agent: true}, {Name: "Ana Silva"}, {Name: "Ana"}, {Name: "Sam"}}
	}
	d.OnSend = func(text string) { d.sent = append(d.sent, text) }
	page := widgets.Column(0, widgets.Space(), d.Composer)
	d.OnResize = func() { page.Layout.Layout(page.Objects, page.Size()) }
	d.window = test.NewTempWindow(t, page)
	d.window.SetPadded(false)
	d.window.Resize(fyne.NewSize(400, 500))
	d.Focus()
	return d
}

func (d *desk) write(text string) { test.Type(d.window.Canvas().Focused(), text) }

func (d *desk) press(keys ...fyne.KeyName) {
	for _, key := range keys {
		d.editor.TypedKey(&fyne.KeyEvent{Name: key})
	}
}

func (d *desk) shifted(keys ...fyne.KeyName) {
	d.editor.KeyDown(&fyne.KeyEvent{Name: desktop.KeyShiftLeft})
	d.press(keys...)
	d.editor.KeyUp(&fyne.KeyEvent{Name: desktop.KeyShiftLeft})
}

func (d *desk) command(key fyne.KeyName) {
	d.editor.TypedShortcut(&desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault})
}

func (d *desk) paste(text string) {
	clipboard := test.NewClipboard()
	clipboard.SetContent(text)
	d.editor.TypedShortcut(&fyne.ShortcutPaste{Clipboard: clipboard})
}

func (d *desk) want(t *testing.T, text string) {
	t.Helper()
	if d.Text() != text {
		t.Fatalf("the text is %q, want %q", d.Text(), text)
	}
}

func TestEnterSendsAndShiftEnterAddsALine(t *testing.T) {
	d := newDesk(t)
	d.write("  ")
	d.press(fyne.KeyReturn, fyne.KeyBackspace, fyne.KeyBackspace)
	d.write("one")
	d.shifted(fyne.KeyReturn)
	d.write("two ")
	d.press(fyne.KeyReturn)
	d.write("three")
	test.Tap(d.send)
	if want := []string{"one\ntwo", "three"}; !slices.Equal(d.sent, want) {
		t.Errorf("sent %q, want %q", d.sent, want)
	}
	d.want(t, "")
}

func TestGrowsUpToALimit(t *testing.T) {
	d := newDesk(t)
	empty := d.Size().Height
	d.paste("\ufeffone\r\ntwo\r\nthree")
	d.want(t, "one\ntwo\nthree")
	if got := d.Size().Height - empty; got != 2*look.LineHeight {
		t.Errorf("two more lines made it %v higher", got)
	}
	d.paste(strings.Repeat("word ", 2000))
	if got := d.Size().Height - empty; got != (maxLines-1)*look.LineHeight || d.editor.caretLine() != d.editor.first+maxLines-1 {
		t.Errorf("long text made it %v higher, with the caret on line %d", got, d.editor.caretLine()-d.editor.first)
	}
	d.press(fyne.KeyReturn)
	if d.Size().Height != empty {
		t.Errorf("after sending it is %v high, want %v", d.Size().Height, empty)
	}
}

func TestEditsByWholeCharacters(t *testing.T) {
	d := newDesk(t)
	d.paste("a👨‍👩‍👧🇵🇹e\u0301")
	d.press(fyne.KeyBackspace, fyne.KeyLeft, fyne.KeyBackspace)
	d.want(t, "a🇵🇹")
	d.press(fyne.KeyDelete)
	d.want(t, "a")
}

func TestFormatting(t *testing.T) {
	d := newDesk(t)
	d.write("say it ")
	d.shifted(fyne.KeyLeft, fyne.KeyLeft, fyne.KeyLeft)
	d.command(fyne.KeyB)
	d.want(t, "say **it** ")
	d.command(fyne.KeyB)
	d.command(fyne.KeyI)
	d.want(t, "say _it_ ")
	d.press(fyne.KeyEnd)
	d.command(fyne.KeyE)
	d.write("x")
	d.want(t, "say _it_ `x`")
	d.SetText("a\nb")
	d.editor.TypedShortcut(&fyne.ShortcutSelectAll{})
	d.command(fyne.KeyE)
	d.want(t, "```\na\nb\n```")
}

func TestCompletion(t *testing.T) {
	d := newDesk(t)
	d.write("@s")
	if got := len(d.completion.offers); got != 3 {
		t.Fatalf("@s offers %v", d.completion.offers)
	}
	d.press(fyne.KeyDown, fyne.KeyReturn)
	d.write("@an")
	d.press(fyne.KeyTab)
	d.want(t, "@Scout @Ana ")
	d.write("@sil")
	test.TapCanvas(d.window.Canvas(), fyne.NewPos(60, d.Position().Y-25))
	d.want(t, "@Scout @Ana @Ana Silva ")

	d.write("@s")
	d.press(fyne.KeyEscape)
	d.write("a")
	d.press(fyne.KeyReturn)
	if want := []string{"@Scout @Ana @Ana Silva @sa"}; !slices.Equal(d.sent, want) {
		t.Errorf("sent %q, want %q", d.sent, want)
	}
	for _, text := range []string{"mail@s", "`@s", "@nobody"} {
		d.SetText("")
		if d.write(text); d.completion.open() {
			t.Errorf("%q offers %v", text, d.completion.offers)
		}
	}
}

func TestOtherShortcutsPassThrough(t *testing.T) {
	d := newDesk(t)
	var passed []fyne.KeyName
	d.OnShortcut = func(s fyne.Shortcut) { passed = append(passed, s.(fyne.KeyboardShortcut).Key()) }
	d.command(fyne.KeyK)
	d.command(fyne.KeyB)
	d.editor.TypedShortcut(&desktop.CustomShortcut{KeyName: fyne.KeyUp, Modifier: fyne.KeyModifierAlt})
	d.editor.TypedShortcut(&fyne.ShortcutCopy{Clipboard: test.NewClipboard()})
	if want := []fyne.KeyName{fyne.KeyK, fyne.KeyUp, fyne.KeyC}; !slices.Equal(passed, want) {
		t.Errorf("passed on %v, want %v", passed, want)
	}
}

func TestARefusedMessageComesBack(t *testing.T) {
	d := newDesk(t)
	d.write("first")
	d.press(fyne.KeyReturn)
	d.write("second")
	d.Refuse(d.sent[0], "The disk is full.")
	d.want(t, "first\nsecond")
	if d.problemRow.Hidden || d.problem.Text != "The disk is full." {
		t.Error("the reason is not shown")
	}
	if d.write("!"); !d.problemRow.Hidden {
		t.Error("the reason outlasts an edit")
	}
}

func TestAnyEditingCanBeUndone(t *testing.T) {
	d := newDesk(t)
	keys := rapid.SampledFrom([]fyne.KeyName{
		fyne.KeyLeft, fyne.KeyRight, fyne.KeyUp, fyne.KeyDown, fyne.KeyHome, fyne.KeyEnd, fyne.KeyBackspace, fyne.KeyDelete,
	})
	pieces := rapid.SampledFrom([]string{"a", " ", "\n", "@", "é", "👍🏽", "some longer words that fill a good part of a line"})
	rapid.Check(t, func(t *rapid.T) {
		d.SetText("start")
		for range rapid.IntRange(1, 30).Draw(t, "steps") {
			switch rapid.IntRange(0, 4).Draw(t, "action") {
			case 0:
				d.press(keys.Draw(t, "key"))
			case 1:
				d.shifted(keys.Draw(t, "key"))
			case 2:
				d.command(rapid.OneOf(keys, rapid.Just(fyne.KeyB), rapid.Just(fyne.KeyE)).Draw(t, "key"))
			default:
				d.paste(pieces.Draw(t, "piece"))
			}
			if !utf8.ValidString(d.Text()[:d.editor.caret]) {
				t.Fatalf("the caret is inside a character of %q", d.Text())
			}
		}
		for len(d.editor.undos) > 0 {
			d.editor.TypedShortcut(&fyne.ShortcutUndo{})
		}
		if d.Text() != "start" {
			t.Fatalf("undoing everything left %q", d.Text())
		}
	})
}
