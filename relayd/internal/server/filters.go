package server

import (
	"cmp"
	"encoding/json"
	"slices"

	"buzz/core/event"
	"buzz/relayd/internal/access"
	"buzz/relayd/internal/refusal"
	"buzz/relayd/internal/store"
)

// The limits on one request to read.
const (
	maxFilters     = 10
	maxOtherTags   = 8
	maxSearchBytes = 1024
)

// A route is a way of reading. They differ a little in what they refuse.
type route int

const (
	viaREQ route = iota
	viaCOUNT
	viaHTTP
)

// parseFilters reads and checks the filters of one request.
func parseFilters(state *access.State, viewer access.Actor, raw []json.RawMessage, via route) ([]event.Filter, error) {
	if len(raw) == 0 || len(raw) > maxFilters {
		return nil, refusal.Invalidf("a request has 1 to %d filters", maxFilters)
	}
	filters := make([]event.Filter, len(raw))
	for i := range filters {
		f := &filters[i]
		if err := f.UnmarshalJSON(raw[i]); err != nil {
			return nil, err
		}
		if via != viaHTTP {
			f.View = event.View{}
		}
		if err := cmp.Or(checkFilter(f, &filters[0], via), checkView(f)); err != nil {
			return nil, err
		}
		if (via == viaHTTP && !selects(f) || via != viaHTTP && f.Channels == nil) && access.Gated(viewer, f) {
			return nil, refusal.ErrGated
		}
		slices.Sort(f.Channels)
		f.Channels = slices.Compact(f.Channels)
	}
	return filters, checkScope(state, viewer, filters)
}

// checkFilter checks f by itself and against the first filter of its request.
func checkFilter(f, first *event.Filter, via route) error {
	for name := range f.OtherTags {
		if len(name) != 1 {
			return refusal.Invalidf("only single-letter tags can be filtered")
		}
	}
	switch _, skipped := store.Rows(f); {
	case f.Page < 0 || skipped > store.MaxSkipped:
		return refusal.Invalidf("page counts from 1, and skips at most %d rows; go on with until and before_id", store.MaxSkipped)
	case len(f.OtherTags) > maxOtherTags:
		return refusal.Invalidf("too many tag conditions in one filter")
	case f.Limit != nil && *f.Limit < 0:
		return refusal.Invalidf("limit must not be negative")
	case f.BeforeID != "" && (f.Until == nil || !f.BeforeID.Valid()):
		return refusal.Invalidf("before_id must be an event id, and needs until")
	case (f.Search == "") != (first.Search == ""):
		return refusal.Invalidf("mixed search and non-search filters not supported")
	case len(f.Search) > maxSearchBytes:
		return refusal.Invalidf("a search has at most %d bytes", maxSearchBytes)
	case f.AfterSeq == nil && first.AfterSeq == nil:
		return nil
	case via != viaREQ:
		return refusal.Invalidf("after_seq works only in a REQ")
	case f.Search != "":
		return refusal.Invalidf("after_seq cannot be combined with search")
	case f.AfterSeq == nil || first.AfterSeq == nil || *f.AfterSeq != *first.AfterSeq || *f.AfterSeq < 0:
		return refusal.Invalidf("every filter must carry the same after_seq, of 0 or more")
	}
	return nil
}

// narrow drops from filters the channels that viewer cannot see. It refuses if
// every filter names channels and none is left.
func narrow(state *access.State, viewer access.Actor, filters []event.Filter) error {
	var named, left bool
	for i := range filters {
		f := &filters[i]
		named = named || len(f.Channels) > 0
		f.Channels = slices.DeleteFunc(f.Channels, func(c event.ChannelID) bool { return !sees(state, viewer, c) })
		left = left || f.Channels == nil || len(f.Channels) > 0
	}
	if named && !left {
		return refusal.ErrNotChannelMember
	}
	return nil
}

// revoked reports whether viewer has lost a channel that narrow left in filters.
func revoked(state *access.State, viewer access.Actor, filters []event.Filter) bool {
	return slices.ContainsFunc(filters, func(f event.Filter) bool {
		return slices.ContainsFunc(f.Channels, func(c event.ChannelID) bool { return !sees(state, viewer, c) })
	})
}

func sees(state *access.State, viewer access.Actor, c event.ChannelID) bool {
	return state.Channel(c) != nil && state.CanSee(viewer, access.InChannel(c))
}
