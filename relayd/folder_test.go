package relayd_test

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/coder/websocket"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/fault"
	"buzz/core/identity"
	"buzz/relayd"
	"buzz/relayd/relaytest"
)

// openDatabase opens a relay's database behind its back.
func openDatabase(t *testing.T, dir string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(dir, "relay.db"))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func alter(t *testing.T, dir, statement string) {
	t.Helper()
	db := openDatabase(t, dir)
	_, err := db.Exec(statement)
	must(t, errors.Join(err, db.Close()))
}

func failsAs(t *testing.T, what string, err, class error) {
	t.Helper()
	if !errors.Is(err, class) {
		t.Fatalf("%s: got %v, want an error of class %q", what, err, class)
	}
}

func TestRelayDescribesItself(t *testing.T) {
	relay := relaytest.Start(t, relaytest.Named("Acme"))
	info, err := relay.Owner.Client.Info(t.Context())
	must(t, err)
	equal(t, "NIP-11", info, client.Info{Name: "Acme", PubKey: relay.PubKey, Extensions: []client.Extension{client.Resume, client.Turns}})
	equal(t, "health", call(t, http.MethodGet, relay.Address.String()+"/health", "", nil), "200 ok")
}

func TestKeyNameAndOwnerAreRemembered(t *testing.T) {
	relay := relaytest.Start(t, relaytest.Named("Acme"))
	w := dial(t, relay.Owner)
	relay.Stop()
	_, err := w.read()
	failsAs(t, "a socket at shutdown", err, websocket.CloseError{Code: websocket.StatusGoingAway})

	again := relaytest.Start(t, func(c *relayd.Config) { *c = relayd.Config{Dir: relay.Dir} })
	owner := again.As(relay.Owner.Key)
	info, err := owner.Client.Info(t.Context())
	must(t, err)
	equal(t, "name and key", info.Name+string(info.PubKey), "Acme"+string(relay.PubKey))
	equal(t, "roster", roster(owner), map[event.PubKey]event.Role{owner.PubKey: event.RoleOwner})
	again.Stop()

	heir := relaytest.Start(t, func(c *relayd.Config) { c.Dir = relay.Dir }).Owner
	equal(t, "with another owner", roster(heir), map[event.PubKey]event.Role{owner.PubKey: event.RoleAdmin, heir.PubKey: event.RoleOwner})
}

func TestFolderBelongsToOneRelay(t *testing.T) {
	relay := relaytest.Start(t)
	open := func(key *identity.Key) error {
		r, err := relayd.New(t.Context(), relayd.Config{Dir: relay.Dir, Key: key})
		if err == nil {
			err = r.Close()
		}
		return err
	}
	failsAs(t, "while it runs", open(nil), fault.ErrConflict)
	relay.Stop()
	failsAs(t, "with another key", open(identity.Generate()), fault.ErrConflict)

	keyFile := filepath.Join(relay.Dir, "relay-key.json")
	info, err := os.Stat(keyFile)
	must(t, err)
	equal(t, "the key file is private", info.Mode().Perm() == 0o600 || runtime.GOOS == "windows", true)
	must(t, os.Rename(keyFile, keyFile+".away"))
	failsAs(t, "without its key", open(nil), fault.ErrNotFound)
	_, err = os.Stat(keyFile)
	failsAs(t, "a new key", err, os.ErrNotExist)
	must(t, os.Rename(keyFile+".away", keyFile))
	must(t, open(nil))

	alter(t, relay.Dir, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`)
	failsAs(t, "with a newer schema", open(nil), fault.ErrTooNew)
	_, err = relayd.Verify(t.Context(), relay.Dir)
	failsAs(t, "verifying a newer schema", err, fault.ErrTooNew)
}

func TestVerifyCreatesNothing(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "absent")} {
		_, err := relayd.Verify(t.Context(), path)
		failsAs(t, path, err, fault.ErrNotFound)
	}
	entries, err := os.ReadDir(dir)
	must(t, err)
	equal(t, "files", len(entries), 0)
}

func TestVerifyNamesTheFirstBadEntry(t *testing.T) {
	relay := relaytest.Start(t)
	ops := relay.Owner.CreatePrivate("ops")
	e := relay.Owner.Say(ops, "pay 100")
	relay.Owner.Say(ops, "thanks")
	report, err := relayd.Verify(t.Context(), relay.Dir)
	must(t, err)
	equal(t, "while it runs", report, relayd.Report{Events: 8, Entries: 9})
	relay.Stop()

	row, entry := fmt.Sprintf(" WHERE id = '%s'", e.ID), " WHERE n = 8"
	for statement, want := range map[string]string{
		`UPDATE events SET body = CAST(replace(body, 'pay 100', 'pay 900') AS BLOB)`: "8: event " + string(e.ID) + " does not match its signature",
		`UPDATE events SET body = (SELECT body FROM events WHERE seq = 8)` + row:     "8: event " + string(e.ID) + " does not match its row",
		`UPDATE events SET audience = ''` + row:                                      "8: event " + string(e.ID) + " was moved",
		`UPDATE events SET body = NULL` + row:                                        "8: event " + string(e.ID) + " was erased",
		`DELETE FROM events` + row:                                                   "8: event " + string(e.ID) + " is missing",
		`UPDATE audit SET at = at + 1` + entry:                                       "8: its hash",
		`DELETE FROM audit` + entry:                                                  "8: it is missing",
		`DELETE FROM audit WHERE n >= 8`:                                             "8: it is missing, so nothing accounts for event " + string(e.ID),
		`UPDATE community SET relay = ''`:                                            "1: its hash",
	} {
		dir := filepath.Join(t.TempDir(), "copy")
		must(t, os.CopyFS(dir, os.DirFS(relay.Dir)))
		alter(t, dir, statement)
		_, err := relayd.Verify(t.Context(), dir)
		failsAs(t, statement, err, fault.ErrInvalid)
		contains(t, statement, err.Error(), "audit entry "+want)
	}
}

func TestFaultInOneEventLeavesNoTraceAndSparesTheRest(t *testing.T) {
	relay := relaytest.Start(t, func(c *relayd.Config) { c.Logger = nil })
	general := relay.Owner.CreateChannel("general")
	alter(t, relay.Dir, `CREATE TRIGGER broken BEFORE INSERT ON channel_members BEGIN SELECT RAISE(ABORT, 'disk trouble'); END`)
	w, doomed := dial(t, relay.Owner), event.Channel{ID: event.NewChannelID(), Name: "doomed"}
	events := append(messages(general, 5, 0), doomed.Create(), in(doomed.ID, 20002, ""), in(general, 9, "after"))
	for _, e := range events {
		w.send("EVENT", w.sign(e))
	}
	for i, want := range []string{"true ", "true ", "true ", "true ", "true ", "false error: internal server error", "false invalid: channel not found", "true "} {
		equal(t, "OK", w.verdict(events[i]), want)
	}
	equal(t, "messages", len(relay.Owner.Query(chat())), 6)
	_, err := relayd.Verify(t.Context(), relay.Dir)
	must(t, err)
}
