package provider

import (
	"cmp"
	"crypto/rand"
	"strings"
)

// callBuilder joins the pieces in which tool calls are streamed.
type callBuilder struct {
	all     []*partialCall
	byIndex map[int64]*partialCall
}

type partialCall struct {
	id, name string
	args     strings.Builder
}

// add takes a piece of the call at index. A new ID starts a new call, because
// some compatible servers give every call the same index.
func (b *callBuilder) add(index int64, id, name, args string) {
	c := b.byIndex[index]
	if c == nil || id != "" && name != "" && id != c.id {
		c = &partialCall{id: id}
		if b.byIndex == nil {
			b.byIndex = map[int64]*partialCall{}
		}
		b.byIndex[index] = c
		b.all = append(b.all, c)
	}
	c.name = cmp.Or(c.name, name)
	c.args.WriteString(args)
}

// calls returns the finished calls, each with an ID and arguments.
func (b *callBuilder) calls() []Call {
	var calls []Call
	for _, c := range b.all {
		calls = append(calls, Call{
			ID:   cmp.Or(c.id, "call_"+rand.Text()),
			Name: c.name,
			Args: cmp.Or(strings.TrimSpace(c.args.String()), "{}"),
		})
	}
	return calls
}
