package emoji

import "testing"

func TestEveryNamedEmojiHasAPicture(t *testing.T) {
	for _, e := range All() {
		if !Is(e.Text) || PictureOf(e.Text).Bounds().Dx() != 48 {
			t.Errorf(":%s: (%+q) has no picture", e.Codes[0], e.Text)
		}
	}
}

func TestWhatIsDrawnAsAPicture(t *testing.T) {
	for cluster, want := range map[string]bool{
		"🫩": true, "👩‍👩‍👧": true, "👍🏽": true, "🇵🇹": true, "1️⃣": true, "❤️": true, "✅": true,
		"1": false, "™": false, "☑": false, "日": false, "é": false,
	} {
		if Is(cluster) != want {
			t.Errorf("Is(%+q) = %v", cluster, !want)
		}
	}
}

func TestFind(t *testing.T) {
	for typed, want := range map[string]string{"tada": "🎉", ":+1": "👍", "Thinking F": "🤔", "smile": "😄"} {
		if got := Find(typed); len(got) == 0 || got[0].Text != want {
			t.Errorf("Find(%q) begins with %v, want %s", typed, got[:min(len(got), 1)], want)
		}
	}
}
