// Package workspacetest fills a workspace's cache for benchmarks, far faster
// than a relay could.
package workspacetest

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"time"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/workspace/internal/cache"
)

// Words to search a seeded history for.
const (
	RareWord   = "zeppelin" // in one message
	CommonWord = "checkout" // in one of every seven
)

var texts = []string{
	"The build is green again.",
	"Can someone look at the **checkout** error before lunch? It started after the last deploy and only affects orders with a voucher.",
	"It fails in `orders/store.go:112` with ECONNRESET.",
	"Three things for today:\n\n- ship the release\n- answer the auditors\n- book the room",
	"```go\nif err := store.Save(ctx, order); err != nil {\n\treturn err\n}\n```",
	"Thanks, that fixed it 🎉",
	"The notes are at https://example.com/notes/weekly if anyone missed the call.",
}

// Seed writes a history that has been read into the cache at path, as me sees
// it. The events are unsigned. Channels are called channel-000 and so on, and
// share the messages equally; one message in ten is a reply.
func Seed(ctx context.Context, path string, me, relay event.PubKey, channels, messages int) ([]event.ChannelID, error) {
	c, err := cache.Open(ctx, path, me, func(*sql.Tx) error { return nil })
	if err != nil {
		return nil, err
	}
	defer c.Close()
	ids := make([]event.ChannelID, channels)
	return ids, c.Write(ctx, func(tx *sql.Tx) (failed error) {
		var batch []*event.Event
		flush := func() {
			if failed == nil {
				_, failed = c.Store(ctx, tx, batch...)
			}
			batch = nil
		}
		store := func(author event.PubKey, e *event.Event) *event.Event {
			e.PubKey = author
			hash := e.Hash()
			e.ID = event.ID(hex.EncodeToString(hash[:]))
			if batch = append(batch, e); len(batch) == 5000 {
				flush()
			}
			return e
		}
		members := []event.Member{{PubKey: me, Role: event.RoleOwner}}
		for i := range 20 {
			members = append(members, event.Member{PubKey: event.PubKey(fmt.Sprintf("%064x", i+1)), Role: event.RoleMember})
		}
		for i, m := range members {
			store(m.PubKey, event.Profile{DisplayName: fmt.Sprintf("Member %d", i)}.Event())
		}
		for i := range ids {
			ids[i] = event.NewChannelID()
			store(relay, event.Channel{ID: ids[i], Name: fmt.Sprintf("channel-%03d", i)}.Info())
			store(relay, event.ChannelMembers(ids[i], members))
			if _, err := c.Follow(ctx, tx, ids[i]); err != nil {
				return err
			}
		}
		random, last := rand.New(rand.NewPCG(1, 2)), make([]event.ID, channels)
		for i := range messages {
			m := event.Message{Channel: ids[i%channels], Text: texts[random.IntN(len(texts))]}
			if i == messages/2 {
				m.Text += " " + RareWord
			}
			if random.IntN(10) == 0 {
				m.Thread = event.InThread(last[i%channels])
			}
			e, err := m.Event()
			if err != nil {
				return err
			}
			e = store(members[random.IntN(len(members))].PubKey, e.At(time.Now().Add(time.Duration(i-messages)*10*time.Second)))
			if m.Thread.Root == "" {
				last[i%channels] = e.ID
			}
		}
		if flush(); failed == nil {
			_, failed = c.Advance(ctx, tx, ids, client.Cursor{Complete: true})
		}
		return failed
	})
}
