package workspace_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"buzz/core/database"
	"buzz/core/event"
	"buzz/core/workspace"
)

func TestDamagedCacheIsRebuiltAndUnsentWorkSurvives(t *testing.T) {
	const page = 4096
	for name, damage := range map[string]func(raw []byte) []byte{
		"header":    func(raw []byte) []byte { return append([]byte("not a database at all"), raw[21:]...) },
		"cut short": func(raw []byte) []byte { return raw[:3*page] },
		"a page of messages": func(raw []byte) []byte {
			at := bytes.LastIndex(raw, []byte(`"content":"message 7`)) / page * page
			return slices.Concat(raw[:at], bytes.Repeat([]byte{0xff}, page), raw[at+page:])
		},
		"one event": func(raw []byte) []byte {
			return bytes.ReplaceAll(raw, []byte(`"content":"message 7`), []byte(`"content"!"message 7`))
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t)
			var want []string
			for i := range 10 {
				want = append(want, p.ana.Say(p.ops, fmt.Sprint("message ", i)).Content)
			}
			a := p.open(t, p.ben)
			a.shows(in(p.ops), want...)
			p.Stop()
			a.send(in(p.ops), "unsent")
			a.check(a.SetDraft(t.Context(), in(p.ops), "half a thought"))
			a.stop()
			raw, err := os.ReadFile(a.config.Path)
			a.check(err)
			a.check(os.WriteFile(a.config.Path, damage(raw), 0o600))

			p.Restart()
			a.restart()
			a.await("the history", func() bool {
				page, err := a.Messages(t.Context(), workspace.Range{Place: in(p.ops), Before: 100})
				return err == nil && slices.Equal(texts(page.Messages), append(want, "unsent")) && !page.Messages[10].Pending
			})
			if draft, _ := a.Draft(t.Context(), in(p.ops)); draft != "half a thought" || len(onRelay(p.ana, p.ops)) != 11 {
				t.Errorf("the draft is %q, and the relay has %q", draft, onRelay(p.ana, p.ops))
			}
		})
	}
}

// formatOne returns Ben's app, stopped, with a cache of format 1 in which some SQL has been run.
func formatOne(t *testing.T, change string) (pair, *app) {
	p := newPair(t)
	a := p.open(t, p.ben)
	a.stop()
	a.config.Path = strings.Replace(a.config.Path, "cache.db", "earlier.db", 1)
	schema, err := os.ReadFile("internal/cache/migrations/1_cache.sql")
	a.check(err)
	db, err := database.Open(t.Context(), a.config.Path, fstest.MapFS{"1_cache.sql": {Data: schema}})
	a.check(err)
	read, unread := p.ana.Say(p.ops, "read walrus"), p.ana.Say(p.ops, "unread", p.ben)
	p.ana.Publish(event.Canvas{Channel: p.ops, Text: "a canvas from before"}.Event(nil))
	listing, err := p.ben.Client.Channel(t.Context(), p.ops)
	a.check(err)
	waiting, err := event.Message{Channel: p.ops, Text: "unsent"}.Event()
	a.check(err)
	a.check(db.Write(t.Context(), func(tx *sql.Tx) error {
		insert := func(query string, e *event.Event, args ...any) {
			raw, _ := json.Marshal(e)
			_, err := tx.Exec(query, append(args, string(raw))...)
			a.check(err)
		}
		for state, e := range map[int]*event.Event{0: read, 2: unread} {
			insert(`INSERT INTO events VALUES (?, 9, ?, ?, ?, 1, '', '', ?, ?)`, e, e.ID, e.PubKey, p.ops, e.Time().UnixMicro(), state)
		}
		for _, e := range listing.Events {
			insert(`INSERT INTO directory VALUES (?, ?, ?, ?, ?, ?)`, e, e.Kind, e.PubKey, p.ops, e.CreatedAt, e.ID)
		}
		insert(`INSERT INTO outbox (id, event) VALUES (?, ?)`, p.ben.Key.Sign(waiting), waiting.ID)
		_, err := tx.Exec(`INSERT INTO drafts VALUES (?1, '', 'draft'); INSERT INTO streams VALUES (?1, 1000, 0, 1); UPDATE community SET since = ?2`+change,
			p.ops, time.Now().Add(-time.Hour).UnixMicro())
		return err
	}))
	a.check(db.Close())
	return p, a
}

func TestDamagedCacheOfFormatOneKeepsUnsentWork(t *testing.T) {
	p, a := formatOne(t, `; UPDATE events SET event = '{'`)
	a.restart()
	a.shows(in(p.ops), "read walrus", "unread", "unsent")
	if draft, _ := a.Draft(t.Context(), in(p.ops)); draft != "draft" {
		t.Errorf("the draft is %q", draft)
	}
}

func TestCacheOfFormatOneOpensWhole(t *testing.T) {
	p, a := formatOne(t, "")
	p.Stop()
	a.restart()
	draft, _ := a.Draft(t.Context(), in(p.ops))
	if got := texts(a.page(in(p.ops)).Messages); draft != "draft" || !slices.Equal(got, []string{"read walrus", "unread", "unsent"}) {
		t.Errorf("offline, the draft is %q and the page %q", draft, got)
	}
	a.counts(p.ops, 1, 1)
	a.finds("walrus", "read walrus")
	p.Restart()
	a.shows(in(p.ops), "read walrus", "unread", "unsent")
	a.finds("has:canvas", "a canvas from before")
}
