package client

import (
	"context"
	"encoding/json"
	"net/url"
)

// A ModerationList is one of the lists that a relay shows to its owner and admins.
type ModerationList string

// The lists. docs/protocol.md has their rows and their queries.
const (
	Reports    ModerationList = "reports"
	Audit      ModerationList = "audit"
	Restricted ModerationList = "restricted"
)

// Moderation returns the rows of a list as the relay words them.
func (c *Client) Moderation(ctx context.Context, list ModerationList, query url.Values) ([]json.RawMessage, error) {
	return get[[]json.RawMessage](ctx, c, (&url.URL{Path: "/moderation/" + string(list), RawQuery: query.Encode()}).String())
}
