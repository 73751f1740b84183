package store

import (
	"context"
	"database/sql"
	"errors"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrLocked says that another writer, in this process or another, has the crawl.
var ErrLocked = errors.New("locked")

// A Lock is an exclusive transaction on an empty SQLite file. That works on
// every system, and a kill releases it. Only SQLite may open the file: on Unix,
// closing any other descriptor of it would drop the lock.
type Lock struct {
	db   *sql.DB
	conn *sql.Conn
}

// Acquire takes the lock at path. It waits only as long as [IsLocked] may take.
func Acquire(path string) (*Lock, error) {
	ctx := context.Background()
	l := &Lock{db: open(path, "_pragma=busy_timeout(300)&_pragma=journal_mode(OFF)")}
	var err error
	if l.conn, err = l.db.Conn(ctx); err == nil {
		_, err = l.conn.ExecContext(ctx, `BEGIN EXCLUSIVE`)
	}
	if err != nil {
		l.Release()
		if hasCode(err, sqlite3.SQLITE_BUSY) {
			err = ErrLocked
		}
		return nil, err
	}
	return l, nil
}

// Release gives the lock up.
func (l *Lock) Release() {
	if l.conn != nil {
		_ = l.conn.Close() // nothing was written
	}
	_ = l.db.Close()
}

// IsLocked reports whether anyone holds the lock at path. It tests with a read,
// because two tests by writing would take each other for the holder.
func IsLocked(path string) bool {
	db := open(path, "mode=ro")
	defer db.Close()
	_, err := db.ExecContext(context.Background(), `SELECT count(*) FROM sqlite_schema`)
	return hasCode(err, sqlite3.SQLITE_BUSY)
}

func hasCode(err error, code int) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && e.Code()&0xff == code
}

// isStatementError tells a fault of the SQL from one of the disk or the file.
func isStatementError(err error) bool {
	return hasCode(err, sqlite3.SQLITE_ERROR) || hasCode(err, sqlite3.SQLITE_CONSTRAINT)
}
