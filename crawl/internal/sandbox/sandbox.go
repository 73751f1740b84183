// Package sandbox runs a user's SQL on a crawl in a child process, read-only and
// bounded in time and memory. SQLite's limits on memory hold for a whole
// process, and a deadline stops it only before its first row, so inside the
// server a bad query could starve a crawl.
//
// The child is this same executable, which becomes one at start-up when it finds
// childVariable in its environment. That works in any program that imports this
// package, tests included.
package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

const (
	childVariable = "SITESONDE_INTERNAL_QUERY"
	maxSQLBytes   = 100_000
)

// slots bounds the children that run at once.
var slots = make(chan struct{}, 4)

// A Query asks for a page of one statement's rows.
type Query struct {
	Path     string
	SQL      string
	Offset   int
	MaxBytes int // rows are returned until their JSON passes this size
	Timeout  time.Duration
}

// A Result is a page of rows, whose cells are JSON numbers, strings or null.
type Result struct {
	Columns []string
	Rows    [][]json.RawMessage
	// Total counts all the statement's rows. It is -1 when there are more than
	// were returned and counting them took too long.
	Total int
	Error string
}

// Run runs a query. Its errors are meant for the query's author.
func Run(ctx context.Context, q Query) (Result, error) {
	if len(q.SQL) > maxSQLBytes {
		return Result{}, errors.New("the statement is longer than the limit of 100,000 bytes")
	}
	executable, err := os.Executable()
	if err != nil {
		return Result{}, fmt.Errorf("find this program to run the query in: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, q.Timeout)
	defer cancel()
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-limited.Done():
		return Result{}, errors.New("other queries kept the server busy; try again")
	}

	request, _ := json.Marshal(q) // plain fields cannot fail
	child := exec.CommandContext(limited, executable)
	child.Env, child.Stdin = append(os.Environ(), childVariable+"=1"), bytes.NewReader(request)
	output, err := child.Output()
	var result Result
	switch {
	case ctx.Err() != nil:
		return result, ctx.Err()
	case limited.Err() != nil:
		return result, fmt.Errorf("the query was stopped after the limit of %s; narrow it with WHERE or LIMIT, and join on url", q.Timeout)
	case err != nil:
		return result, fmt.Errorf("the query's process failed: %w", err)
	}
	if err := json.Unmarshal(output, &result); err != nil {
		return result, fmt.Errorf("read the query's result: %w", err)
	}
	if result.Error != "" {
		return Result{}, errors.New(result.Error)
	}
	return result, nil
}
