package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"buzz/core/event"
	"buzz/core/kind"
)

const maxProfiles = 200

func usersCommand() *cobra.Command {
	return group("users", "Profiles, presence and status", usersGet(), usersSetProfile(), usersPresence(), usersSetPresence(), usersSetStatus())
}

func usersGet() *cobra.Command {
	v := newVerb("get", "Print profiles; without flags, your own",
		"buzz users get --name ana", "buzz users get --name Scout --owner me")
	keys, name := v.people("pubkey", "whose"), v.text("name", "those whose name has this in it")
	owner := v.person("owner", "with --name: only this owner's agent of exactly that name")
	v.MarkFlagsMutuallyExclusive("pubkey", "name")
	return v.does(func(ctx context.Context, s *session) error {
		f := event.Filter{Kinds: []kind.Kind{kind.Profile}, Authors: *keys}
		switch wanted := strings.TrimSpace(*name); {
		case len(*keys) > maxProfiles:
			return usage(fmt.Sprintf("--pubkey takes at most %d keys.", maxProfiles), "Ask in parts.")
		case wanted == "" && (v.given("name") || v.given("owner")):
			return usage("--name is missing or empty.", "Give a part of a name.")
		case wanted == "" && f.Authors == nil:
			f.Authors = listOf(s.me)
		}
		profiles, err := s.All(ctx, f)
		if err != nil {
			return err
		}
		profiles = slices.DeleteFunc(profiles, func(e *event.Event) bool { return !isCalled(e, strings.TrimSpace(*name), *owner) })
		return s.print(each(profiles, func(e *event.Event) event.Fields {
			fields := event.ReadFields(e)
			if s.compact {
				p, _ := event.ReadProfile(e) // one that cannot be read has no name
				fields = event.Fields{"display_name": []byte("null")}
				if p.Label() != "" {
					fields.Set("display_name", p.Label())
				}
			}
			fields.Set("pubkey", string(e.PubKey))
			return fields
		}))
	})
}

func isCalled(profile *event.Event, name string, owner event.PubKey) bool {
	p, _ := event.ReadProfile(profile) // one that cannot be read has no name
	if owner != "" {
		return p.Owner == owner && strings.EqualFold(p.Label(), name)
	}
	return strings.Contains(strings.ToLower(p.DisplayName+"\n"+p.Name), strings.ToLower(name))
}

func usersSetProfile() *cobra.Command {
	v := newVerb("set-profile", "Change some fields of your profile", "buzz users set-profile --name Ana --about 'On call this week'")
	fields := []struct {
		flag, name string
		text       *string
	}{
		{"name", "display_name", one(v, "name", "NAME", "what others call you", event.CleanName)},
		{"avatar", "picture", v.text("avatar", "the URL of your picture")},
		{"about", "about", v.text("about", "a few words about you")},
		{"nip05", "nip05", v.text("nip05", "your address, as name@ and the relay's domain")},
	}
	v.MarkFlagsOneRequired("name", "avatar", "about", "nip05")
	return v.does(func(ctx context.Context, s *session) error {
		return s.revise(ctx, kind.Profile, "", func(old *event.Event) (*event.Event, error) {
			profile := event.ReadFields(old)
			for _, f := range fields {
				if v.given(f.flag) {
					profile.Set(f.name, *f.text)
				}
			}
			return profile.Event(kind.Profile), nil
		})
	})
}

func usersPresence() *cobra.Command {
	v := newVerb("presence", "Say which of some people are online or away", "buzz users presence --pubkeys @Ana,@Ben")
	keys := v.people("pubkeys", "who")
	v.require("pubkeys")
	type row struct {
		PubKey    event.PubKey   `json:"pubkey"`
		Status    event.Presence `json:"status"`
		UpdatedAt int64          `json:"updated_at"`
	}
	return v.does(func(ctx context.Context, s *session) error {
		present, err := s.Query(ctx, event.Filter{Kinds: []kind.Kind{kind.PresenceSnapshot}, Authors: *keys})
		if err != nil {
			return err
		}
		return s.print(each(present, func(e *event.Event) row {
			status, _ := event.ReadPresence(e) // one that cannot be read is empty
			return row{append(e.People(), e.PubKey)[0], status, e.CreatedAt}
		}))
	})
}

func usersSetPresence() *cobra.Command {
	v := newVerb("set-presence", "Say that you are online, away or offline", "buzz users set-presence --status away")
	v.explain("A presence lasts three minutes, and ends with your last connection. So this has a\nlasting effect only while the app or an agent host is connected with the same key.")
	status := choice(v, "status", "your presence", event.Online, event.Away, event.Offline)
	v.require("status")
	return v.does(func(ctx context.Context, s *session) error {
		conn, err := s.Dial(ctx, "")
		if err != nil {
			return err
		}
		defer conn.Close()
		ack, err := conn.Publish(ctx, status.Event())
		if err != nil {
			return err
		}
		return s.print(ack)
	})
}

func usersSetStatus() *cobra.Command {
	v := newVerb("set-status", "Set or clear the line beside your name", "buzz users set-status --text 'At lunch' --emoji 🥪")
	text, emoji := v.text("text", "the line"), v.text("emoji", "an emoji before it")
	v.toggle("clear", "have no status")
	v.MarkFlagsOneRequired("text", "emoji", "clear")
	v.MarkFlagsMutuallyExclusive("text", "clear")
	v.MarkFlagsMutuallyExclusive("emoji", "clear")
	return v.does(func(ctx context.Context, s *session) error {
		return s.replace(ctx, event.Status{Text: *text, Emoji: *emoji}.Event())
	})
}
