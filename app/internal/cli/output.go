package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"buzz/core/event"
)

// print writes a result as one line of JSON.
func (s *session) print(v any) error { return encoder(s.cmd.OutOrStdout()).Encode(v) }

func encoder(w io.Writer) *json.Encoder {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc
}

// each converts the items of a list. The result is never nil, so it prints as [].
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// list returns items in a form that prints as [] when there are none.
func list[T any](items []T) []T { return append([]T{}, items...) }

// printEvents writes events in the chosen format.
func (s *session) printEvents(events []*event.Event) error {
	type compact struct {
		ID        event.ID `json:"id"`
		Content   string   `json:"content"`
		CreatedAt int64    `json:"created_at"`
	}
	if s.compact {
		return s.print(each(events, func(e *event.Event) compact { return compact{e.ID, e.Content, e.CreatedAt} }))
	}
	return s.print(list(events))
}

// printText writes text, which ends in a line break whether or not it has one.
func (s *session) printText(text string) error {
	_, err := fmt.Fprintln(s.cmd.OutOrStdout(), strings.TrimSuffix(text, "\n"))
	return err
}

// listOf returns a list of v alone, or nil if v is zero.
func listOf[T comparable](v T) []T {
	var zero T
	if v == zero {
		return nil
	}
	return []T{v}
}

// orNull has the zero value printed as null.
func orNull[T comparable](v T) *T {
	if listOf(v) == nil {
		return nil
	}
	return &v
}

// unwritable words the failure to write a file, if there was one.
func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return usage(fmt.Sprintf("The file can't be written: %v.", withoutPath(err)), "Check its folder.")
}
