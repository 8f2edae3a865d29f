package event

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"buzz/core/fault"
	"buzz/core/kind"
)

// MaxName is the length of the longest name that a member may choose, in characters.
const MaxName = 120

// A Profile is how a person or agent presents itself.
type Profile struct {
	DisplayName string `json:"display_name,omitempty"`
	Name        string `json:"name,omitempty"`
	About       string `json:"about,omitempty"`
	Picture     string `json:"picture,omitempty"`
	NIP05       string `json:"nip05,omitempty"`

	// Owner is set by ReadProfile for an agent whose attestation holds.
	Owner PubKey `json:"-"`
}

// Label returns the name to show, or "".
func (p Profile) Label() string { return strings.TrimSpace(cmp.Or(p.DisplayName, p.Name)) }

// Event builds p.
func (p Profile) Event() *Event { return New(kind.Profile, encode(p)) }

// ReadProfile reads a kind.Profile event.
func ReadProfile(e *Event) (Profile, error) {
	var p Profile
	if err := decode(e, &p); err != nil {
		return Profile{}, err
	}
	if a, err := e.Attestation(); err == nil && a != nil && a.Verify(e.PubKey) == nil && a.Covers(e) {
		p.Owner = a.Owner
	}
	return p, nil
}

// CleanName returns a typed name with its spaces tidied.
func CleanName(name string) (string, error) {
	name = strings.Join(strings.Fields(strings.ToValidUTF8(name, "")), " ")
	switch {
	case name == "":
		return "", fault.New(fault.ErrInvalid, "The name is empty.", "Type one.")
	case utf8.RuneCountInString(name) > MaxName:
		return "", fault.New(fault.ErrInvalid, fmt.Sprintf("A name has at most %d characters.", MaxName), "Shorten it.")
	}
	return name, nil
}
