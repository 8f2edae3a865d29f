package database_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"testing"
	"testing/fstest"

	"buzz/core/database"
	"buzz/core/fault"
)

func TestFormatsMoveForwardOnly(t *testing.T) {
	first := &fstest.MapFile{Data: []byte("-- +goose Up\nCREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept');")}
	old := fstest.MapFS{"1_notes.sql": first}
	current := fstest.MapFS{"1_notes.sql": first, "2_done.sql": {Data: []byte("-- +goose Up\nALTER TABLE notes ADD done INTEGER DEFAULT 7;")}}
	path := filepath.Join(t.TempDir(), "Ana's 100% #1 folder?", "notes.db")
	for _, step := range []struct {
		migrations fstest.MapFS
		query      string
		want       string
	}{
		{old, `SELECT text FROM notes`, "kept"},
		{current, `SELECT text || done FROM notes`, "kept7"},
	} {
		db, err := database.Open(t.Context(), path, step.migrations)
		if err != nil {
			t.Fatal(err)
		}
		undone := errors.New("undone")
		if err := db.Write(t.Context(), func(tx *sql.Tx) error {
			_, err := tx.Exec(`DELETE FROM notes`)
			return errors.Join(err, undone)
		}); !errors.Is(err, undone) {
			t.Fatal(err)
		}
		var got string
		if err := errors.Join(db.Reader.QueryRow(step.query).Scan(&got), db.Close()); err != nil || got != step.want {
			t.Errorf("got %q, %v; want %q", got, err, step.want)
		}
	}
	if _, err := database.Open(t.Context(), path, old); !errors.Is(err, fault.ErrTooNew) {
		t.Errorf("an older release opening it: %v", err)
	}
}
