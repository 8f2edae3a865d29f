package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/kind"
)

func moderationCommand() *cobra.Command {
	return group("moderation", "Report, time out and ban",
		moderationReport(), moderationList(client.Reports, "List reports, newest first"), moderationResolve(),
		restriction("timeout", "Stop someone from writing for a while", kind.TimeOut), restriction("untimeout", "End a time-out", kind.LiftTimeOut),
		restriction("ban", "Shut someone and their agents out", kind.Ban), restriction("unban", "End a ban", kind.Unban),
		moderationRestricted(), moderationList(client.Audit, "List what moderators have done, newest first"))
}

func moderationReport() *cobra.Command {
	v := newVerb("report", "Ask the owner and admins to look at a message or a person", "buzz moderation report --event $EVENT --type spam")
	id, who := v.eventID("event", "the message"), v.person("pubkey", "the person")
	form, note := choice(v, "type", "what is wrong", event.ReportTypes()...), v.text("note", "what they should know")
	v.require("type")
	v.MarkFlagsOneRequired("event", "pubkey")
	v.MarkFlagsMutuallyExclusive("event", "pubkey")
	return v.does(func(ctx context.Context, s *session) error {
		if *id != "" {
			message, err := s.event(ctx, *id)
			if err != nil {
				return err
			}
			*who = message.PubKey
		}
		return s.send(ctx, event.Report{Person: *who, Target: *id, Type: *form, Note: *note}.Event())
	})
}

func moderationList(name client.ModerationList, short string) *cobra.Command {
	const mostRows = 500
	v := newVerb(string(name), short, "buzz moderation "+string(name)+" --limit 10")
	limit, before, status := v.limit(50, 0), v.eventID("before", "continue after the row with this event"), new(event.ReportStatus)
	if name == client.Reports {
		status = choice(v, "status", "only those with this status", event.ReportOpen, event.ReportResolved, event.ReportDismissed, event.ReportEscalated)
	}
	return v.does(func(ctx context.Context, s *session) error {
		rows, n := []json.RawMessage{}, limit.n()
		for size, from := min(cmp.Or(n, mostRows)+1, mostRows), *before; ; {
			query := url.Values{"limit": {strconv.Itoa(size)}, "status": listOf(string(*status)), "before": listOf(string(from))}
			page, err := s.Moderation(ctx, name, query)
			switch {
			case err != nil:
				return err
			case len(page) == 0 || from != "" && eventOfRow(page[len(page)-1]) == from: // not every relay takes before
				return s.print(rows)
			}
			if rows = append(rows, page...); n > 0 && len(rows) > n {
				s.more("--before " + string(eventOfRow(rows[n-1])))
				return s.print(rows[:n])
			}
			if from = eventOfRow(page[len(page)-1]); len(page) < size || from == "" {
				return s.print(rows)
			}
		}
	})
}

func eventOfRow(row json.RawMessage) event.ID {
	var ids struct {
		Report event.ID `json:"report_event_id"`
		Action event.ID `json:"event_id"`
	}
	_ = json.Unmarshal(row, &ids) // a row without either ends the list
	return cmp.Or(ids.Report, ids.Action)
}

func moderationRestricted() *cobra.Command {
	return newVerb("restricted", "List who is banned or timed out", "buzz moderation restricted").does(func(ctx context.Context, s *session) error {
		rows, err := s.Moderation(ctx, client.Restricted, nil)
		if err != nil {
			return err
		}
		return s.print(list(rows))
	})
}

func restriction(name, short string, k kind.Kind) *cobra.Command {
	example := "buzz moderation " + name + " --pubkey @Ben"
	if k == kind.Unban || k == kind.LiftTimeOut {
		v := newVerb(name, short, example)
		who := v.subject("whose")
		return v.sends(func() *event.Event { return event.Restriction{Kind: k, Person: *who}.Event() })
	}
	v := newVerb(name, short, example+" --expires-in 12h --reason 'Cool off'")
	who, reason := v.subject("who"), v.text("reason", "why, as they are told")
	length, end := v.duration("expires-in", "how long it lasts"), v.time("expires-at", "when it ends")
	v.MarkFlagsMutuallyExclusive("expires-in", "expires-at")
	if k == kind.TimeOut {
		v.MarkFlagsOneRequired("expires-in", "expires-at")
	}
	return v.sends(func() *event.Event {
		r := event.Restriction{Kind: k, Person: *who, Reason: *reason}
		if *length != 0 {
			r.Until = time.Now().Add(*length).Unix()
		} else if *end != nil {
			r.Until = max(**end, 1) // 0 would mean for good
		}
		return r.Event()
	})
}

func moderationResolve() *cobra.Command {
	v := newVerb("resolve", "Record the decision on a report, and tell the reporter", "buzz moderation resolve --report $REPORT --status resolved --action delete")
	v.explain("This does not carry the action out: delete, remove, time out or ban as well.")
	report := v.eventID("report", "the report_event_id")
	status, remedy := choice(v, "status", "its new status", event.ReportResolved, event.ReportDismissed), choice(v, "action", "what was decided", event.Remedies()...)
	reason := v.text("reason", "why, as the reporter is told")
	v.require("report", "status", "action")
	return v.sends(func() *event.Event {
		return event.Resolution{Report: *report, Status: *status, Remedy: *remedy, Reason: *reason}.Event()
	})
}
