package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"buzz/core/event"
	"buzz/core/kind"
)

// maxNoteBytes is the most that a relay takes in one event.
const maxNoteBytes = 256 << 10

var errNoNote = fail(notFound, "There is no such note.", "Run `buzz notes ls --author all`.")

func notesCommand() *cobra.Command {
	return group("notes", "Long notes that keep their name as they change", notesSet(), notesGet(), notesList(), notesRemove())
}

var slugPattern = regexp.MustCompile(`^[a-z0-9._-]{1,80}$`)

func (v *verb) slug() *string {
	return one(v, "name", "NAME", "the note's name", func(s string) (string, error) {
		if !slugPattern.MatchString(s) {
			return "", errors.New("a name has 1 to 80 lowercase letters, digits, dots, hyphens or underscores")
		}
		return s, nil
	})
}

func noteAt(author event.PubKey, slug string) event.Address {
	return event.Address{Kind: kind.Article, Author: author, Identifier: slug}
}

type noteRow struct {
	ID          event.ID     `json:"id"`
	PubKey      event.PubKey `json:"pubkey"`
	Naddr       string       `json:"naddr"`
	Coordinate  string       `json:"coordinate"`
	Slug        string       `json:"slug"`
	Title       string       `json:"title"`
	Summary     *string      `json:"summary"`
	Topics      []string     `json:"tags"`
	PublishedAt *int64       `json:"published_at"`
	UpdatedAt   int64        `json:"updated_at"`
	Content     string       `json:"content"`
}

func newNoteRow(e *event.Event) noteRow {
	a := event.ReadArticle(e)
	at := noteAt(e.PubKey, a.Slug)
	return noteRow{e.ID, e.PubKey, at.Naddr(), at.String(), a.Slug, a.Title, orNull(a.Summary), list(a.Topics), orNull(a.PublishedAt), e.CreatedAt, a.Text}
}

func notesSet() *cobra.Command {
	v := newVerb("set", "Write a note, or a new version of it", "buzz notes set --name runbook --title Runbook --content - < runbook.md")
	v.explain("The title, summary and tags carry over from the last version unless they are given.")
	slug, content := v.slug(), v.text("content", "the text, in Markdown; - reads stdin")
	title, summary := v.text("title", "its title, which the first version needs"), v.text("summary", "a line about it")
	topics := many(v, "tag", "TAG", "its topics", parseText)
	v.toggle("clear-tags", "have no topics")
	allowEmpty := v.toggle("allow-empty", "accept an empty stdin")
	v.require("name", "content")
	v.MarkFlagsMutuallyExclusive("tag", "clear-tags")
	return v.does(func(ctx context.Context, s *session) (err error) {
		text := *content
		if text == "-" {
			if text, err = s.readFile(ctx, "-", maxNoteBytes); err != nil {
				return err
			}
			if text == "" && !*allowEmpty {
				return usage("The input is empty, so the note was left as it is.", "Add --allow-empty if that is meant.")
			}
		}
		e, _, err := s.succeed(ctx, kind.Article, *slug, func(old *event.Event) (*event.Event, error) {
			a := event.Article{Slug: *slug}
			if old != nil {
				a = event.ReadArticle(old)
			} else if !v.given("title") {
				return nil, usage("A new note needs --title.", "")
			}
			a.Title, a.Summary = *cmp.Or(ifGiven(v, *title, "title"), &a.Title), *cmp.Or(ifGiven(v, *summary, "summary"), &a.Summary)
			a.Topics = *cmp.Or(ifGiven(v, *topics, "tag", "clear-tags"), &a.Topics)
			a.Text, a.PublishedAt = text, cmp.Or(a.PublishedAt, time.Now().Unix())
			return a.Event(), nil
		})
		if err != nil {
			return err
		}
		r := newNoteRow(e)
		return s.printText(fmt.Sprintf("event_id   %s\nnaddr      %s\ncoordinate %s\nslug       %s\ntitle      %s", r.ID, r.Naddr, r.Coordinate, r.Slug, r.Title))
	})
}

func notesGet() *cobra.Command {
	v := newVerb("get", "Print a note", "buzz notes get --name runbook --content-only")
	slug, address := v.slug(), one(v, "naddr", "ADDRESS", "the note's naddr or coordinate", event.ParseAddress)
	author := v.author("author", "whose, if several have a note of that name")
	latest, contentOnly := v.toggle("latest", "the newest, if several have a note of that name"), v.toggle("content-only", "print only the text")
	v.MarkFlagsOneRequired("name", "naddr")
	v.MarkFlagsMutuallyExclusive("name", "naddr")
	v.MarkFlagsMutuallyExclusive("naddr", "author", "latest")
	return v.does(func(ctx context.Context, s *session) error {
		f := event.Filter{Kinds: []kind.Kind{kind.Article}, Identifiers: listOf(*slug), Authors: listOf(*author)}
		if v.given("naddr") {
			if f = address.Filter(); address.Kind != kind.Article {
				return usage("That is not the address of a note.", "")
			}
		}
		switch notes, err := s.Query(ctx, f); {
		case err != nil:
			return err
		case len(notes) == 0:
			return errNoNote
		case len(notes) > 1 && !*latest:
			authors := each(notes, func(e *event.Event) string { return string(e.PubKey) })
			return usage("Several members have a note of that name.", "Add --latest, or --author with one of "+strings.Join(authors, ", ")+".")
		case *contentOnly:
			return s.printText(notes[0].Content)
		default:
			return s.print(newNoteRow(notes[0]))
		}
	})
}

func notesList() *cobra.Command {
	v := newVerb("ls", "List notes, the last changed first", "buzz notes ls --author all --tag ops")
	author := one(v, "author", "PERSON", "whose: hex, npub, name, me (default) or all", parseAuthor)
	topic, history := v.text("tag", "only those with this topic"), v.history(50, 200)
	return v.does(func(ctx context.Context, s *session) error {
		f := event.Filter{Kinds: []kind.Kind{kind.Article}}
		if who := cmp.Or(*author, "me"); who != "@all" {
			if err := s.lookUp(ctx, &who); err != nil {
				return err
			}
			f.Authors = listOf(who)
		}
		if *topic != "" {
			f.OtherTags = map[string][]string{"t": {*topic}}
		}
		notes, err := s.newest(ctx, history, f)
		if err != nil {
			return err
		}
		return s.print(each(notes, newNoteRow))
	})
}

func notesRemove() *cobra.Command {
	v := newVerb("rm", "Delete a note of yours", "buzz notes rm --name runbook")
	slug := v.slug()
	v.require("name")
	return v.does(func(ctx context.Context, s *session) error {
		at := noteAt(s.me, *slug)
		note, err := s.first(ctx, at.Filter())
		if note == nil {
			return cmp.Or(err, errNoNote)
		}
		ack, err := s.publish(ctx, at.Delete().Succeeding(note))
		if err != nil {
			return err
		}
		return s.printText(fmt.Sprintf("deleted    %s\ndeletion   %s", at, ack.ID))
	})
}
