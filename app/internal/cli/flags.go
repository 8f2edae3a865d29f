package cli

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"buzz/core/event"
	"buzz/core/kind"
)

// A value is a flag that is checked as it is parsed.
type value struct {
	placeholder string
	set         func(string) error
}

// A valueError says what is wrong with a flag's value, and does not repeat it.
type valueError struct{ error }

func (v value) String() string { return "" }
func (v value) Type() string   { return v.placeholder }

func (v value) Set(s string) error {
	if err := v.set(s); err != nil {
		return valueError{errors.New(sentence(err))}
	}
	return nil
}

// one declares a flag with one value.
func one[T any](v *verb, name, placeholder, help string, parse func(string) (T, error)) *T {
	target := new(T)
	v.Flags().Var(value{placeholder, func(s string) (err error) {
		*target, err = parse(s)
		return err
	}}, name, help)
	return target
}

// many declares a flag that can be repeated, or given values with commas between them.
func many[T comparable](v *verb, name, placeholder, help string, parse func(string) (T, error)) *[]T {
	target := new([]T)
	v.Flags().Var(value{placeholder + ",…", func(s string) error {
		for part := range strings.SplitSeq(s, ",") {
			item, err := parse(strings.TrimSpace(part))
			if err != nil {
				return err
			}
			if !slices.Contains(*target, item) {
				*target = append(*target, item)
			}
		}
		return nil
	}}, name, help)
	return target
}

// choice declares a flag that takes one of some words.
func choice[T ~string](v *verb, name, help string, words ...T) *T {
	names := each(words, func(w T) string { return string(w) })
	target := one(v, name, strings.Join(names, "|"), help, oneOf(words...))
	_ = v.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // the flag is new
	return target
}

func oneOf[T ~string](words ...T) func(string) (T, error) {
	return func(s string) (T, error) {
		if word := T(strings.ToLower(s)); slices.Contains(words, word) {
			return word, nil
		}
		return "", fmt.Errorf("choose from %s", strings.Join(each(words, func(w T) string { return string(w) }), ", "))
	}
}

func (v *verb) text(name, help string) *string { return one(v, name, "TEXT", help, parseText) }
func (v *verb) toggle(name, help string) *bool { return v.Flags().Bool(name, false, help) }
func (v *verb) count(name, help string) *int   { return one(v, name, "N", help, parseCount) }

func (v *verb) eventID(name, help string) *event.ID {
	return one(v, name, "ID", help, parseEventID)
}

// target declares the required flag --event.
func (v *verb) target(help string) *event.ID {
	defer v.require("event")
	return v.eventID("event", help)
}

func (v *verb) duration(name, help string) *time.Duration {
	return one(v, name, "DURATION", help, parseDuration)
}

func (v *verb) path(name, help string) *string {
	return one(v, name, "PATH", help, func(s string) (string, error) { return s, nil })
}

// ifGiven returns value if one of the flags is on the command line, and else nil.
func ifGiven[T any](v *verb, value T, flags ...string) *T {
	if slices.ContainsFunc(flags, v.given) {
		return &value
	}
	return nil
}

// time declares a flag for a moment in Unix seconds, which is nil until it is given.
func (v *verb) time(name, help string) **int64 {
	return one(v, name, "TIME", help, func(s string) (*int64, error) {
		t, err := parseTime(s, time.Now())
		return new(t.Unix()), err
	})
}

// parseText refuses what JSON cannot carry, which would change after signing.
func parseText(s string) (string, error) {
	if !utf8.ValidString(s) {
		return "", errors.New("the text is not UTF-8")
	}
	return s, nil
}

func parseWebURL(s string) (string, error) {
	s = strings.TrimSpace(s)
	if u, err := url.Parse(s); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New("give a URL that starts with http:// or https://")
	}
	return parseText(s)
}

func parseCount(s string) (int, error) {
	n, err := strconv.ParseUint(s, 10, 31)
	if err != nil || n == 0 {
		return 0, errors.New("give a whole number above 0")
	}
	return int(n), nil
}

func parseKind(s string) (kind.Kind, error) {
	n, err := strconv.ParseUint(s, 10, 16)
	if err != nil {
		return 0, errors.New("a kind is a number from 0 to 65535")
	}
	return kind.Kind(n), nil
}

// parseEventID also takes a message link, as the app copies it.
func parseEventID(s string) (event.ID, error) {
	if strings.HasPrefix(s, "buzz:") {
		link, err := event.ParseLink(s)
		return link.Message, err
	}
	return event.ParseID(s)
}

func parseDuration(s string) (time.Duration, error) {
	d, err := time.ParseDuration(s)
	if seconds, e := strconv.ParseUint(s, 10, 31); e == nil {
		d, err = time.Duration(seconds)*time.Second, nil
	} else if days, e := strconv.ParseUint(strings.TrimSuffix(s, "d"), 10, 15); e == nil && strings.HasSuffix(s, "d") {
		d, err = time.Duration(days)*24*time.Hour, nil
	}
	if err != nil || d < time.Second {
		return 0, errors.New("a duration is a number of seconds above 0, or like 90m, 12h or 7d")
	}
	return d, nil
}

// parseTime reads Unix seconds, a local date, RFC 3339, or a duration before now.
func parseTime(s string, now time.Time) (time.Time, error) {
	if seconds, err := strconv.ParseUint(s, 10, 63); err == nil {
		if seconds >= 1e11 {
			return time.Time{}, errors.New("that looks like milliseconds; give Unix seconds")
		}
		return time.Unix(int64(seconds), 0), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.ParseInLocation(layout, s, now.Location()); err == nil {
			return t, nil
		}
	}
	if d, err := parseDuration(s); err == nil {
		return now.Add(-d), nil
	}
	return time.Time{}, errors.New("a time is Unix seconds, or like 2026-03-01, 2026-03-01T09:00:00Z or 2h (ago)")
}
