package ask

import (
	"context"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/fault"
	"buzz/ui/internal/say"
	"buzz/ui/internal/task"
	"buzz/ui/internal/widgets"
)

const morning = 9 // o'clock

// When returns a menu of times to come, under a note.
func When(c fyne.Canvas, runner *task.Runner, note string, picked func(time.Time)) []widgets.MenuItem {
	now := time.Now()
	day := func(ahead int) time.Time {
		return time.Date(now.Year(), now.Month(), now.Day()+ahead, morning, 0, 0, 0, now.Location())
	}
	at := func(label string, t time.Time) widgets.MenuItem {
		return widgets.MenuItem{Label: label, Hint: say.Moment(t, now), Action: func() { picked(t) }}
	}
	return []widgets.MenuItem{
		{Label: note},
		at(lang.L("In 20 minutes"), now.Add(20*time.Minute)),
		at(lang.L("In an hour"), now.Add(time.Hour)),
		at(lang.L("In 3 hours"), now.Add(3*time.Hour)),
		at(lang.L("Tomorrow morning"), day(1)),
		at(lang.L("Next Monday"), day(7-(int(now.Weekday())+6)%7)),
		{Label: lang.L("Another time…"), Action: func() {
			var t time.Time
			Question{Title: lang.L("Choose a time"), Action: lang.L("Set"), OnDone: func() { picked(t) }}.
				WithText(lang.L("Day and time"), day(1).Format("2006-01-02 15:04"), func(_ context.Context, answer string) (err error) {
					t, err = parseTime(answer, time.Now())
					return err
				}).Show(c, runner)
		}},
	}
}

// parseTime reads a day and a time, or a time of today.
func parseTime(typed string, now time.Time) (time.Time, error) {
	if !strings.Contains(typed, "-") {
		typed = now.Format(time.DateOnly) + " " + typed
	}
	t, err := time.ParseInLocation("2006-1-2 15:04", strings.Join(strings.Fields(typed), " "), now.Location())
	switch {
	case err != nil:
		return t, fault.New(fault.ErrInvalid, "That is not a day and a time.", "Write it as 2026-06-12 14:30.")
	case !t.After(now):
		return t, fault.New(fault.ErrInvalid, "That time has passed.", "Choose a later one.")
	}
	return t, nil
}
