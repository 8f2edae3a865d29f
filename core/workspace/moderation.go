package workspace

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"time"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/kind"
)

// The methods in this file need the relay. All but Report are for the community's owner and admins.

// Report asks the owner and admins to look at a message, or at its author if it
// is encrypted. Nobody else learns of it.
func (w *Workspace) Report(ctx context.Context, m Message, reason event.ReportType, note string) error {
	r := event.Report{Person: m.Author.Key, Target: m.ID, Type: reason, Note: note}
	if m.Channel.Sealed() {
		r.Target = ""
	}
	_, err := w.client.Publish(ctx, r.Event())
	return err
}

// A Report waits for a moderator.
type Report struct {
	ID         event.ID         `json:"report_event_id"`
	Reporter   event.PubKey     `json:"reporter_pubkey"`
	TargetKind string           `json:"target_kind"` // event, pubkey or blob
	Target     string           `json:"target"`
	Channel    event.ChannelID  `json:"channel_id"`
	Type       event.ReportType `json:"report_type"`
	Note       string           `json:"note"`
	Time       time.Time        `json:"created_at"`

	Message Message      `json:"-"` // zero if there is none, or the member cannot see it
	Person  event.PubKey `json:"-"` // who is reported, if that is known
}

// Reports returns the open reports, newest first.
func (w *Workspace) Reports(ctx context.Context) ([]Report, error) {
	reports, err := moderationList[Report](ctx, w, client.Reports, url.Values{"status": {string(event.ReportOpen)}, "limit": {"500"}})
	for i := range reports {
		if r := &reports[i]; r.TargetKind == "pubkey" {
			r.Person = event.PubKey(r.Target)
		} else if m, err := w.Message(ctx, event.ID(r.Target)); err == nil {
			r.Message, r.Person = m, m.Author.Key
		}
	}
	return reports, err
}

// Resolve records the decision on a report, and has its reporter told. It does not carry it out.
func (w *Workspace) Resolve(ctx context.Context, r Report, remedy event.Remedy, reason string) error {
	resolution := event.Resolution{Report: r.ID, Status: event.ReportResolved, Remedy: remedy, Reason: reason}
	if remedy == event.Dismiss {
		resolution.Status = event.ReportDismissed
	}
	_, err := w.client.Publish(ctx, resolution.Event())
	return err
}

// Remove deletes someone else's message, and tells its channel why. A channel's owners and admins may too.
func (w *Workspace) Remove(ctx context.Context, channel event.ChannelID, message event.ID, reason string) error {
	_, err := w.client.Publish(ctx, event.Removal{Channel: channel, Target: message, Reason: reason}.Event())
	return err
}

// Restrict bans someone or times them out, or lifts either. They are told why, and for how long.
func (w *Workspace) Restrict(ctx context.Context, r event.Restriction) error {
	_, err := w.client.Publish(ctx, r.Event().At(time.Now()))
	return err
}

// Restrictions returns the bans and time-outs that are in force.
func (w *Workspace) Restrictions(ctx context.Context) (all []event.Restriction, err error) {
	rows, err := moderationList[struct {
		Person     event.PubKey `json:"pubkey"`
		Banned     bool         `json:"banned"`
		BanExpires time.Time    `json:"ban_expires_at"`
		BanReason  string       `json:"ban_reason"`
		MutedUntil time.Time    `json:"muted_until"`
		MuteReason string       `json:"mute_reason"`
	}](ctx, w, client.Restricted, nil)
	for _, r := range rows {
		if r.Banned {
			all = append(all, event.Restriction{Kind: kind.Ban, Person: r.Person, Until: max(r.BanExpires.Unix(), 0), Reason: r.BanReason})
		}
		if r.MutedUntil.After(time.Now()) {
			all = append(all, event.Restriction{Kind: kind.TimeOut, Person: r.Person, Until: r.MutedUntil.Unix(), Reason: r.MuteReason})
		}
	}
	return all, err
}

// A Sanction is an entry of the moderation log.
type Sanction struct {
	ID     event.ID     `json:"event_id"`
	Actor  event.PubKey `json:"actor_pubkey"`
	Action string       `json:"action"` // such as ban, timeout, kick or delete_message
	Person event.PubKey `json:"target_pubkey"`
	Reason string       `json:"public_reason"`
	Time   time.Time    `json:"created_at"`
}

// Sanctions returns limit entries of the moderation log, newest first, from the start or after one.
func (w *Workspace) Sanctions(ctx context.Context, after event.ID, limit int) ([]Sanction, error) {
	query := url.Values{"limit": {fmt.Sprint(limit)}}
	if after != "" {
		query.Set("before", string(after))
	}
	return moderationList[Sanction](ctx, w, client.Audit, query)
}

func moderationList[T any](ctx context.Context, w *Workspace, list client.ModerationList, query url.Values) ([]T, error) {
	raw, err := w.client.Moderation(ctx, list, query)
	rows := make([]T, len(raw))
	for i := 0; i < len(raw) && err == nil; i++ {
		err = json.Unmarshal(raw[i], &rows[i])
	}
	if err != nil {
		return nil, fmt.Errorf("read the list of %s: %w", list, err)
	}
	return rows, nil
}
