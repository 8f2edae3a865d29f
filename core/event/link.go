package event

import (
	"net/url"
	"strings"
)

// A Link points at a message.
type Link struct {
	Channel ChannelID
	Message ID
	Root    ID // "" for a message at the top level
}

// LinkTo returns the link to the message e.
func LinkTo(e *Event) Link { return Link{Channel: e.Channel(), Message: e.ID, Root: e.Thread().Root} }

func (l Link) String() string {
	q := url.Values{"channel": {string(l.Channel)}, "id": {string(l.Message)}}
	if l.Root != "" {
		q.Set("thread", string(l.Root))
	}
	return "buzz://message?" + q.Encode()
}

// ParseLink reads the form that String writes.
func ParseLink(s string) (Link, error) {
	u, err := url.Parse(strings.TrimSpace(s))
	if err != nil || u.Scheme != "buzz" || u.Host != "message" {
		return Link{}, invalid("a message link starts with buzz://message?")
	}
	var l Link
	q := u.Query()
	if l.Channel, err = ParseChannelID(q.Get("channel")); err != nil {
		return Link{}, err
	}
	if l.Message, err = ParseID(q.Get("id")); err != nil {
		return Link{}, err
	}
	if root := q.Get("thread"); root != "" {
		if l.Root, err = ParseID(root); err != nil {
			return Link{}, err
		}
	}
	return l, nil
}
