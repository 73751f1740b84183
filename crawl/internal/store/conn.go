package store

import (
	"context"
	"database/sql"
	"errors"
	"iter"
)

// A Conn is the one connection that writes a crawl. It is always in a
// transaction. After its first error it does nothing, and [Conn.Commit] returns
// that error, so callers need not check each statement.
type Conn struct {
	db    *sql.DB
	conn  *sql.Conn
	ctx   context.Context
	stmts map[string]*sql.Stmt
	err   error
}

// Err returns the first error.
func (c *Conn) Err() error { return c.err }

func (c *Conn) prepare(query string) *sql.Stmt {
	stmt := c.stmts[query]
	if stmt == nil && c.err == nil {
		if stmt, c.err = c.conn.PrepareContext(c.ctx, query); c.err == nil {
			c.stmts[query] = stmt
		}
	}
	return stmt
}

// Exec runs a statement and returns the id of the last row inserted.
func (c *Conn) Exec(query string, args ...any) int64 {
	stmt := c.prepare(query)
	if c.err != nil {
		return 0
	}
	result, err := stmt.ExecContext(c.ctx, args...)
	if c.err = err; err != nil {
		return 0
	}
	id, _ := result.LastInsertId() // this driver never fails here
	return id
}

// Try runs a statement whose own failure is to spare the transaction.
// Any other failure is kept, as by [Conn.Exec].
func (c *Conn) Try(query string, args ...any) (err error) {
	sound := c.err == nil
	if c.Exec(query, args...); sound && isStatementError(c.err) {
		err, c.err = c.err, nil
	}
	return err
}

// A Row is the current row of a query.
type Row struct {
	c    *Conn
	rows *sql.Rows
}

// Scan copies the row's columns.
func (r Row) Scan(dest ...any) {
	if err := r.rows.Scan(dest...); r.c.err == nil {
		r.c.err = err
	}
}

// Rows runs a query.
func (c *Conn) Rows(query string, args ...any) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		stmt := c.prepare(query)
		if c.err != nil {
			return
		}
		rows, err := stmt.QueryContext(c.ctx, args...)
		if c.err = err; err != nil {
			return
		}
		defer rows.Close()
		for c.err == nil && rows.Next() {
			if !yield(Row{c, rows}) {
				return
			}
		}
		if c.err == nil {
			c.err = rows.Err()
		}
	}
}

// Value returns the first value that a query gives, or zero.
func Value[T int | int64 | bool | string](c *Conn, query string, args ...any) T {
	var value sql.Null[T]
	for row := range c.Rows(query, args...) {
		row.Scan(&value)
		break
	}
	return value.V
}

// Interruptibly runs work with statements that end when ctx does. Others are
// never interrupted, which also saves a goroutine for each.
func (c *Conn) Interruptibly(ctx context.Context, work func()) {
	c.ctx = ctx
	defer func() { c.ctx = context.Background() }()
	work()
}

// Commit ends the transaction and begins the next.
func (c *Conn) Commit() error {
	c.Exec(`COMMIT`)
	c.Exec(`BEGIN IMMEDIATE`)
	return c.err
}

// Close drops what was not committed.
func (c *Conn) Close() error {
	var errs []error
	for _, stmt := range c.stmts {
		errs = append(errs, stmt.Close())
	}
	if c.conn != nil {
		_ = c.conn.Close() // an interrupted one has closed itself
	}
	return errors.Join(append(errs, c.db.Close())...)
}

// OrNull stores a zero value as NULL.
func OrNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
