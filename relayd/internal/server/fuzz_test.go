package server

import (
	"encoding/json"
	"testing"

	"buzz/relayd/internal/access"
	"buzz/relayd/internal/store"
)

// A filter that passes has what its view needs, and a page within the limits.
func FuzzFilters(f *testing.F) {
	f.Add(`{"#h":["a"],"top_level":true}`)
	f.Add(`{"kinds":[9],"depth_limit":2,"#e":[],"page":3,"limit":-1}`)
	f.Fuzz(func(t *testing.T, text string) {
		filters, err := parseFilters(&access.State{}, access.Actor{}, []json.RawMessage{[]byte(text)}, viaHTTP)
		if err != nil {
			return
		}
		f := &filters[0]
		size, skipped := store.Rows(f)
		if size < 0 || size > store.MaxRows || skipped < 0 || skipped > store.MaxSkipped ||
			(f.TopLevel || f.ThreadWindow) && len(f.Channels) != 1 || f.ThreadWindow && len(f.Events) != 1 {
			t.Errorf("%s was accepted", text)
		}
	})
}
