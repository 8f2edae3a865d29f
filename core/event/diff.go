package event

import (
	"fmt"
	"regexp"
	"strings"

	"buzz/core/kind"
)

// MaxDiffBytes is the length of the longest Diff.Text.
const MaxDiffBytes = 60 << 10

var commitPattern = regexp.MustCompile(`^[0-9a-fA-F]{7,}$`)

// A Diff is a change to code, shown as a message. Repo and Commit are required.
type Diff struct {
	Channel   ChannelID
	Thread    Thread
	Text      string // a unified diff
	Truncated bool

	Repo                       string // an http or https URL
	Commit, ParentCommit       string
	SourceBranch, TargetBranch string // both or neither
	File, Language             string
	PullRequest                int64
	Description, Alt           string
}

// Event builds d, or says why it cannot be sent.
func (d Diff) Event() (*Event, error) {
	tags := Tags{channelTag(d.Channel), {"repo", d.Repo}, {"commit", d.Commit}}.
		with("file", d.File).with("parent-commit", d.ParentCommit).with("pr", digits(d.PullRequest)).
		with("l", d.Language).with("description", d.Description).with("alt", d.Alt)
	if d.SourceBranch+d.TargetBranch != "" {
		tags = append(tags, Tag{"branch", d.SourceBranch, d.TargetBranch})
	}
	if d.Truncated {
		tags = tags.with("truncated", "true")
	}
	e := newOrdered(kind.Diff, strings.ToValidUTF8(d.Text, "\uFFFD"), append(tags, d.Thread.tags()...)...)
	if _, err := ReadDiff(e); err != nil {
		return nil, err
	}
	return e, nil
}

// ReadDiff reads a kind.Diff event.
func ReadDiff(e *Event) (Diff, error) {
	d := Diff{
		Channel: e.Channel(), Thread: e.Thread(), Text: e.Content, Truncated: e.Tags.Value("truncated") == "true",
		Repo: e.Tags.Value("repo"), Commit: e.Tags.Value("commit"), ParentCommit: e.Tags.Value("parent-commit"),
		File: e.Tags.Value("file"), Language: e.Tags.Value("l"), Description: e.Tags.Value("description"), Alt: e.Tags.Value("alt"),
	}
	for t := range e.Tags.Named("branch") {
		d.SourceBranch, d.TargetBranch = t.At(1), t.At(2)
	}
	var err error
	switch d.PullRequest, err = e.Tags.whole("pr", 1<<32-1); {
	case err != nil:
	case len(d.Text) > MaxDiffBytes:
		err = invalid(fmt.Sprintf("a diff has at most %d bytes", MaxDiffBytes))
	case !isWebURL(d.Repo):
		err = invalid("a diff needs a repo tag with an http or https URL")
	case !commitPattern.MatchString(d.Commit), d.ParentCommit != "" && !commitPattern.MatchString(d.ParentCommit):
		err = invalid("a diff's commits need at least 7 hex digits")
	case (d.SourceBranch == "") != (d.TargetBranch == ""):
		err = invalid("a diff's branch tag needs both source and target")
	}
	if err != nil {
		return Diff{}, err
	}
	return d, nil
}

func isWebURL(s string) bool {
	return strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "http://")
}
