package crawl

import (
	"context"
	"encoding/json"
	"time"

	"github.com/sitesonde/sitesonde/crawl/internal/sandbox"
)

const queryTimeout = 10 * time.Second

// A Table is a run of a query's rows. Cells are JSON numbers, strings or null.
type Table struct {
	Columns []string
	Rows    [][]json.RawMessage
	// Total counts all the query's rows, or is -1 when there were too many to count.
	Total int
}

// Query runs anyone's SQL on a crawl's views: read-only, in a child process, and
// within 10 seconds and 256 MiB. It skips offset rows, and returns rows until
// they pass maxBytes.
func (e *Engine) Query(ctx context.Context, id, sql string, offset, maxBytes int) (Table, error) {
	c, err := e.Open(ctx, id)
	if err != nil {
		return Table{}, err
	}
	c.Close()
	r, err := sandbox.Run(ctx, sandbox.Query{Path: c.folder.database(), SQL: sql, Offset: offset, MaxBytes: maxBytes, Timeout: queryTimeout})
	if err != nil {
		return Table{}, &QueryError{err}
	}
	return Table{Columns: r.Columns, Rows: r.Rows, Total: r.Total}, nil
}

// A QueryError is a fault of the SQL, as opposed to one of the crawl.
type QueryError struct{ err error }

func (e *QueryError) Error() string { return "sql: " + e.err.Error() }
func (e *QueryError) Unwrap() error { return e.err }
