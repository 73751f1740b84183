package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

const counting = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) `

func newQuery(t *testing.T) Query {
	t.Helper()
	path := filepath.Join(t.TempDir(), "crawl.db")
	if err := store.Update(path, func(c *store.Conn) { c.Exec(`INSERT INTO rule_run VALUES ('A', 'ran', NULL, '', '')`) }); err != nil {
		t.Fatal(err)
	}
	return Query{Path: path, MaxBytes: 100, Timeout: time.Minute}
}

func TestNothingIsWritten(t *testing.T) {
	q := newQuery(t)
	other := filepath.Join(filepath.Dir(q.Path), "other.db")
	before, _ := os.ReadFile(q.Path)
	for _, q.SQL = range []string{
		`DELETE FROM rule_run`, `DELETE FROM pages`, `DROP VIEW pages`, `CREATE TEMP TABLE t (a)`, `BEGIN`, `-- nothing`,
		`SELECT 1; PRAGMA query_only = 0; DELETE FROM rule_run`, `WITH x AS (SELECT 1) UPDATE rule_run SET state = '' RETURNING 1`,
		`ATTACH '` + other + `' AS o`, `VACUUM INTO '` + other + `'`, `PRAGMA hard_heap_limit = 0`, `SELECT * FROM sqlite_dbpage`,
	} {
		if _, err := Run(t.Context(), q); err == nil || err.Error() != errWrite.Error() {
			t.Errorf("%s: got %v", q.SQL, err)
		}
	}
	after, _ := os.ReadFile(q.Path)
	if _, err := os.Stat(other); err == nil || !bytes.Equal(before, after) {
		t.Error("a file was written")
	}
}

func TestRowsArePaged(t *testing.T) {
	q := newQuery(t)
	for _, c := range []struct {
		sql          string
		offset, size int
		want         string
	}{
		{`SELECT rule, reason, 1.5, x'0102', 1e999 FROM rule_runs;`, 0, 100, `[["A" null 1.5 "(blob of 2 bytes)" "+Inf"]] 1`},
		{counting + `SELECT i FROM n LIMIT 500`, 7, 4, `[[8] [9] [10]] 500`},
		{counting + `SELECT i FROM n`, 0, 1, `[[1]] -1`},
		{`SELECT name FROM pragma_table_info('rule_runs') LIMIT 1`, 0, 100, `[["rule"]] 1`},
	} {
		q.SQL, q.Offset, q.MaxBytes = c.sql, c.offset, c.size
		if r, err := Run(t.Context(), q); fmt.Sprintf("%s %d", r.Rows, r.Total) != c.want {
			t.Errorf("%s: got %s %d, %v; want %s", c.sql, r.Rows, r.Total, err, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	q := newQuery(t)
	for _, c := range []struct {
		sql, want string
		timeout   time.Duration
	}{
		// One quick row and then none: an interrupt inside SQLite would miss this.
		{counting + `SELECT i FROM n WHERE i = 1`, "stopped after the limit", 500 * time.Millisecond},
		{counting + `SELECT zeroblob(20e6) || i AS b FROM n ORDER BY b`, "MiB of memory", time.Minute},
		{`SELECT "misspelt" FROM pages`, "no such column", time.Minute},
		{"SELECT 1" + strings.Repeat(" ", maxSQLBytes), "longer than the limit", time.Minute},
	} {
		q.SQL, q.Timeout = c.sql, c.timeout
		if _, err := Run(t.Context(), q); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s: got %v, want %q", c.sql, err, c.want)
		}
	}
}
