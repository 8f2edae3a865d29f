package event

import (
	"slices"
	"strings"

	"buzz/core/kind"
)

// A ReportType says what is wrong with what was reported (NIP-56).
type ReportType string

// ReportTypes returns the types that a relay accepts.
func ReportTypes() []ReportType {
	return []ReportType{"illegal", "nudity", "malware", "spam", "impersonation", "profanity", "other"}
}

// A Report asks the community's owner and admins to look at a person, or at one
// event or file of theirs. Nobody else sees it.
type Report struct {
	Person PubKey
	Target ID     // an event, or ""
	File   string // a file's SHA-256, or ""
	Type   ReportType
	Note   string
}

// Event builds r.
func (r Report) Event() *Event {
	tags := Tags{personTag(r.Person)}.with("e", string(r.Target)).with("x", r.File)
	tags[len(tags)-1] = append(tags[len(tags)-1], string(r.Type))
	return New(kind.Report, r.Note, tags...)
}

// ReadReport reads a kind.Report event.
func ReadReport(e *Event) (Report, error) {
	person, err := e.Person()
	if err != nil {
		return Report{}, err
	}
	if e.Tags.count("e")+e.Tags.count("x") > 1 {
		return Report{}, invalid("a report has at most one e or x tag")
	}
	var target Tag
	for _, name := range []string{"p", "e", "x"} {
		for t := range e.Tags.Named(name) {
			target = t
		}
	}
	r := Report{Person: person, Target: e.Target(), File: e.Tags.Value("x"), Type: ReportType(target.At(2)), Note: e.Content}
	switch {
	case !isHex(target.At(1), 64):
		return Report{}, invalid("a report's target is 64 hex digits")
	case !slices.Contains(ReportTypes(), r.Type):
		return Report{}, invalid("report type must be one of " + joined(ReportTypes()))
	}
	return r, nil
}

// A Restriction bans a person or times them out, or lifts either.
type Restriction struct {
	Kind   kind.Kind // Ban, Unban, TimeOut or LiftTimeOut
	Person PubKey
	Until  int64 // Unix time; for a ban, 0 means for good
	Reason string
}

// Event builds r.
func (r Restriction) Event() *Event {
	return newOrdered(r.Kind, "", Tags{personTag(r.Person)}.with("expiration", digits(r.Until)).with("reason", r.Reason)...)
}

// ReadRestriction reads what Restriction.Event builds.
func ReadRestriction(e *Event) (Restriction, error) {
	person, err := e.Person()
	if err != nil {
		return Restriction{}, err
	}
	until, err := e.Tags.whole("expiration", maxUnix)
	switch {
	case err != nil:
		return Restriction{}, err
	case e.Kind == kind.TimeOut && until == 0:
		return Restriction{}, invalid("timeout requires an expiration tag")
	}
	return Restriction{Kind: e.Kind, Person: person, Until: until, Reason: e.Tags.Value("reason")}, nil
}

// A ReportStatus is how far a report has been dealt with.
type ReportStatus string

// The statuses. A Resolution sets one of the middle two.
const (
	ReportOpen      ReportStatus = "open"
	ReportResolved  ReportStatus = "resolved"
	ReportDismissed ReportStatus = "dismissed"
	ReportEscalated ReportStatus = "escalated" // resolved with the remedy Escalate
)

// A Remedy is what a moderator decided to do about a report.
type Remedy string

// The remedies that need no further event.
const (
	Dismiss  Remedy = "dismiss"
	Escalate Remedy = "escalate"
)

// Remedies returns all the remedies.
func Remedies() []Remedy { return []Remedy{"delete", "kick", "ban", "timeout", Dismiss, Escalate} }

// A Resolution records the decision on a report. It does not carry it out.
type Resolution struct {
	Report ID
	Status ReportStatus
	Remedy Remedy
	Reason string // passed on to the reporter
}

// Event builds r.
func (r Resolution) Event() *Event {
	tags := Tags{{"report", string(r.Report)}, {"status", string(r.Status)}, {"action", string(r.Remedy)}}
	return newOrdered(kind.ResolveReport, "", tags.with("reason", r.Reason)...)
}

// ReadResolution reads a kind.ResolveReport request.
func ReadResolution(e *Event) (Resolution, error) {
	r := Resolution{
		Report: ID(e.Tags.Value("report")), Status: ReportStatus(e.Tags.Value("status")),
		Remedy: Remedy(e.Tags.Value("action")), Reason: e.Tags.Value("reason"),
	}
	switch {
	case !r.Report.Valid():
		return Resolution{}, invalid("missing or malformed report tag")
	case r.Status != ReportResolved && r.Status != ReportDismissed:
		return Resolution{}, invalid("status must be resolved or dismissed")
	case !slices.Contains(Remedies(), r.Remedy):
		return Resolution{}, invalid("action must be one of " + joined(Remedies()))
	case (r.Remedy == Dismiss) != (r.Status == ReportDismissed):
		return Resolution{}, invalid("action dismiss goes with status dismissed, and only with it")
	}
	return r, nil
}

func joined[T ~string](words []T) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = string(w)
	}
	return strings.Join(texts, ", ")
}
