package sidebar

import (
	"fmt"
	"testing"

	"fyne.io/fyne/v2"

	"buzz/ui/internal/uitest"
)

func TestLongListDrawsWhatIsInView(t *testing.T) {
	w, v := uitest.Open(t), New("", nil)
	w.SetContent(v.Content)
	var state State
	for i := range 200 {
		state.Entries = append(state.Entries, Entry{Row: Row{Key: fmt.Sprint(i), Name: fmt.Sprintf("room-%03d", i), Heading: i%50 == 1}})
	}
	v.Set(state)
	w.See("room-000", "room-020")
	w.Gone("room-199")

	state.Entries[199].Name = "renamed while out of view"
	v.Set(state)
	w.Canvas().Focus(v.Stop())
	v.TypedKey(fyne.KeyUp)
	w.See("room-198", "renamed while")
	w.Gone("room-000")

	v.Set(State{Entries: state.Entries[:3]})
	w.See("room-000", "room-002")
}
