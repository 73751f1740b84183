package sandbox

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"modernc.org/libc"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

const (
	maxHeapBytes  = 256 << 20
	maxValueBytes = 32 << 20
	maxColumns    = 100
	// countingTime is spent on counting the rows beyond those returned.
	countingTime = 2 * time.Second
)

var errWrite = errors.New("only reading is allowed; write one SELECT over the views")

func init() {
	if os.Getenv(childVariable) == "" {
		return
	}
	var c child
	if err := json.NewDecoder(os.Stdin).Decode(&c.Query); err != nil {
		c.answer(err)
	}
	time.AfterFunc(c.Timeout+time.Second, func() { os.Exit(1) }) // in case the parent was killed
	c.answer(c.run(context.Background()))
}

type child struct {
	Query
	once   sync.Once
	result Result
	denied bool
}

// answer ends the process.
func (c *child) answer(err error) {
	switch e, _ := errors.AsType[*sqlite.Error](err); {
	case err == nil:
	case c.denied, e != nil && e.Code()&0xff == sqlite3.SQLITE_READONLY, strings.Contains(err.Error(), "cannot modify"):
		c.result.Error = errWrite.Error()
	case e != nil && (e.Code() == sqlite3.SQLITE_NOMEM || e.Code() == sqlite3.SQLITE_TOOBIG):
		c.result.Error = fmt.Sprintf("the query passed the limit of %d MiB of memory, or %d MiB for one value; narrow it with WHERE",
			maxHeapBytes>>20, maxValueBytes>>20)
	default:
		c.result.Error = strings.TrimSuffix(strings.TrimPrefix(err.Error(), "SQL logic error: "), " (1)")
	}
	c.send(c.result)
}

func (c *child) send(result Result) {
	c.once.Do(func() {
		out := json.NewEncoder(os.Stdout)
		out.SetEscapeHTML(false)
		if out.Encode(result) != nil {
			os.Exit(1)
		}
		os.Exit(0)
	})
}

func (c *child) run(ctx context.Context) error {
	conn, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	rows, err := conn.QueryContext(ctx, c.SQL)
	if err != nil {
		return err
	}
	defer rows.Close()
	if c.result.Columns, err = rows.Columns(); err != nil {
		return err
	}
	if len(c.result.Columns) == 0 {
		return errWrite
	}
	for size := 0; rows.Next(); c.result.Total++ {
		if c.result.Total < c.Offset || size > c.MaxBytes {
			continue
		}
		row, err := c.scan(rows)
		if err != nil {
			return err
		}
		c.result.Rows = append(c.result.Rows, row)
		for _, cell := range row {
			size += len(cell) + len(",")
		}
		if size > c.MaxBytes {
			uncounted := Result{Columns: c.result.Columns, Rows: c.result.Rows, Total: -1}
			time.AfterFunc(countingTime, func() { c.send(uncounted) })
		}
	}
	return rows.Err()
}

func (c *child) connect(ctx context.Context) (*sql.Conn, error) {
	// hard_heap_limit needs the statistics, which can only be turned on first thing.
	tls := libc.NewTLS()
	args := libc.NewVaList(int32(1))
	if code := sqlite3.Xsqlite3_config(tls, sqlite3.SQLITE_CONFIG_MEMSTATUS, args); code != sqlite3.SQLITE_OK {
		return nil, fmt.Errorf("limit SQLite's memory: code %d", code)
	}
	// Temporary tables stay in memory, where the limit covers them. Without
	// _dqs=0, a mistyped "column" would come back as a string.
	db, err := store.OpenReadOnly(ctx, c.Path, "_defensive=1", "_dqs=0", "_pragma=query_only(1)", "_pragma=temp_store(MEMORY)",
		fmt.Sprintf("_pragma=hard_heap_limit(%d)", maxHeapBytes))
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	for limit, value := range map[int]int{
		sqlite3.SQLITE_LIMIT_ATTACHED: 0, sqlite3.SQLITE_LIMIT_LENGTH: maxValueBytes, sqlite3.SQLITE_LIMIT_COLUMN: maxColumns,
	} {
		if _, err := sqlite.Limit(conn, limit, value); err != nil {
			return nil, err
		}
	}
	return conn, conn.Raw(func(driverConn any) error {
		return driverConn.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(c.authorize)
	})
}

func (c *child) authorize(action sqlite.AuthorizerActionCode, name, _, _, _ string) sqlite.AuthorizerReturnCode {
	switch {
	case action == sqlite.AuthSelect, action == sqlite.AuthFunction, action == sqlite.AuthRecursive,
		action == sqlite.AuthRead && name != "sqlite_dbpage",
		action == sqlite.AuthPragma && slices.Contains([]string{"table_info", "table_list"}, name):
		return sqlite.AuthorizerOK
	}
	c.denied = true
	return sqlite.AuthorizerDeny
}

func (c *child) scan(rows *sql.Rows) ([]json.RawMessage, error) {
	values := make([]any, len(c.result.Columns))
	for i := range values {
		values[i] = &values[i]
	}
	if err := rows.Scan(values...); err != nil {
		return nil, err
	}
	row := make([]json.RawMessage, len(values))
	for i, value := range values {
		switch v := value.(type) {
		case []byte:
			value = fmt.Sprintf("(blob of %d bytes)", len(v))
		case string:
			value = v[:min(len(v), c.MaxBytes+1)] // the rest could not be shown
		case float64:
			if math.IsInf(v, 0) {
				value = fmt.Sprint(v)
			}
		}
		row[i], _ = json.Marshal(value) // every other value has a JSON form
	}
	return row, nil
}
