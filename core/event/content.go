package event

import (
	"encoding/json"
	"fmt"
	"strings"

	"buzz/core/kind"
)

// encode returns v as an event's content. It is given only plain structs,
// which always marshal.
func encode[T any](v T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// decode reads e's content into v.
func decode[T any](e *Event, v *T) error {
	if err := json.Unmarshal([]byte(e.Content), v); err != nil {
		return invalid(fmt.Sprintf("content of kind %d is not the expected JSON", e.Kind))
	}
	return nil
}

// Fields are the members of the JSON object in an event's content. Clients add
// their own, which a change must not lose.
type Fields map[string]json.RawMessage

// ReadFields reads the content of e, which may be nil. What is no object has no fields.
func ReadFields(e *Event) Fields {
	var f Fields
	if e == nil || decode(e, &f) != nil || f == nil {
		return Fields{}
	}
	return f
}

// Set gives a field a text, or removes it if that is empty.
func (f Fields) Set(name, text string) {
	if f[name] = json.RawMessage(encode(text)); text == "" {
		delete(f, name)
	}
}

// Event builds an event of kind k whose content is f.
func (f Fields) Event(k kind.Kind) *Event { return New(k, encode(f)) }
