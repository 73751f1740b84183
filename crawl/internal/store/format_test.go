package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, path, statement string) {
	t.Helper()
	if err := Update(path, func(c *Conn) { c.Exec(statement) }); err != nil {
		t.Fatal(err)
	}
}

func withMigration(t *testing.T, step string) (undo func()) {
	t.Helper()
	released := migrations
	migrations = append(migrations[:len(migrations):len(migrations)], step)
	undo = func() { migrations = released }
	t.Cleanup(undo)
	return undo
}

func TestMigration(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a?b#c %41.db")
	write(t, path, `INSERT INTO seed_list VALUES ('kept')`)

	undo := withMigration(t, `DELETE FROM seed_list; nonsense`)
	if _, err := Open(path); err == nil {
		t.Fatal("a broken step succeeded")
	}
	undo()

	undo = withMigration(t, `ALTER TABLE seed_list ADD COLUMN note TEXT DEFAULT ' and added'`)
	if _, err := OpenReadOnly(t.Context(), path); !errors.Is(err, ErrOlderFormat) {
		t.Fatalf("before migrating: %v", err)
	}
	write(t, path, `SELECT 1`)
	db, err := OpenReadOnly(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	var got string
	if err := errors.Join(db.QueryRowContext(t.Context(), `SELECT urls || note FROM seed_list`).Scan(&got), db.Close()); got != "kept and added" {
		t.Errorf("after migrating: %q, %v", got, err)
	}

	undo() // to an older release, the file is now from the future
	before, _ := os.ReadFile(path)
	_, readErr := OpenReadOnly(t.Context(), path)
	_, writeErr := Open(path)
	for _, err := range []error{readErr, writeErr} {
		if err == nil || !strings.Contains(err.Error(), "upgrade sitesonde") {
			t.Errorf("a newer format gave %v", err)
		}
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Error("a file of a newer format was changed")
	}
}

func TestCacheKeepsWhatIsInUse(t *testing.T) {
	var c cache[int, int]
	c.put(-1, 7)
	for i := range 3 * generation {
		c.put(i, i)
		if value, _ := c.get(-1); value != 7 {
			t.Fatalf("lost an entry in use after %d others", i)
		}
	}
	if size := len(c.young) + len(c.old); size > 2*generation {
		t.Errorf("holds %d entries", size)
	}
}
