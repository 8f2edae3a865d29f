package agents_test

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// BenchmarkTargetMentionToPrompt measures from just before a mention is signed
// and sent until a warm harness has its prompt, with the relay and the queue on
// disk. The target is a median under 50 ms.
func BenchmarkTargetMentionToPrompt(b *testing.B) {
	tm, scout := withScout(b)
	for i := range 200 {
		tm.ana.Say(tm.general, fmt.Sprint("earlier message ", i))
	}
	tm.answer(tm.ask(scout, "say warm"))
	var sent []time.Time
	for b.Loop() {
		for range 100 {
			sent = append(sent, time.Now())
			tm.answer(tm.ask(scout, "say hello"))
		}
	}
	var took []time.Duration
	for i, p := range tm.script.Prompts(b)[1:] {
		took = append(took, p.At.Sub(sent[i]))
	}
	slices.Sort(took)
	b.ReportMetric(0, "ns/op") // it would include the answer
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "ms")
	b.ReportMetric(50, "limit-ms")
}
