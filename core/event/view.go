package event

import (
	"fmt"
	"slices"

	"buzz/core/kind"
)

// A SearchMode says how the words of Filter.Search are matched.
type SearchMode string

// SearchPrefix lets the last word be the start of a longer one.
const SearchPrefix SearchMode = "prefix"

// A SearchSort says in what order matches come.
type SearchSort string

// SearchNewest orders matches as a plain filter does, and not best first.
const SearchNewest SearchSort = "newest"

// A Feed is a selection of events for whoever asks.
type Feed string

// The feeds.
const (
	FeedMentions      Feed = "mentions"
	FeedNeedsAction   Feed = "needs_action"
	FeedActivity      Feed = "activity"
	FeedAgentActivity Feed = "agent_activity" // the same as FeedActivity
)

// A View holds the keys of a Filter that count only in a query over HTTP.
type View struct {
	// TopLevel asks for the rows of one channel's timeline, and then their Bounds.
	TopLevel bool `json:"top_level,omitzero"`
	// DepthLimit asks for the replies under the one root in Filter.Events,
	// oldest first, after ThreadCursor and ThreadCursorID if they are set.
	DepthLimit     int    `json:"depth_limit,omitzero"`
	ThreadCursor   *int64 `json:"thread_cursor,omitzero"`
	ThreadCursorID ID     `json:"thread_cursor_id,omitzero"`
	// ThreadWindow asks for those replies newest first, and then their Bounds.
	ThreadWindow bool   `json:"thread_window,omitzero"`
	Feeds        []Feed `json:"feed_types,omitzero"`

	// IncludeAux adds the reactions, edits and deletions that are aimed at the rows.
	IncludeAux bool `json:"include_aux,omitzero"`
	// IncludeSummaries adds a Summary for each row that has replies.
	IncludeSummaries bool `json:"include_summaries,omitzero"`
}

// A Summary is the relay's count of the replies under a message.
type Summary struct {
	Channel      ChannelID `json:"-"`
	Root         ID        `json:"-"`
	Replies      int       `json:"reply_count"` // direct ones
	Descendants  int       `json:"descendant_count"`
	LastReplyAt  *int64    `json:"last_reply_at"`
	Participants []PubKey  `json:"participants"` // at most 10, latest first
}

// Event builds s.
func (s Summary) Event() *Event {
	s.Participants = append([]PubKey{}, s.Participants...)
	return New(kind.ThreadSummary, encode(s), eventTag(s.Root), Tag{"d", string(s.Root)}, channelTag(s.Channel))
}

// ReadSummary reads a kind.ThreadSummary event.
func ReadSummary(e *Event) (Summary, error) {
	s := Summary{Channel: e.Channel(), Root: e.Target()}
	if err := decode(e, &s); err != nil {
		return Summary{}, err
	}
	return s, nil
}

// A Position is a place in the order of a page. It goes into Filter.Until and
// Filter.BeforeID.
type Position struct {
	CreatedAt int64 `json:"created_at"`
	ID        ID    `json:"id"`
}

// Bounds say whether a page of a timeline or thread was the last.
type Bounds struct {
	More bool      `json:"has_more"`
	Next *Position `json:"next_cursor"` // nil unless More
}

// OfTimeline builds the end of the answer to f, which has TopLevel.
func (b Bounds) OfTimeline(f *Filter) *Event {
	from := "head"
	if f.Until != nil {
		from = fmt.Sprintf("%d:%s", *f.Until, f.BeforeID)
	}
	return New(kind.WindowBounds, encode(b), Tag{"d", string(f.Channels[0]) + ":" + from}, channelTag(f.Channels[0]))
}

// OfThread builds the end of the answer to f, which has ThreadWindow, Limit and
// DepthLimit. Its identifier binds it to the request that reader sent to host.
func (b Bounds) OfThread(f *Filter, host string, reader PubKey) *Event {
	var from []any
	if f.Until != nil {
		from = []any{*f.Until, f.BeforeID}
	}
	kinds := slices.Compact(slices.Sorted(slices.Values(f.Kinds)))
	request := encode([]any{"tw", 1, "older", host, reader, f.Channels[0], f.Events[0], f.Limit, f.DepthLimit, kinds, from, f.IncludeAux})
	content := encode(struct {
		Version   int    `json:"version"`
		Direction string `json:"direction"`
		Bounds
	}{1, "older", b})
	return New(kind.ThreadBounds, content, Tag{"d", "tw:1:" + PayloadHash([]byte(request))}, channelTag(f.Channels[0]), eventTag(f.Events[0]))
}

// ReadBounds reads a kind.WindowBounds or kind.ThreadBounds event.
func ReadBounds(e *Event) (Bounds, error) {
	var b Bounds
	if err := decode(e, &b); err != nil {
		return Bounds{}, err
	}
	return b, nil
}
