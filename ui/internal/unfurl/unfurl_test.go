package unfurl

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestRead(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
		_, _ = io.WriteString(w, "<title>Caf\xe9 &amp; bar</title><meta name=description content=plain><meta property='og:description' content='Open late'>")
	}))
	defer server.Close()
	if page, err := Read(t.Context(), server.URL); err == nil || requests.Load() > 0 {
		t.Errorf("an address on this computer was read: %+v", page)
	}
	if page, err := read(t.Context(), server.Client(), server.URL); err != nil || page != (Page{"Café & bar", "Open late"}) {
		t.Errorf("got %+v, %v", page, err)
	}
}
