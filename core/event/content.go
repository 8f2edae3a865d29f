package event

import (
	"encoding/json"
	"fmt"
	"strings"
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
