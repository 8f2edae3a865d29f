package invite

import (
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2/test"
)

func TestExpiryInWords(t *testing.T) {
	test.NewTempApp(t)
	for left, want := range map[time.Duration]string{
		7*24*time.Hour - time.Second: "next 7 days.",
		72*time.Hour - time.Second:   "next 3 days.",
		24*time.Hour - time.Second:   "next 24 hours.",
		time.Hour:                    "next 60 minutes.",
	} {
		if got := expiry(left); !strings.HasSuffix(got, want) {
			t.Errorf("expiry(%v) = %q, want it to end in %q", left, got, want)
		}
	}
}
