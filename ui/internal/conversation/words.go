package conversation

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/core/workspace"
	"buzz/ui/internal/look"
)

// say translates a format and fills it in.
func say(format string, args ...any) string { return fmt.Sprintf(lang.L(format), args...) }

func counted(n int, one, many string) string {
	if n == 1 {
		return lang.L(one)
	}
	return fmt.Sprintf(lang.L(many), n)
}

func sameDay(a, b time.Time) bool { return a.Year() == b.Year() && a.YearDay() == b.YearDay() }

func dayWords(day, now time.Time) string {
	switch {
	case sameDay(day, now):
		return lang.L("Today")
	case sameDay(day, now.AddDate(0, 0, -1)):
		return lang.L("Yesterday")
	case day.Year() == now.Year():
		return day.Format("Monday, 2 January")
	}
	return day.Format("2 January 2006")
}

const clock = "15:04"

// momentWords tells a time where no divider tells its day.
func momentWords(t, now time.Time) string {
	switch {
	case sameDay(t, now):
		return t.Format(clock)
	case t.Year() == now.Year():
		return t.Format("2 Jan " + clock)
	}
	return t.Format("2 Jan 2006 " + clock)
}

func durationWords(d time.Duration) string {
	switch seconds := max(int(d.Round(time.Second).Seconds()), 1); {
	case seconds < 60:
		return say("%d s", seconds)
	case seconds < 3600:
		return say("%d min %d s", seconds/60, seconds%60)
	default:
		return say("%d h %d min", seconds/3600, seconds/60%60)
	}
}

func remainingWords(d time.Duration) string {
	if d < time.Minute {
		return lang.L("expires in under a minute")
	}
	return say("expires in %d min", int(d.Minutes()))
}

func tokenWords(n int64) string {
	if n < 1000 {
		return counted(int(n), "1 token", "%d tokens")
	}
	return say("%sk tokens", strings.TrimSuffix(strconv.FormatFloat(float64(n)/1000, 'f', 1, 64), ".0"))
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
	add := func(n int, one, many string) {
		if n > 0 {
			parts = append(parts, counted(n, one, many))
		}
	}
	add(searches, "1 search", "%d searches")
	add(reads, "1 read", "%d reads")
	add(tools, "1 tool", "%d tools")
	add(posts, "1 message", "%d messages")
	add(failures, "1 failed", "%d failed")
	parts = append(parts, durationWords(worked(r)))
	if r.Tokens > 0 {
		parts = append(parts, tokenWords(r.Tokens))
	}
	return strings.Join(parts, " · ")
}

// status tells a turn's state, in an icon and in words.
func (t turn) status() (look.Icon, look.Role, string) {
	name := t.Agent.Name
	because := func(format string) string { return strings.TrimSpace(say(format, name) + " " + t.Reason) }
	if t.stopping {
		return look.IconSquare, look.Dim, say("Stopping %s…", name)
	}
	switch t.State {
	case turnUnseen:
		switch {
		case !t.overdue:
			return look.IconClock, look.Dim, say("Waiting for %s…", name)
		case t.owner == "":
			return look.IconClock, look.Dim, say("Waiting for %s. It will answer once it is running.", name)
		}
		return look.IconClock, look.Dim, say("Waiting for %s. It will answer once it is running on %s’s computer.", name, t.owner)
	case event.TurnQueued:
		return look.IconClock, look.Agent, because("Queued for %s.")
	case event.TurnWorking:
		if t.needsApproval() {
			return look.IconShieldCheck, look.AccentText, say("%s is waiting for approval.", name)
		}
		return look.IconLoader, look.Agent, say("%s is working…", name)
	case event.TurnAnswered:
		return look.IconCircleCheck, look.Good, say("%s answered in %s", name, durationWords(worked(t.Receipt)))
	case event.TurnRefused:
		return look.IconCircleAlert, look.Bad, because("%s refused.")
	case event.TurnTimedOut:
		return look.IconCircleAlert, look.Bad, because("%s timed out.")
	case event.TurnCancelled:
		return look.IconSquare, look.Dim, because("%s stopped.")
	}
	return look.IconCircleAlert, look.Bad, because("%s could not answer.")
}

func (t turn) needsApproval() bool {
	return slices.ContainsFunc(t.requests, func(r request) bool { return r.outcome == undecided })
}

// listWords names some people, or the first few of many.
func listWords(people []workspace.Person) string {
	const most = 5
	var names []string
	for _, who := range people[:min(len(people), most)] {
		names = append(names, who.Name)
	}
	if len(people) > most {
		return say("%s and %d more", strings.Join(names, ", "), len(people)-most)
	}
	return strings.Join(names, ", ")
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
