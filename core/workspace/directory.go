package workspace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/core/workspace/internal/cache"
)

// A Person is a member of the community, human or not.
type Person struct {
	Key   event.PubKey
	Name  string       // never empty
	Agent bool         // someone vouches for it, or it is a bot in a channel
	Owner event.PubKey // of an agent, if known
	Role  event.Role   // in the community; from Members, in the channel
}

// A Channel is a channel that the member may read.
type Channel struct {
	event.Channel
	Joined   bool
	Members  int
	Unread   int // counted up to 1,000
	Mentions int // among the unread
}

// unnamed stands for the name of a member who has given none.
const unnamed = "Unnamed member"

// A directory is who and what is in the community.
type directory struct {
	versions map[version]*event.Event
	channels map[event.ChannelID]*channelState
	profiles map[event.PubKey]event.Profile
	roles    map[event.PubKey]event.Role
	bots     map[event.PubKey]bool
	counts   map[event.ChannelID]cache.Counts
}

// A version is the place of an event that a newer one replaces.
type version struct {
	kind   kind.Kind
	author event.PubKey
}

type channelState struct {
	event.Channel
	members    map[event.PubKey]event.Role
	info, list *event.Event
}

func newDirectory() directory {
	return directory{
		versions: map[version]*event.Event{}, channels: map[event.ChannelID]*channelState{}, bots: map[event.PubKey]bool{},
		profiles: map[event.PubKey]event.Profile{}, counts: map[event.ChannelID]cache.Counts{},
	}
}

// apply takes in e unless a newer version is known, and reports whether it did.
func (d *directory) apply(e *event.Event) bool {
	newer := func(old *event.Event) bool { return old == nil || e.Supersedes(old) }
	if e.Kind.Replaceable() {
		v := version{e.Kind, e.PubKey}
		if !newer(d.versions[v]) {
			return false
		}
		d.versions[v] = &event.Event{ID: e.ID, CreatedAt: e.CreatedAt}
		switch e.Kind {
		case kind.Roster:
			d.roles = rolesIn(e)
		case kind.Profile:
			d.profiles[e.PubKey], _ = event.ReadProfile(e) // one that can't be read has no name
		}
		return true
	}
	c := cmp.Or(d.channels[e.Channel()], &channelState{})
	switch {
	case e.Kind == kind.ChannelInfo && newer(c.info):
		c.Channel, c.info = event.ReadChannelInfo(e), e
	case e.Kind == kind.ChannelMembers && newer(c.list):
		c.members, c.list = rolesIn(e), e
		for p, role := range c.members {
			if role == event.RoleBot {
				d.bots[p] = true
			}
		}
	default:
		return false
	}
	d.channels[e.Channel()] = c
	return true
}

func rolesIn(list *event.Event) map[event.PubKey]event.Role {
	roles := map[event.PubKey]event.Role{}
	for _, m := range event.ReadMembers(list) {
		roles[m.PubKey] = m.Role
	}
	return roles
}

func (d *directory) channelIDs() []event.ChannelID { return slices.Collect(maps.Keys(d.channels)) }

func (d *directory) channel(id event.ChannelID, me event.PubKey) (Channel, bool) {
	c := d.channels[id]
	if c == nil || c.info == nil {
		return Channel{}, false
	}
	channel := Channel{Channel: c.Channel, Joined: c.members[me] != "", Members: len(c.members)}
	if channel.Joined {
		channel.Unread, channel.Mentions = d.counts[id].Unread, d.counts[id].Mentions
	}
	return channel, true
}

func (d *directory) members(id event.ChannelID) map[event.PubKey]event.Role {
	if c := d.channels[id]; c != nil {
		return c.members
	}
	return nil
}

func (d *directory) person(p event.PubKey) Person {
	profile := d.profiles[p]
	return Person{Key: p, Name: cmp.Or(profile.Label(), unnamed), Agent: profile.Owner != "" || d.bots[p], Owner: profile.Owner, Role: d.roles[p]}
}

func compareNames(a, b string) int {
	return strings.Compare(strings.ToLower(a), strings.ToLower(b))
}

func byName(people []Person) []Person {
	slices.SortFunc(people, func(a, b Person) int { return cmp.Or(compareNames(a.Name, b.Name), cmp.Compare(a.Key, b.Key)) })
	return people
}

// Channels returns every channel that the member may read, by name.
func (w *Workspace) Channels() []Channel {
	w.mu.RLock()
	defer w.mu.RUnlock()
	var channels []Channel
	for id := range w.directory.channels {
		if c, ok := w.directory.channel(id, w.me); ok {
			channels = append(channels, c)
		}
	}
	slices.SortFunc(channels, func(a, b Channel) int { return cmp.Or(compareNames(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return channels
}

// Channel returns one channel, if the member may read it.
func (w *Workspace) Channel(id event.ChannelID) (Channel, bool) {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.directory.channel(id, w.me)
}

// Me returns the member whose view this is.
func (w *Workspace) Me() Person { return w.Person(w.me) }

// Person returns what is known of p.
func (w *Workspace) Person(p event.PubKey) Person {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.directory.person(p)
}

// People returns the community's members and their agents, by name.
func (w *Workspace) People() []Person {
	w.mu.RLock()
	defer w.mu.RUnlock()
	d := &w.directory
	var people []Person
	for p := range d.roles {
		people = append(people, d.person(p))
	}
	for p, profile := range d.profiles {
		// A community that admits anyone lists nobody but its managers.
		if d.roles[p] == "" && profile.Label() != "" {
			people = append(people, d.person(p))
		}
	}
	return byName(people)
}

// Members returns who is in a channel, by name.
func (w *Workspace) Members(id event.ChannelID) []Person {
	w.mu.RLock()
	defer w.mu.RUnlock()
	var people []Person
	for p, role := range w.directory.members(id) {
		person := w.directory.person(p)
		person.Role = role
		people = append(people, person)
	}
	return byName(people)
}
