package store

import (
	"database/sql"
	"fmt"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/relayd/internal/access"
	"buzz/relayd/internal/audit"
)

func loadState(s *session) (*access.State, error) {
	state := &access.State{
		Members: access.Roles{}, Owners: map[event.PubKey]event.PubKey{}, Channels: map[event.ChannelID]*access.Channel{},
	}
	var (
		key, owner event.PubKey
		role       event.Role
		c          event.Channel
	)
	for _, table := range []struct {
		query  string
		fields []any
		keep   func()
	}{
		{`SELECT pubkey, role FROM members`, []any{&key, &role}, func() { state.Members[key] = role }},
		{`SELECT pubkey, owner FROM agents`, []any{&key, &owner}, func() { state.Owners[key] = owner }},
		{
			`SELECT id, name, about, type, private FROM channels`, []any{&c.ID, &c.Name, &c.About, &c.Type, &c.Private},
			func() { state.Channels[c.ID] = &access.Channel{Channel: c, Members: access.Roles{}} },
		},
		{
			`SELECT channel, pubkey, role FROM channel_members JOIN channels ON id = channel`, []any{&c.ID, &key, &role},
			func() {
				if channel := state.Channels[c.ID]; channel != nil {
					channel.Members[key] = role
				}
			},
		},
	} {
		_, err := collect(s, func(r *sql.Rows, _ *struct{}) error {
			defer table.keep()
			return r.Scan(table.fields...)
		}, table.query)
		if err != nil {
			return nil, fmt.Errorf("load membership: %w", err)
		}
	}
	return state, nil
}

// SetMember puts m in the community, on the word of actor.
func (tx *Tx) SetMember(m event.Member, actor event.PubKey) error {
	tx.pending.state = tx.State().WithMember(m)
	err := tx.exec(`INSERT INTO members (pubkey, role) VALUES ($1, $2)
		ON CONFLICT (pubkey) DO UPDATE SET role = excluded.role`, string(m.PubKey), string(m.Role))
	if err != nil {
		return err
	}
	return tx.record(audit.MemberSet, actor, string(m.PubKey), string(m.Role))
}

// AddAgent records the owner of an agent that has none.
func (tx *Tx) AddAgent(agent, owner event.PubKey) error {
	tx.pending.state = tx.State().WithAgent(agent, owner)
	if err := tx.exec(`INSERT INTO agents (pubkey, owner) VALUES ($1, $2)`, string(agent), string(owner)); err != nil {
		return err
	}
	return tx.record(audit.AgentAttested, owner, string(agent), "")
}

// AddChannel creates c, without members.
func (tx *Tx) AddChannel(c event.Channel) error {
	tx.pending.state = tx.State().WithChannel(c)
	return tx.exec(`INSERT INTO channels (id, name, about, type, private) VALUES ($1, $2, $3, $4, $5)`,
		string(c.ID), c.Name, c.About, string(c.Type), c.Private)
}

// SetChannelMember puts m in a channel, or takes m out if it has no role.
func (tx *Tx) SetChannelMember(id event.ChannelID, m event.Member) error {
	tx.pending.state = tx.State().WithChannelMember(id, m)
	if m.Role == "" {
		return tx.exec(`DELETE FROM channel_members WHERE channel = $1 AND pubkey = $2`, string(id), string(m.PubKey))
	}
	return tx.exec(`INSERT INTO channel_members (channel, pubkey, role) VALUES ($1, $2, $3)
		ON CONFLICT (channel, pubkey) DO UPDATE SET role = excluded.role`, string(id), string(m.PubKey), string(m.Role))
}

// A List names one of the lists that the relay signs.
type List struct {
	Kind    kind.Kind
	Channel event.ChannelID // "" for the roster
}

// MarkStale notes that l must be signed anew.
func (tx *Tx) MarkStale(l List) error {
	return tx.exec(`INSERT INTO stale_lists (kind, channel) VALUES ($1, $2) ON CONFLICT DO NOTHING`, int64(l.Kind), string(l.Channel))
}

// TakeStale returns the lists that MarkStale noted, and forgets them.
func (tx *Tx) TakeStale() ([]List, error) {
	lists, err := collect(tx.session, func(r *sql.Rows, l *List) error { return r.Scan(&l.Kind, &l.Channel) },
		`SELECT kind, channel FROM stale_lists`)
	if len(lists) == 0 {
		return nil, err
	}
	return lists, tx.exec(`DELETE FROM stale_lists`)
}
