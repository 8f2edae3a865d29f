package cli

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"buzz/core/event"
)

// maxDiffInput is the longest diff that is read, to be cut.
const maxDiffInput = 64 << 20

func messagesSendDiff() *cobra.Command {
	v := newVerb("send-diff", "Send a change to code",
		"git show | buzz messages send-diff --channel '#dev' --diff - --repo https://example.com/shop --commit $(git rev-parse HEAD)")
	v.explain("A diff of more than 60 KiB is cut at the start of a hunk, and marked as cut.")
	channel, diff := v.channel(), v.text("diff", "a unified diff; - reads stdin")
	repo, commit := v.text("repo", "the repository's http or https URL"), v.text("commit", "the commit, in 7 or more hex digits")
	file, parent := v.text("file", "the file that it changes"), v.text("parent-commit", "the commit before")
	source, target := v.text("source-branch", "the branch that it comes from"), v.text("target-branch", "the branch that it is for")
	pull := v.count("pr", "the number of its pull request")
	language, description := v.text("lang", "the language (default: from --file)"), v.text("description", "what it does")
	replyTo := v.eventID("reply-to", "the message to reply to")
	v.require("diff", "repo", "commit")
	v.MarkFlagsRequiredTogether("source-branch", "target-branch")
	return v.does(func(ctx context.Context, s *session) (err error) {
		d := event.Diff{
			Channel: *channel, Text: *diff, Repo: *repo, Commit: *commit, ParentCommit: *parent, SourceBranch: *source, TargetBranch: *target,
			File: *file, Language: cmp.Or(*language, strings.TrimPrefix(path.Ext(*file), ".")), PullRequest: int64(*pull),
			Description: *description, Alt: "Diff: " + cmp.Or(*description, *file, *commit),
		}
		if *diff == "-" {
			if d.Text, err = s.readFile(ctx, "-", maxDiffInput); err != nil {
				return err
			}
		}
		if strings.TrimSpace(d.Text) == "" {
			return usage("The diff is empty.", "Check the command that makes it.")
		}
		if d.Thread, err = s.replyTo(ctx, *channel, *replyTo); err != nil {
			return err
		}
		d.Text, d.Truncated = cutDiff(d.Text)
		e, err := d.Event()
		if err != nil {
			return err
		}
		return s.send(ctx, e)
	})
}

// cutDiff keeps the whole hunks that fit or, if not even the first does, the whole lines.
func cutDiff(diff string) (kept string, cut bool) {
	if len(diff) <= event.MaxDiffBytes {
		return diff, false
	}
	kept = strings.ToValidUTF8(diff[:event.MaxDiffBytes], "")
	end := strings.LastIndex(kept, "\n@@")
	if end == strings.Index(kept, "\n@@") {
		end = strings.LastIndex(kept, "\n")
	}
	return cmp.Or(kept[:end+1], kept), true
}
