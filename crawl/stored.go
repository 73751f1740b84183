package crawl

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

// The states of a crawl.
const (
	Running     = "running"
	Done        = "done"
	Stopped     = "stopped"
	Interrupted = "interrupted" // its process ended first
	Failed      = "failed"
)

// Info is the row of the crawl view, with the state as the lock shows it.
type Info struct {
	ID, Mode, Site, State string
	StartedAt             string // RFC 3339, in UTC
	StopReason, Error     string

	// These are as of the last commit.
	Pages, Known, Done, Pending int
	Skipped                     map[string]int

	// These are as of the last analysis, which covered Analysed pages.
	Analysed, Hosts, Unverified int
	Complete                    bool
	Summary                     string
	Notices, NotChecked         []string
}

// A Crawl is a consistent, read-only snapshot of a stored crawl, which may still
// be running. Close it soon: the writer's log grows while it is open.
type Crawl struct {
	Info
	folder      folder
	fingerprint string
	ctx         context.Context
	db          *sql.DB
	tx          *sql.Tx
}

// Open opens a crawl by its id, or a host's latest site crawl by the host.
// Reads end when ctx does.
func (e *Engine) Open(ctx context.Context, id string) (*Crawl, error) {
	f, err := e.find(id)
	if err != nil {
		return nil, err
	}
	return f.open(ctx)
}

// List describes the stored crawls, newest first. One that cannot be read is
// listed as failed.
func (e *Engine) List(ctx context.Context) []Info { return infos(ctx, e.folders("")) }

func infos(ctx context.Context, folders []folder) []Info {
	var list []Info
	for _, f := range folders {
		if c, err := f.open(ctx); err == nil {
			c.Close()
			list = append(list, c.Info)
		} else if !f.isLocked() { // else it is being created
			list = append(list, Info{ID: f.id(), State: Failed, Error: err.Error()})
		}
	}
	slices.SortFunc(list, func(a, b Info) int { return cmp.Or(cmp.Compare(b.StartedAt, a.StartedAt), cmp.Compare(a.ID, b.ID)) })
	return list
}

func (f folder) open(ctx context.Context) (*Crawl, error) {
	// The lock is tested on both sides of the read, since a crawl may end or be
	// resumed in between.
	wasLocked := f.isLocked()
	c, err := f.read(ctx)
	if errors.Is(err, store.ErrOlderFormat) && !wasLocked {
		if err = f.migrate(); err == nil {
			c, err = f.read(ctx)
		}
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read crawl %s in %s: %w; if it is damaged, delete it and crawl again", f.id(), f, err)
	case wasLocked:
		c.State = Running
	case c.State == Running && !f.isLocked():
		c.State = Interrupted
	}
	return c, nil
}

func (f folder) migrate() error {
	lock, err := f.lock()
	if err != nil {
		return err
	}
	defer lock.Release()
	return store.Update(f.database(), func(*store.Conn) {}) // opening migrates
}

func (f folder) read(ctx context.Context) (*Crawl, error) {
	db, err := store.OpenReadOnly(ctx, f.database())
	if err != nil {
		return nil, err
	}
	c := &Crawl{Info: Info{ID: f.id()}, folder: f, ctx: ctx, db: db}
	var skipped, notices, notChecked []byte
	if c.tx, err = db.BeginTx(ctx, nil); err == nil {
		err = c.tx.QueryRowContext(ctx, `SELECT mode, site, state, started_at, coalesce(stop_reason, ''), coalesce(error, ''),
			pages, known, done, pending, skipped, analysed, hosts, unverified, complete, summary, notices, not_checked, fingerprint FROM run`).
			Scan(&c.Mode, &c.Site, &c.State, &c.StartedAt, &c.StopReason, &c.Error, &c.Pages, &c.Known, &c.Done, &c.Pending, &skipped,
				&c.Analysed, &c.Hosts, &c.Unverified, &c.Complete, &c.Summary, &notices, &notChecked, &c.fingerprint)
	}
	if err == nil {
		err = errors.Join(json.Unmarshal(skipped, &c.Skipped), json.Unmarshal(notices, &c.Notices), json.Unmarshal(notChecked, &c.NotChecked))
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Each runs a query of the program's own on the views, and calls row with each
// row of the result. SQL from anyone else belongs in [Engine.Query].
func (c *Crawl) Each(query string, row func(*sql.Rows) error, args ...any) error {
	rows, err := c.tx.QueryContext(c.ctx, query, args...)
	if err != nil {
		return fmt.Errorf("read crawl %s: %w", c.ID, err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := row(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// ReportDir is the folder for the crawl's reports. It is emptied on a resume.
func (c *Crawl) ReportDir() string { return c.folder.reports() }

// Close ends the snapshot. The crawl's Info stays valid.
func (c *Crawl) Close() {
	if c.tx != nil {
		_ = c.tx.Rollback() // nothing was written
	}
	_ = c.db.Close()
}
