package relaytest

import (
	"fmt"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/identity"
)

// A Member is a key with a client for the relay.
type Member struct {
	Key    *identity.Key
	PubKey event.PubKey
	Client *client.Client

	relay *Relay
}

// As returns a client for key, and tells the relay nothing.
func (r *Relay) As(key *identity.Key) *Member {
	m := &Member{Key: key, PubKey: key.PubKey(), Client: client.New(r.Address, key), relay: r}
	r.t.Cleanup(m.Client.Close)
	return m
}

// Join returns a new member of the community, with a profile called name.
func (r *Relay) Join(name string) *Member {
	r.t.Helper()
	m := r.As(identity.Generate())
	r.check("claim an invite", m.Client.ClaimInvite(r.t.Context(), r.Invite().Code))
	m.Publish(event.Profile{DisplayName: name}.Event())
	return m
}

// NewAgent returns an agent that m vouches for, with a profile called name.
func (m *Member) NewAgent(name string) *Member {
	m.relay.t.Helper()
	key := identity.Generate()
	key, err := key.Attested(m.Key.Attest(key.PubKey()))
	m.relay.check("attest an agent", err)
	agent := m.relay.As(key)
	agent.Publish(event.Profile{DisplayName: name}.Event())
	return agent
}

// Publish signs e if it is unsigned, has the relay accept it, and returns it.
func (m *Member) Publish(e *event.Event) *event.Event {
	m.relay.t.Helper()
	if e.Sig == "" {
		m.Key.Sign(e)
	}
	_, err := m.Client.Publish(m.relay.t.Context(), e)
	m.relay.check(fmt.Sprintf("publish kind %d", e.Kind), err)
	return e
}

// Query returns one page of what m can see.
func (m *Member) Query(filters ...event.Filter) []*event.Event {
	m.relay.t.Helper()
	events, err := m.Client.Query(m.relay.t.Context(), filters...)
	m.relay.check("query", err)
	return events
}

// CreateChannel makes an open channel that m owns, and adds members.
func (m *Member) CreateChannel(name string, members ...*Member) event.ChannelID {
	m.relay.t.Helper()
	return m.create(event.Channel{Name: name}, members)
}

// CreatePrivate makes a private channel that m owns, and adds members.
func (m *Member) CreatePrivate(name string, members ...*Member) event.ChannelID {
	m.relay.t.Helper()
	return m.create(event.Channel{Name: name, Private: true}, members)
}

func (m *Member) create(c event.Channel, members []*Member) event.ChannelID {
	m.relay.t.Helper()
	c.ID = event.NewChannelID()
	m.Publish(c.Create())
	m.Add(c.ID, members...)
	return c.ID
}

// Add puts members in a channel.
func (m *Member) Add(channel event.ChannelID, members ...*Member) {
	m.relay.t.Helper()
	for _, other := range members {
		m.Publish(event.AddMember(channel, event.Member{PubKey: other.PubKey}))
	}
}

// Remove takes other out of a channel.
func (m *Member) Remove(channel event.ChannelID, other *Member) {
	m.relay.t.Helper()
	m.Publish(event.RemoveMember(channel, other.PubKey))
}

// Say posts a message at the top level of a channel.
func (m *Member) Say(channel event.ChannelID, text string, mentions ...*Member) *event.Event {
	m.relay.t.Helper()
	return m.post(event.Message{Channel: channel, Text: text}, mentions)
}

// Reply posts a reply to parent.
func (m *Member) Reply(parent *event.Event, text string, mentions ...*Member) *event.Event {
	m.relay.t.Helper()
	return m.post(event.Message{Channel: parent.Channel(), Text: text, Thread: event.ReplyTo(parent)}, mentions)
}

func (m *Member) post(message event.Message, mentions []*Member) *event.Event {
	m.relay.t.Helper()
	for _, other := range mentions {
		message.Mentions = append(message.Mentions, other.PubKey)
	}
	e, err := message.Event()
	m.relay.check("build a message", err)
	return m.Publish(e)
}
