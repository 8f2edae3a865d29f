package database_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"buzz/core/database"
)

// Before 3.51.3, a checkpoint that raced with a write could corrupt a WAL database.
func TestSQLiteIsSafeInWALMode(t *testing.T) {
	migrations := fstest.MapFS{"1_empty.sql": {Data: []byte("-- +goose Up\nSELECT 1;")}}
	db, err := database.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"), migrations)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var text string
	if err := db.Reader.QueryRow(`SELECT sqlite_version()`).Scan(&text); err != nil {
		t.Fatal(err)
	}
	version := make([]int, 3)
	if _, err := fmt.Sscanf(text, "%d.%d.%d", &version[0], &version[1], &version[2]); err != nil {
		t.Fatal(err)
	}
	if slices.Compare(version, []int{3, 51, 3}) < 0 {
		t.Errorf("SQLite is %s, want 3.51.3 or later", text)
	}
}
