package conversation

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/core/workspace"
	"buzz/ui/internal/look"
	"buzz/ui/internal/say"
)

func remainingWords(d time.Duration) string {
	if d < time.Minute {
		return lang.L("expires in under a minute")
	}
	return say.Text("expires in %d min", int(d.Minutes()))
}

func tokenWords(n int64) string {
	if n < 1000 {
		return say.Count(int(n), "1 token", "%d tokens")
	}
	return say.Text("%sk tokens", strings.TrimSuffix(strconv.FormatFloat(float64(n)/1000, 'f', 1, 64), ".0"))
}

func worked(r event.Receipt) time.Duration { return time.Duration(r.Millis) * time.Millisecond }

// receiptWords sums a turn up, as in "3 searches · 1 message · 14 s · 6.2k tokens".
func receiptWords(r event.Receipt) string {
	var searches, reads, posts, tools, failures int
	for _, a := range r.Actions {
		switch {
		case a.Failed:
			failures++
		case a.Class == event.ActionSearch:
			searches++
		case a.Class == event.ActionRead:
			reads++
		case a.Class == event.ActionPost:
			posts++
		default:
			tools++
		}
	}
	var parts []string
	add := func(n int, words string) {
		if n > 0 {
			parts = append(parts, words)
		}
	}
	add(searches, say.Count(searches, "1 search", "%d searches"))
	add(reads, say.Count(reads, "1 read", "%d reads"))
	add(tools, say.Count(tools, "1 tool", "%d tools"))
	add(posts, say.Count(posts, "1 message", "%d messages"))
	add(failures, say.Count(failures, "1 failed", "%d failed"))
	parts = append(parts, say.Duration(worked(r)))
	if r.Tokens > 0 {
		parts = append(parts, tokenWords(r.Tokens))
	}
	return strings.Join(parts, " · ")
}

// status tells a turn's state, in an icon and in words.
func (t turn) status() (look.Icon, look.Role, string) {
	name := t.Agent.Name
	because := func(outcome string) string { return strings.TrimSpace(outcome + " " + say.Sentences(t.Reason)) }
	if t.stopping {
		return look.IconSquare, look.Dim, say.Text("Stopping %s…", name)
	}
	switch t.State {
	case turnUnseen:
		switch {
		case !t.overdue:
			return look.IconClock, look.Dim, say.Text("Waiting for %s…", name)
		case t.owner == "":
			return look.IconClock, look.Dim, say.Text("Waiting for %s. It will answer once it is running.", name)
		}
		return look.IconClock, look.Dim, say.Text("Waiting for %s. It will answer once it is running on %s’s computer.", name, t.owner)
	case event.TurnQueued:
		return look.IconClock, look.Agent, because(say.Text("Queued for %s.", name))
	case event.TurnWorking:
		if t.needsApproval() {
			return look.IconShieldCheck, look.AccentText, say.Text("%s is waiting for approval.", name)
		}
		return look.IconLoader, look.Agent, say.Text("%s is working…", name)
	case event.TurnAnswered:
		return look.IconCircleCheck, look.Good, say.Text("%s answered in %s", name, say.Duration(worked(t.Receipt)))
	case event.TurnRefused:
		return look.IconCircleAlert, look.Bad, because(say.Text("%s refused.", name))
	case event.TurnTimedOut:
		return look.IconCircleAlert, look.Bad, because(say.Text("%s timed out.", name))
	case event.TurnCancelled:
		return look.IconSquare, look.Dim, because(say.Text("%s stopped.", name))
	}
	return look.IconCircleAlert, look.Bad, because(say.Text("%s could not answer.", name))
}

func (t turn) needsApproval() bool {
	return slices.ContainsFunc(t.requests, func(r request) bool { return r.outcome == undecided })
}

// noteWords tells what a note is about.
func noteWords(n workspace.Note) string {
	switch {
	case n.Type == event.TopicChanged && n.Text == "":
		return say.Text("%s cleared the topic.", n.Actor.Name)
	case n.Type == event.TopicChanged:
		return say.Text("%s set the topic: %s", n.Actor.Name, clip(n.Text))
	case n.Type == event.MessageDeleted && n.Text == "":
		return say.Text("%s removed a message.", n.Actor.Name)
	case n.Type == event.MessageDeleted:
		return say.Text("%s removed a message: %s", n.Actor.Name, clip(n.Text))
	case n.Type == event.ChannelUnarchived:
		return say.Text("%s brought this channel back.", n.Actor.Name)
	}
	return lang.L("This channel was archived.")
}

// emojiWords returns what a reaction's chip shows. Other clients send + and - for like and dislike.
func emojiWords(content string) string {
	switch content {
	case "+":
		return "👍"
	case "-":
		return "👎"
	}
	return clip(content)
}
