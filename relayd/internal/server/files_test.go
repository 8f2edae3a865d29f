package server

import (
	"fmt"
	"testing"
)

func TestOneRange(t *testing.T) {
	for header, want := range map[string]string{
		"": "", "bytes=2-5": "bytes=2-5", "bytes=0-1,4-5": "", "bytes=5-2": "", "lines=1-2": "", "bytes=-": "",
		"bytes=0-": "bytes=0-16777215", "bytes=1-99999999": "bytes=1-16777216",
		"bytes=-10": "bytes=19999990-20000000", "bytes=-99999999": "bytes=0-16777215",
	} {
		if got := oneRange(header, 20_000_000); got != want {
			t.Errorf("oneRange(%q) = %q, want %q", header, got, want)
		}
	}
}

func FuzzOneRange(f *testing.F) {
	f.Add("bytes=-5", uint32(3))
	f.Add("bytes=4611686018427387903-", uint32(3))
	f.Fuzz(func(t *testing.T, header string, size uint32) {
		var start, end int64
		got := oneRange(header, int64(size))
		if _, err := fmt.Sscanf(got, "bytes=%d-%d", &start, &end); got != "" && (err != nil || end < start || end-start >= maxRangeBytes) {
			t.Errorf("oneRange(%q, %d) = %q", header, size, got)
		}
	})
}
