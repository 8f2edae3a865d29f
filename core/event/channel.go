package event

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"buzz/core/fault"
	"buzz/core/kind"
)

// A ChannelType says how a channel is shown.
type ChannelType string

// The channel types that a member can create.
const (
	Stream ChannelType = "stream"
	Forum  ChannelType = "forum"
)

// MaxChannelName is the length of the longest channel name, in characters.
const MaxChannelName = 255

// A Channel describes a channel (NIP-29).
type Channel struct {
	ID      ChannelID
	Name    string
	About   string
	Type    ChannelType // zero means Stream
	Private bool
}

// CleanChannelName returns name as it is stored: without a leading # or outer
// spaces.
func CleanChannelName(name string) (string, error) {
	name = strings.TrimSpace(strings.TrimLeftFunc(name, func(r rune) bool { return r == '#' || unicode.IsSpace(r) }))
	switch {
	case name == "":
		return "", fault.New(fault.ErrInvalid, "The channel has no name.", "Type one.")
	case utf8.RuneCountInString(name) > MaxChannelName:
		return "", fault.New(fault.ErrInvalid, fmt.Sprintf("A channel name has at most %d characters.", MaxChannelName), "Shorten it.")
	}
	return name, nil
}

// Create builds the request that creates c, with its signer as the owner.
func (c Channel) Create() *Event {
	visibility := "open"
	if c.Private {
		visibility = "private"
	}
	e := New(kind.CreateChannel, "", channelTag(c.ID), Tag{"name", c.Name},
		Tag{"visibility", visibility}, Tag{"channel_type", string(cmp.Or(c.Type, Stream))})
	if c.About != "" {
		e.Tags = append(e.Tags, Tag{"about", c.About})
	}
	return e
}

// ReadCreateChannel reads a kind.CreateChannel request.
func ReadCreateChannel(e *Event) (Channel, error) {
	name, err := CleanChannelName(e.Tags.Value("name"))
	if err != nil {
		return Channel{}, invalid(fmt.Sprintf("channel name must have 1 to %d characters", MaxChannelName))
	}
	visibility := cmp.Or(e.Tags.Value("visibility"), "open")
	c := Channel{
		ID: e.Channel(), Name: name, About: e.Tags.Value("about"),
		Type: cmp.Or(ChannelType(e.Tags.Value("channel_type")), Stream), Private: visibility == "private",
	}
	switch {
	case !c.ID.Valid():
		return Channel{}, invalid("channel id must be a lowercase UUID")
	case visibility != "open" && visibility != "private":
		return Channel{}, invalid("visibility must be open or private")
	case !slices.Contains([]ChannelType{Stream, Forum}, c.Type):
		return Channel{}, invalid("channel type must be stream or forum")
	}
	return c, nil
}

// Info builds the relay's description of c.
func (c Channel) Info() *Event {
	e := New(kind.ChannelInfo, "", Tag{"d", string(c.ID)}, Tag{"name", c.Name})
	if c.About != "" {
		e.Tags = append(e.Tags, Tag{"about", c.About})
	}
	visibility := Tag{"public"}
	if c.Private {
		visibility = Tag{"private"}
	}
	e.Tags = append(e.Tags, visibility, Tag{"closed"}, Tag{"t", string(cmp.Or(c.Type, Stream))})
	return e
}

// ReadChannelInfo reads a kind.ChannelInfo event.
func ReadChannelInfo(e *Event) Channel {
	return Channel{
		ID: e.Channel(), Name: e.Tags.Value("name"), About: e.Tags.Value("about"),
		Type: cmp.Or(ChannelType(e.Tags.Value("t")), Stream), Private: e.Tags.Has("private"),
	}
}
