package cli

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"buzz/core/event"
	"buzz/core/kind"
)

func socialCommand() *cobra.Command {
	return group("social", "Short notes, contacts and lists, outside any channel",
		socialPublish(), socialNotes(), socialEvent(), socialSetContacts(), socialContacts(), socialSetList(), socialList())
}

// raw finishes a command that prints what a filter finds, whole in any format.
func (v *verb) raw(find func(ctx context.Context, s *session) ([]*event.Event, error)) *cobra.Command {
	return v.lists(func(ctx context.Context, s *session) ([]*event.Event, error) {
		s.compact = false
		return find(ctx, s)
	})
}

func socialPublish() *cobra.Command {
	v := newVerb("publish", "Post a short note to the whole community", "buzz social publish --content 'The office is closed on Friday'")
	content, replyTo := v.text("content", "the text; - reads stdin"), v.eventID("reply-to", "the note to reply to")
	v.require("content")
	return v.does(func(ctx context.Context, s *session) error {
		text, err := s.content(ctx, *content)
		switch {
		case err != nil:
			return err
		case strings.TrimSpace(text) == "":
			return usage("The note is empty.", "Write something first.")
		}
		return s.send(ctx, event.Note(text, *replyTo))
	})
}

func socialNotes() *cobra.Command {
	v := newVerb("notes", "List someone's short notes, newest first", "buzz social notes --pubkey @Ana")
	who, history := v.subject("whose"), v.history(50, 100)
	return v.raw(func(ctx context.Context, s *session) ([]*event.Event, error) {
		return s.newest(ctx, history, event.Filter{Kinds: []kind.Kind{kind.Note}, Authors: listOf(*who)})
	})
}

func socialEvent() *cobra.Command {
	v := newVerb("event", "Print one event, in a list", "buzz social event --event $EVENT")
	id := v.target("which")
	return v.raw(func(ctx context.Context, s *session) ([]*event.Event, error) {
		return s.Query(ctx, event.Filter{IDs: listOf(*id)})
	})
}

func socialSetContacts() *cobra.Command {
	v := newVerb("set-contacts", "Replace your list of contacts", `buzz social set-contacts --contacts '[{"pubkey":"'$KEY'","petname":"ana"}]'`)
	contacts := one(v, "contacts", "JSON", "a list of {pubkey,relay_url,petname}", func(text string) (contacts []event.Contact, err error) {
		if json.Unmarshal([]byte(text), &contacts) != nil {
			return nil, errors.New("give a JSON list of {pubkey,relay_url,petname}")
		}
		for i := 0; i < len(contacts) && err == nil; i++ {
			contacts[i].PubKey, err = event.ParsePubKey(string(contacts[i].PubKey))
		}
		return contacts, err
	})
	v.require("contacts")
	return v.does(func(ctx context.Context, s *session) error { return s.replace(ctx, event.Contacts(*contacts)) })
}

func socialContacts() *cobra.Command {
	v := newVerb("contacts", "Print someone's list of contacts", "buzz social contacts --pubkey me")
	who := v.subject("whose")
	return v.raw(func(ctx context.Context, s *session) ([]*event.Event, error) {
		return s.Query(ctx, event.Address{Kind: kind.Contacts, Author: *who}.Filter())
	})
}

func (v *verb) listKind() *kind.Kind {
	defer v.require("kind")
	return one(v, "kind", "KIND", "10000 mutes, 10001 pins, 10002 relays, 10003 bookmarks, 30000 follow set or 30003 bookmark set", func(s string) (kind.Kind, error) {
		k, err := parseKind(s)
		if err != nil || !slices.Contains([]kind.Kind{kind.MuteList, kind.PinList, kind.RelayList, kind.Bookmarks, kind.FollowSet, kind.BookmarkSet}, k) {
			return 0, errors.New("a list has kind 10000 to 10003, 30000 or 30003")
		}
		return k, nil
	})
}

func socialSetList() *cobra.Command {
	v := newVerb("set-list", "Replace one of your lists", `buzz social set-list --kind 10003 --tags '[["e","'$EVENT'"]]'`)
	form, content := v.listKind(), v.text("content", "the list's content")
	tags := one(v, "tags", "JSON", "its items, as a list of tags", func(text string) (tags event.Tags, err error) {
		if json.Unmarshal([]byte(text), &tags) != nil || slices.ContainsFunc(tags, func(t event.Tag) bool { return len(t) == 0 }) {
			return nil, errors.New("give a JSON list of lists of strings, none of them empty")
		}
		return tags, nil
	})
	v.require("tags")
	return v.does(func(ctx context.Context, s *session) error {
		e := event.New(*form, *content, *tags...)
		if form.Addressable() && e.Identifier() == "" {
			return usage("A set needs a name.", `Add ["d","NAME"] to --tags.`)
		}
		return s.replace(ctx, e)
	})
}

func socialList() *cobra.Command {
	v := newVerb("list", "Print someone's lists of one kind", "buzz social list --pubkey me --kind 10003")
	who, form, name := v.subject("whose"), v.listKind(), v.text("d-tag", "only the set with this name")
	return v.raw(func(ctx context.Context, s *session) ([]*event.Event, error) {
		return s.All(ctx, event.Filter{Kinds: []kind.Kind{*form}, Authors: listOf(*who), Identifiers: listOf(*name)})
	})
}
