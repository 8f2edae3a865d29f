package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/fault"
)

// channel declares the required flag --channel.
func (v *verb) channel() *event.ChannelID {
	defer v.require("channel")
	return v.optionalChannel("the channel's UUID, or '#name'")
}

func (v *verb) optionalChannel(help string) *event.ChannelID {
	id := one(v, "channel", "CHANNEL", help, func(s string) (event.ChannelID, error) {
		if strings.HasPrefix(s, "#") {
			return event.ChannelID(s), nil // until the lookup below
		}
		id, err := event.ParseChannelID(s)
		if err != nil {
			return "", errors.New("give the channel's UUID, or its name in quotes after a #, as in '#general'")
		}
		return id, nil
	})
	v.lookups = append(v.lookups, func(ctx context.Context, s *session) (err error) {
		if name, named := strings.CutPrefix(string(*id), "#"); named {
			*id, err = s.channelNamed(ctx, name)
		}
		return err
	})
	_ = v.RegisterFlagCompletionFunc("channel", completeChannel) // the flag is new
	return id
}

func (s *session) channelNamed(ctx context.Context, name string) (event.ChannelID, error) {
	channels, err := s.Channels(ctx)
	if err != nil {
		return "", err
	}
	channels = slices.DeleteFunc(channels, func(l client.Listing) bool { return !strings.EqualFold(l.Name, name) })
	switch ids := each(channels, func(l client.Listing) string { return string(l.ID) }); len(ids) {
	case 0:
		return "", fail(notFound, "No channel that you can see has that name.", "Run `buzz channels list`.")
	case 1:
		return channels[0].ID, nil
	default:
		return "", usage("Several channels have that name.", "Give one of their UUIDs: "+strings.Join(ids, ", ")+".")
	}
}

// completionTimeout is how long a key press may wait for the relay.
const completionTimeout = 2 * time.Second

var notPlain = regexp.MustCompile(`[^\pL\pN._-]+`)

func completeChannel(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	s, err := newSession(cmd)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer s.Close()
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	channels, _ := s.Channels(ctx) // a shell has no place for an error
	return each(channels, func(l client.Listing) cobra.Completion {
		// Others choose the name, and it is on its way to a shell.
		return cobra.CompletionWithDesc(string(l.ID), notPlain.ReplaceAllString(l.Name, " "))
	}), cobra.ShellCompDirectiveNoFileComp
}

// person declares a flag for someone's public key, which may be given as @name or me.
func (v *verb) person(name, help string) *event.PubKey {
	p := one(v, name, "PERSON", help+": hex, npub or @name", parsePerson)
	v.lookups = append(v.lookups, func(ctx context.Context, s *session) error { return s.lookUp(ctx, p) })
	return p
}

// people declares a flag like person that takes several.
func (v *verb) people(name, help string) *[]event.PubKey {
	keys := many(v, name, "PERSON", help+": hex, npub or @name", parsePerson)
	v.lookups = append(v.lookups, func(ctx context.Context, s *session) error {
		for i := range *keys {
			if err := s.lookUp(ctx, &(*keys)[i]); err != nil {
				return err
			}
		}
		return nil
	})
	return keys
}

// subject declares the required flag --pubkey.
func (v *verb) subject(help string) *event.PubKey {
	defer v.require("pubkey")
	return v.person("pubkey", help)
}

// author declares a flag like person on which a name needs no @.
func (v *verb) author(name, help string) *event.PubKey {
	p := one(v, name, "PERSON", help+": hex, npub, name or me", parseAuthor)
	v.lookups = append(v.lookups, func(ctx context.Context, s *session) error { return s.lookUp(ctx, p) })
	return p
}

func parseAuthor(s string) (event.PubKey, error) {
	p, err := parsePerson(s)
	if err != nil && !strings.HasPrefix(s, "npub1") {
		return event.PubKey("@" + strings.TrimSpace(s)), nil
	}
	return p, err
}

// parsePerson leaves me and @name for lookUp.
func parsePerson(s string) (event.PubKey, error) {
	if s == "me" || strings.HasPrefix(s, "@") {
		return event.PubKey(s), nil
	}
	return event.ParsePubKey(s)
}

// lookUp replaces me or @name with a key.
func (s *session) lookUp(ctx context.Context, p *event.PubKey) error {
	name, named := strings.CutPrefix(string(*p), "@")
	if !named {
		if *p == "me" {
			*p = s.me
		}
		return nil
	}
	profiles, err := s.Profiles(ctx, nil)
	if err != nil {
		return err
	}
	var keys []string
	for key, profile := range profiles {
		if name != "" && (strings.EqualFold(profile.Label(), name) || strings.EqualFold(profile.Name, name)) {
			*p, keys = key, append(keys, string(key))
		}
	}
	slices.Sort(keys)
	switch len(keys) {
	case 0:
		return usage("Nobody here has that name.", "Give a public key, or look for one with `buzz users get --name`.")
	case 1:
		return nil
	default:
		return usage(fmt.Sprintf("%d members have that name.", len(keys)), "Give one of their keys: "+strings.Join(keys[:min(len(keys), 5)], ", ")+".")
	}
}

// listing returns a channel that the session's key can see.
func (s *session) listing(ctx context.Context, id event.ChannelID) (client.Listing, error) {
	l, err := s.Channel(ctx, id)
	if missing(err) {
		return l, fail(notFound, "There is no channel with that id, or you are not in it.", "Run `buzz channels list`.")
	}
	return l, err
}

// event returns an event that the session's key can see.
func (s *session) event(ctx context.Context, id event.ID) (*event.Event, error) {
	e, err := s.Get(ctx, id)
	if missing(err) {
		return nil, fail(notFound, "There is no event with that id, or you cannot see it.", "It may have been deleted; check the id.")
	}
	return e, err
}

// missing reports whether a relay answered, and did not have what was asked for.
func missing(err error) bool {
	_, refusal := errors.AsType[*client.Refusal](err)
	return errors.Is(err, fault.ErrNotFound) && !refusal && !errors.Is(err, client.ErrBadAnswer)
}
