// Package store keeps a crawl in one SQLite file: its schema, its one writer,
// the lock that makes it the only one, and read-only access for everyone else.
package store

import (
	"context"
	"database/sql"
	_ "embed" // for the schema
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

//go:embed format1.sql
var format1 string

// migrations[n] turns format n into format n+1; format 0 is an empty file. A
// released step never changes.
var migrations = []string{format1}

// applicationID is "sond" in ASCII. It marks a file as ours.
const applicationID = 0x736f6e64

// ErrOlderFormat says that a file must be opened for writing, which migrates it,
// before it can be read.
var ErrOlderFormat = errors.New("stored in an older format")

// open takes SQLite's URI parameters, which it ignores without the file: prefix.
func open(path, params string) *sql.DB {
	path = filepath.ToSlash(path)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path // a Windows drive
	}
	uri := url.URL{Scheme: "file", Path: path, RawQuery: params}
	db, _ := sql.Open("sqlite", uri.String()) // fails only for an unknown driver
	return db
}

type rowQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// formatOf returns a file's format, or an error if this release cannot use it.
func formatOf(ctx context.Context, db rowQuerier) (int, error) {
	var format, application int
	err := db.QueryRowContext(ctx, `SELECT * FROM pragma_user_version, pragma_application_id`).Scan(&format, &application)
	switch {
	case err != nil:
		return 0, err
	case format > 0 && application != applicationID:
		return 0, errors.New("not a sitesonde file")
	case format > len(migrations):
		return 0, fmt.Errorf("stored in format %d, and this release reads up to %d; upgrade sitesonde", format, len(migrations))
	}
	return format, nil
}

// OpenReadOnly opens a crawl for reading, also while it is being written.
// It takes further URI parameters for the driver.
func OpenReadOnly(ctx context.Context, path string, params ...string) (*sql.DB, error) {
	db := open(path, strings.Join(append(params, "mode=ro", "_pragma=busy_timeout(5000)"), "&"))
	format, err := formatOf(ctx, db)
	if err == nil && format < len(migrations) {
		err = ErrOlderFormat
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Open opens a crawl for writing, creating or migrating it as needed, and
// begins a transaction. The caller holds the crawl's [Lock].
func Open(path string) (*Conn, error) {
	c := &Conn{
		db:    open(path, "_pragma=busy_timeout(5000)&_pragma=synchronous(NORMAL)&_pragma=cache_size(-32000)"),
		ctx:   context.Background(),
		stmts: map[string]*sql.Stmt{},
	}
	var format int
	if c.conn, c.err = c.db.Conn(c.ctx); c.err == nil {
		format, c.err = formatOf(c.ctx, c.conn)
	}
	c.Exec(`PRAGMA journal_mode = WAL`)
	c.Exec(`BEGIN IMMEDIATE`)
	for ; format < len(migrations); format++ {
		c.Exec(migrations[format])
		c.Exec(fmt.Sprintf(`PRAGMA user_version = %d; PRAGMA application_id = %d`, format+1, applicationID))
	}
	if c.err != nil {
		return nil, errors.Join(c.err, c.Close())
	}
	return c, nil
}

// Update opens a crawl as [Open] does, commits what write does, and closes it.
func Update(path string, write func(*Conn)) error {
	c, err := Open(path)
	if err != nil {
		return err
	}
	write(c)
	return errors.Join(c.Commit(), c.Close())
}
