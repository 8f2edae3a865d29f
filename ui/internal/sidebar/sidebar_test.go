package sidebar

import (
	"fmt"
	"testing"

	"buzz/core/event"
	"buzz/ui/internal/uitest"
)

func TestLongListDrawsWhatIsInView(t *testing.T) {
	w, v := uitest.Open(t), New()
	w.SetContent(v.Content)
	var state State
	for i := range 200 {
		state.Channels = append(state.Channels, Channel{ID: event.ChannelID(fmt.Sprint(i)), Name: fmt.Sprintf("room-%03d", i)})
	}
	v.Set(state)
	w.See("room-000", "room-020")
	w.Gone("room-199")

	state.Channels[199].Name = "renamed while out of view"
	v.Set(state)
	v.Focus("199")
	w.See("room-198", "renamed while")
	w.Gone("room-000")

	v.Set(State{Channels: state.Channels[:3]})
	w.See("room-000", "room-002")
}
