package e2e

import (
	"slices"
	"testing"
	"time"
)

// A target is a row of "make bench". It is met if figure is under limit.
type target struct {
	unit          string
	figure, limit float64
	baseline      float64 // 0 if there is none
}

// report makes t the result of b, in the form that packaging/targets reads.
func (t target) report(b *testing.B) {
	b.ReportMetric(0, "ns/op") // it would include the setting up
	b.ReportMetric(t.figure, t.unit)
	b.ReportMetric(t.limit, "limit-"+t.unit)
	if t.baseline != 0 {
		b.ReportMetric(t.baseline, "baseline-"+t.unit)
	}
}

// medianOfFive measures five times, because a shared machine is noisy.
func medianOfFive(measure func() float64) float64 {
	var figures []float64
	for range 5 {
		figures = append(figures, measure())
	}
	return median(figures)
}

func median(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
