package client

import (
	"cmp"
	"maps"
	"slices"

	"buzz/core/event"
)

// maxStreamChannels is the most channels that any relay serves live in one filter.
const maxStreamChannels = 128

// A stream is the channels that share one subscription.
type stream struct {
	channels []event.ChannelID
	from     Cursor
}

// groupStreams packs channels into few subscriptions. Those that have been
// read to their end go together from the earliest of their cursors, at the
// price of a few repeats. One that is still far behind shares only with others
// at the same point, so that it holds nobody up.
func groupStreams(cursors map[event.ChannelID]Cursor) []stream {
	position := func(c Cursor) int64 {
		if c.Complete {
			return -1
		}
		return c.Seq
	}
	channels := slices.SortedFunc(maps.Keys(cursors), func(a, b event.ChannelID) int {
		x, y := cursors[a], cursors[b]
		return cmp.Or(cmp.Compare(position(x), position(y)), cmp.Compare(x.Seq, y.Seq), cmp.Compare(a, b))
	})
	var streams []stream
	for _, id := range channels {
		if id == Community {
			continue
		}
		at, last := cursors[id], len(streams)-1
		if last < 0 || position(streams[last].from) != position(at) || len(streams[last].channels) == maxStreamChannels {
			streams, last = append(streams, stream{from: at}), last+1
		}
		s := &streams[last]
		s.channels, s.from.Time = append(s.channels, id), min(s.from.Time, at.Time)
	}
	if at, ok := cursors[Community]; ok {
		streams = append(streams, stream{channels: []event.ChannelID{Community}, from: at})
	}
	return streams
}
