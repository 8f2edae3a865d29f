package ingest

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"buzz/core/event"
	"buzz/relayd/internal/access"
	"buzz/relayd/internal/audit"
	"buzz/relayd/internal/refusal"
	"buzz/relayd/internal/store"
)

const (
	maxThreadDepth = 100
	maxEmoji       = 64 // characters, not counting the colons of a custom one
)

func checkProfile(d *draft) error {
	if !json.Valid([]byte(d.Event.Content)) {
		return refusal.Invalidf("kind:0 content must be valid JSON")
	}
	return d.replace("")
}

func profileText(e *event.Event) string {
	p, _ := event.ReadProfile(e) // one that cannot be read has no text
	return strings.Join([]string{p.DisplayName, p.Name, p.NIP05, p.About}, " ")
}

// replace makes d the author's one event of its kind at address.
func (d *draft) replace(address string) error {
	d.Address = sql.Null[string]{V: address, Valid: true}
	old, err := d.At(d.Event.Kind, d.Event.PubKey, address)
	if old == nil {
		return err
	}
	if !d.Event.Supersedes(&event.Event{ID: old.ID, CreatedAt: old.CreatedAt}) {
		return ErrAlreadyStored
	}
	d.effect = func() error { return d.Remove(old, audit.EventReplaced, d.Event) }
	return nil
}

func checkMessage(d *draft) error {
	if err := checkPost(d); err != nil {
		return err
	}
	thread := d.Event.Thread()
	if thread.Parent == "" {
		return nil
	}
	// A deleted parent still counts, so that its thread can go on.
	parent, err := d.Find(thread.Parent)
	switch {
	case err != nil:
		return err
	case parent == nil || parent.Audience != d.Audience:
		return refusal.Invalidf("reply parent not found")
	case thread.Root != cmp.Or(parent.Root, parent.ID):
		return refusal.Invalidf("root tag does not match thread ancestry")
	case parent.Depth >= maxThreadDepth:
		return refusal.Invalidf("thread depth limit exceeded")
	}
	d.Root, d.Depth = thread.Root, parent.Depth+1
	return nil
}

// target places d beside the event that it is about, and returns that. An
// event that the author cannot see is not found, like one that does not exist.
func (d *draft) target(action string) (*store.Stored, error) {
	if d.Event.Channel() != "" {
		if err := checkPost(d); err != nil {
			return nil, err
		}
	}
	t, err := d.Find(d.Event.Target())
	switch {
	case err != nil:
		return nil, err
	case t == nil || !d.State().CanSee(d.actor, t.Audience) || d.Audience != access.Community && d.Audience != t.Audience:
		return nil, refusal.Invalidf("%s target event not found", action)
	}
	d.Audience = t.Audience
	return t, d.mayWrite()
}

func checkReaction(d *draft) error {
	emoji := d.Event.Emoji()
	if utf8.RuneCountInString(strings.TrimSuffix(strings.TrimPrefix(emoji, ":"), ":")) > maxEmoji {
		return refusal.Invalidf("reaction emoji exceeds %d characters", maxEmoji)
	}
	t, err := d.target("reaction")
	if err != nil {
		return err
	}
	if t.Removed {
		return refusal.Invalidf("reaction target event not found")
	}
	d.Address = sql.Null[string]{V: string(t.ID) + emoji, Valid: true}
	same, err := d.At(d.Event.Kind, d.Event.PubKey, d.Address.V)
	if same != nil {
		return refusal.New(refusal.Duplicate, "reaction already exists")
	}
	return err
}

func checkDeletion(d *draft) error {
	if len(slices.Collect(d.Event.Tags.Named("e"))) != 1 || d.Event.Tags.Has("a") {
		return refusal.Invalidf("a deletion must name exactly one event, in an e tag")
	}
	t, err := d.target("deletion")
	if err != nil {
		return err
	}
	switch rule, _ := ruleFor(t.Kind); { // a kind without a rule is not deletable
	case t.PubKey != d.actor.PubKey:
		return refusal.Invalidf("must be event author")
	case !rule.deletable:
		return refusal.Invalidf("events of kind %d cannot be deleted", t.Kind)
	}
	d.effect = func() error { return d.Remove(t, audit.EventDeleted, d.Event) }
	return nil
}
