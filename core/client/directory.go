package client

import (
	"context"
	"fmt"
	"slices"

	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/kind"
)

// A Listing is a channel with its members.
type Listing struct {
	event.Channel
	Members []event.Member
	// Events are the relay-signed events that the rest was read from.
	Events []*event.Event
}

// Has reports whether p is a member of the channel.
func (l Listing) Has(p event.PubKey) bool {
	return slices.ContainsFunc(l.Members, func(m event.Member) bool { return m.PubKey == p })
}

var listingKinds = []kind.Kind{kind.ChannelInfo, kind.ChannelMembers}

// Channels lists every channel that c's key may read.
func (c *Client) Channels(ctx context.Context) ([]Listing, error) {
	return c.listings(ctx, event.Filter{Kinds: listingKinds})
}

// Channel returns one channel, or an error of class fault.ErrNotFound.
func (c *Client) Channel(ctx context.Context, id event.ChannelID) (Listing, error) {
	listings, err := c.listings(ctx, event.Filter{Kinds: listingKinds, Identifiers: []string{string(id)}})
	switch {
	case err != nil:
		return Listing{}, err
	case len(listings) == 0:
		return Listing{}, fmt.Errorf("channel %s: %w", id, fault.ErrNotFound)
	}
	return listings[0], nil
}

func (c *Client) listings(ctx context.Context, f event.Filter) ([]Listing, error) {
	events, err := c.All(ctx, f)
	if err != nil {
		return nil, fmt.Errorf("list channels: %w", err)
	}
	members := map[event.ChannelID]*event.Event{}
	for _, e := range events {
		if e.Kind == kind.ChannelMembers {
			members[e.Channel()] = e
		}
	}
	var listings []Listing
	for _, e := range events {
		if e.Kind != kind.ChannelInfo {
			continue
		}
		l := Listing{Channel: event.ReadChannelInfo(e), Events: []*event.Event{e}}
		if list := members[l.ID]; list != nil {
			l.Members, l.Events = event.ReadMembers(list), append(l.Events, list)
		}
		listings = append(listings, l)
	}
	return listings, nil
}

// Profiles returns the profiles of those among keys who have a readable one,
// or of everyone if keys is nil.
func (c *Client) Profiles(ctx context.Context, keys []event.PubKey) (map[event.PubKey]event.Profile, error) {
	groups := [][]event.PubKey{nil}
	if keys != nil {
		groups = slices.Collect(slices.Chunk(keys, 200))
	}
	profiles := map[event.PubKey]event.Profile{}
	for _, group := range groups {
		events, err := c.All(ctx, event.Filter{Kinds: []kind.Kind{kind.Profile}, Authors: group})
		if err != nil {
			return nil, fmt.Errorf("read profiles: %w", err)
		}
		for _, e := range events {
			if p, err := event.ReadProfile(e); err == nil {
				profiles[e.PubKey] = p
			}
		}
	}
	return profiles, nil
}

// Names returns what the members of a channel are called, for event.FindMentions.
func (c *Client) Names(ctx context.Context, l Listing) ([]event.Name, error) {
	keys := make([]event.PubKey, len(l.Members))
	for i, m := range l.Members {
		keys[i] = m.PubKey
	}
	profiles, err := c.Profiles(ctx, keys)
	if err != nil {
		return nil, err
	}
	names := make([]event.Name, len(keys))
	for i, p := range keys {
		names[i] = event.Name{PubKey: p, Name: profiles[p].Label()}
	}
	return names, nil
}
