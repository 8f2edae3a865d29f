package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/kind"
)

// The methods in this file need the relay, and most are for the community's owner and admins.

// command publishes requests in order, and returns once the roster that they leave can be read.
func (w *Workspace) command(ctx context.Context, requests ...*event.Event) error {
	for _, e := range requests {
		if _, err := w.client.Publish(ctx, e); err != nil {
			return err
		}
	}
	lists, err := w.client.Query(ctx, event.Filter{Kinds: []kind.Kind{kind.Roster, kind.ArchivedIdentities}})
	if err != nil {
		return err
	}
	return w.apply(ctx, client.Batch{Events: lists})
}

// SetRole changes someone's role in the community. event.RoleOwner hands the
// community over, and leaves the member an admin.
func (w *Workspace) SetRole(ctx context.Context, m event.Member) error {
	return w.command(ctx, event.SetRole(m))
}

// Expel removes someone from the community. They can come back with an invite.
func (w *Workspace) Expel(ctx context.Context, p event.PubKey) error {
	return w.command(ctx, event.ExpelMember(event.Member{PubKey: p}))
}

// LeaveCommunity ends the member's membership.
func (w *Workspace) LeaveCommunity(ctx context.Context) error {
	if w.Me().Role == event.RoleOwner {
		return fault.New(fault.ErrConflict, "The owner can't leave a community.", "Hand it over to another member first.")
	}
	conn, err := w.client.Dial(ctx, w.relay)
	if errors.Is(err, fault.ErrForbidden) {
		return nil // the member has been removed already
	} else if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Publish(ctx, event.LeaveCommunity())
	if errors.Is(err, fault.ErrUnconfirmed) { // leaving closes the socket, perhaps before the answer
		if _, refused := w.client.Channels(ctx); errors.Is(refused, fault.ErrForbidden) {
			return nil
		}
	}
	return err
}

// Readmit gives the place of someone who has lost their account to the new one
// that they have joined with, and removes the old. It returns the channels that
// it could not add them to. Those that this member cannot see it cannot know of.
func (w *Workspace) Readmit(ctx context.Context, lost, found event.PubKey) (missed []Channel, err error) {
	for _, c := range w.Channels() {
		members := w.Members(c.ID)
		role := func(p event.PubKey) event.Role {
			if i := slices.IndexFunc(members, func(m Person) bool { return m.Key == p }); i >= 0 {
				return members[i].Role
			}
			return ""
		}
		if c.Type == event.DM || role(lost) == "" || role(lost) == role(found) || role(found).Manages() {
			continue
		}
		err := w.SetChannelRole(ctx, c.ID, event.Member{PubKey: found, Role: role(lost)})
		if errors.Is(err, fault.ErrForbidden) && role(lost).Manages() { // that is more than this member may grant
			err = w.AddMember(ctx, c.ID, found)
		}
		if client.Retryable(err) {
			return nil, err
		} else if err != nil {
			missed = append(missed, c)
		}
	}
	requests := []*event.Event{event.Retirement{Subject: lost, Successor: found, Reason: "rotated"}.Event(), event.ExpelMember(event.Member{PubKey: lost})}
	if w.Person(lost).Role == event.RoleAdmin {
		requests = append(requests, event.SetRole(event.Member{PubKey: found, Role: event.RoleAdmin}))
	}
	return missed, w.command(ctx, requests...)
}

// CreateInvite makes an invite for a time and a number of uses, where 0 is any number.
func (w *Workspace) CreateInvite(ctx context.Context, life time.Duration, uses int) (client.Invite, error) {
	return w.client.CreateInvite(ctx, life, uses)
}

// Invites lists the invites that can still be used.
func (w *Workspace) Invites(ctx context.Context) ([]client.OpenInvite, error) {
	if !w.Community().Has(client.Joining) {
		return nil, fault.New(fault.ErrInvalid, "This community's server can't list or revoke invites.", "Each one ends when it expires.")
	}
	return w.client.Invites(ctx)
}

// RevokeInvite ends an invite.
func (w *Workspace) RevokeInvite(ctx context.Context, id string) error {
	return w.client.RevokeInvite(ctx, id)
}

// A JoinRequest is a stranger's wish to be let in.
type JoinRequest struct {
	event.JoinRequest
	Key  event.PubKey
	Time time.Time
}

// JoinRequests returns those that wait for a decision, if the member may make it. It answers from memory.
func (w *Workspace) JoinRequests() []JoinRequest {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.requests
}

// AnswerRequest lets a stranger in, or declines.
func (w *Workspace) AnswerRequest(ctx context.Context, p event.PubKey, admit bool) error {
	answer := event.DeclineJoin(p)
	if admit {
		answer = event.AdmitMember(event.Member{PubKey: p})
	}
	if err := w.command(ctx, answer); err != nil {
		return err
	}
	return w.readRequests(ctx)
}

// followRequests keeps JoinRequests up to date until ctx ends. A relay drops an answered one without a word.
func (w *Workspace) followRequests(ctx context.Context) error {
	for {
		if err := w.readRequests(ctx); client.Retryable(err) {
			return err
		}
		select {
		case <-w.asked:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (w *Workspace) readRequests(ctx context.Context) error {
	var requests []JoinRequest
	if w.Me().Role.Manages() && w.Community().Has(client.Joining) {
		events, err := w.client.All(ctx, event.Filter{Kinds: []kind.Kind{kind.JoinRequest}})
		if err != nil {
			return fmt.Errorf("read the requests to join: %w", err)
		}
		for _, e := range events {
			if r, err := event.ReadJoinRequest(e); err == nil {
				requests = append(requests, JoinRequest{r, e.PubKey, e.Time()})
			}
		}
	}
	w.mu.Lock()
	changed := !slices.Equal(requests, w.requests)
	w.requests = requests
	w.mu.Unlock()
	w.notify(Change{Personal: changed})
	return nil
}

// Backup returns the member's key, encrypted with a password (NIP-49), and the community's address.
func (w *Workspace) Backup(password string) (locked string, address client.Address, err error) {
	locked, err = w.client.Key().Lock(password)
	return locked, w.client.Address(), err
}
