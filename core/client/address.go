package client

import (
	"net/url"
	"strings"

	"buzz/core/fault"
)

// An Address is where a relay can be reached. It does not identify a
// community: the relay's key does.
type Address struct {
	secure bool
	host   string // with its port, if any
	path   string // without a trailing slash
}

// ParseAddress reads an http, https, ws or wss address.
func ParseAddress(s string) (Address, error) {
	u, err := url.Parse(strings.TrimSpace(s))
	if err == nil && u.Hostname() != "" {
		a := Address{host: strings.ToLower(u.Host), path: strings.TrimRight(u.EscapedPath(), "/")}
		switch u.Scheme {
		case "https", "wss":
			a.secure = true
			return a, nil
		case "http", "ws":
			return a, nil
		}
	}
	return Address{}, fault.New(fault.ErrInvalid, "That is not a community's address.", "It starts with http://, https://, ws:// or wss://.")
}

// String returns the http or https form of a, without a trailing slash.
func (a Address) String() string { return a.with("http") }

// Socket returns the ws or wss form of a.
func (a Address) Socket() string { return a.with("ws") }

func (a Address) with(scheme string) string {
	if a.secure {
		scheme += "s"
	}
	return scheme + "://" + a.host + a.path
}

// Same reports whether a and b lead to one place. All names of loopback are one.
func (a Address) Same(b Address) bool {
	plain := strings.NewReplacer("//127.0.0.1:", "//localhost:", "//[::1]:", "//localhost:")
	return plain.Replace(a.String()) == plain.Replace(b.String())
}

// MarshalText implements encoding.TextMarshaler.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Address) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAddress(string(text))
	return err
}
