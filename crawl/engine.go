// Package crawl is sitesonde's engine: it crawls and audits websites, and keeps
// each crawl in a SQLite file whose views are the way to read it.
//
// Any number of engines, in any number of processes, may share a data folder.
package crawl

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/sitesonde/sitesonde/crawl/internal/analyze"
	"github.com/sitesonde/sitesonde/crawl/internal/fetch"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

// Config holds the operator's settings, as opposed to a crawl's [Options].
type Config struct {
	// DataDir holds the stored crawls, and is made on first need. Empty means
	// "sitesonde" in the user's data folder.
	DataDir string
	// NoLocalFiles refuses options that name a file on this machine.
	NoLocalFiles bool
	// OnEnd, if set, is given each crawl after its last analysis. Others see the
	// crawl as running until it returns. Its error is logged.
	OnEnd func(*Crawl) error
}

// An Engine runs crawls and opens stored ones. It is safe for concurrent use.
type Engine struct {
	config Config
	root   string // holds a folder for each crawl
	// ctx ends when the engine closes. Crawls run under it, never under a caller's.
	ctx    context.Context
	cancel context.CancelFunc

	// Tests replace these.
	newTransport func() *http.Transport
	retryDelay   time.Duration

	starting sync.Mutex // makes "find a running twin, else start" one step
	mu       sync.Mutex
	running  map[string]chan struct{} // each is closed when its crawl has ended
	runs     sync.WaitGroup
}

var errRunning = errors.New("the crawl is running; wait for it to finish, or stop it first")

// New returns an engine. It touches neither the disk nor the network.
func New(config Config) (*Engine, error) {
	dir, err := dataDir(config.DataDir)
	if err != nil {
		return nil, err
	}
	e := &Engine{
		config: config, root: filepath.Join(dir, "crawls"), running: map[string]chan struct{}{},
		newTransport: fetch.NewTransport, retryDelay: time.Second,
	}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	return e, nil
}

// Close commits what this engine's crawls have fetched and leaves them
// interrupted, to be resumed.
func (e *Engine) Close() {
	e.mu.Lock()
	e.cancel()
	e.mu.Unlock()
	e.runs.Wait()
}

// Start begins a crawl in the background and returns its id. If the same crawl
// is already running it returns that one's id, since agents retry calls.
func (e *Engine) Start(options Options) (string, error) {
	o, err := options.withDefaults()
	if err != nil {
		return "", err
	}
	t, err := e.readTarget(o)
	if err != nil {
		return "", err
	}
	o.URL, o.URLs, o.URLsFile, o.SitemapURL = "", nil, "", "" // the target is stored apart
	stored, _ := json.Marshal(o)                              // plain fields cannot fail
	seeds, site := strings.Join(t.urls, "\n"), scope.Origin(t.urls[0])
	fingerprint := fmt.Sprintf("%x", sha256.Sum256(append(stored, seeds...)))

	e.starting.Lock()
	defer e.starting.Unlock()
	if id := e.runningTwin(scope.Host(site), fingerprint); id != "" {
		return id, nil
	}
	f, err := e.newFolder(scope.Host(site))
	if err != nil {
		return "", err
	}
	err = e.launch(f, func(c *store.Conn) error {
		c.Exec(`INSERT INTO run (id, mode, site, options, fingerprint, input_notice) VALUES (?, ?, ?, ?, ?, ?)`,
			f.id(), o.Mode, site, string(stored), fingerprint, store.OrNull(t.notice))
		c.Exec(`INSERT INTO seed_list VALUES (?)`, seeds)
		return nil
	})
	if err != nil {
		return "", errors.Join(fmt.Errorf("start a crawl in %s: %w", e.root, err), os.RemoveAll(string(f)))
	}
	return f.id(), nil
}

func (e *Engine) runningTwin(host, fingerprint string) string {
	for _, f := range e.folders(host) {
		if !f.isLocked() || f.stopRequested() {
			continue
		}
		if c, err := f.open(e.ctx); err == nil {
			c.Close()
			if c.fingerprint == fingerprint {
				return f.id()
			}
		}
	}
	return ""
}

// Resume continues a stopped, interrupted, failed, blocked or capped crawl in
// the background. If maxPages is not nil, it replaces the crawl's limit.
func (e *Engine) Resume(id string, maxPages *int) error {
	f, err := e.find(id)
	if err != nil {
		return err
	}
	err = e.launch(f, func(c *store.Conn) error {
		if maxPages != nil {
			c.Exec(`UPDATE run SET options = json_set(options, '$.max_pages', ?)`, max(*maxPages, 0))
		}
		if store.Value[bool](c, `SELECT pending > 0 AND options ->> 'max_pages' BETWEEN 1 AND pages AND stop_reason = ? FROM run`, analyze.MaxPages) {
			return fmt.Errorf("it has %d pages, which is its limit; give a higher max_pages, or 0 for all", store.Value[int](c, `SELECT pages FROM run`))
		}
		store.Reopen(c)
		c.Exec(`UPDATE run SET state = 'running', stop_reason = NULL, error = NULL, finished_at = NULL, complete = 0`)
		return errors.Join(os.RemoveAll(f.stopFile()), os.RemoveAll(f.reports()))
	})
	if err != nil {
		return fmt.Errorf("resume %s: %w", f.id(), err)
	}
	return nil
}

// Stop asks a crawl to end, whichever process runs it; [Engine.Wait] tells when
// it has. An interrupted crawl is analysed and ended. An ended one stays as it is.
func (e *Engine) Stop(ctx context.Context, id string) error {
	c, err := e.Open(ctx, id)
	if err != nil {
		return err
	}
	c.Close()
	if c.State != Running && c.State != Interrupted {
		return nil
	}
	if err = os.WriteFile(c.folder.stopFile(), nil, 0o600); err == nil && c.State == Interrupted {
		err = e.launch(c.folder, func(*store.Conn) error { return nil })
	}
	if err != nil && !errors.Is(err, errRunning) {
		return fmt.Errorf("stop %s: %w", c.ID, err)
	}
	return nil
}

// Delete removes a crawl that is not running, with its reports.
func (e *Engine) Delete(id string) error {
	f, err := e.find(id)
	if err != nil {
		return err
	}
	lock, err := f.lock()
	if err == nil {
		err = os.RemoveAll(f.database()) // under the lock, so that nobody resumes it meanwhile
		lock.Release()
	}
	if err == nil {
		err = os.RemoveAll(string(f))
	}
	if err != nil {
		return fmt.Errorf("delete %s: %w", f.id(), err)
	}
	return nil
}

// Wait returns when the crawl is no longer running, or when ctx ends, which
// leaves the crawl running. It reports whether the crawl has ended.
func (e *Engine) Wait(ctx context.Context, id string) bool {
	e.mu.Lock()
	ended, ours := e.running[id]
	e.mu.Unlock()
	for f, _ := e.find(id); ours || f != "" && f.isLocked(); {
		select {
		case <-ended:
			return true
		case <-ctx.Done():
			return false
		case <-time.After(pollInterval):
		}
	}
	return true
}

// launch takes a crawl's lock, commits what prepare writes, and runs the crawl
// in the background.
func (e *Engine) launch(f folder, prepare func(*store.Conn) error) error {
	lock, err := f.lock()
	if err != nil {
		return err
	}
	c, err := store.Open(f.database())
	if err != nil {
		lock.Release()
		return err
	}
	if err = prepare(c); err == nil {
		err = c.Commit()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if err == nil && e.ctx.Err() != nil {
		err = errors.New("sitesonde is shutting down")
	}
	if err != nil {
		defer lock.Release()
		return errors.Join(err, c.Close())
	}

	ended := make(chan struct{})
	e.running[f.id()] = ended
	e.runs.Go(func() {
		e.execute(f, c)
		e.mu.Lock()
		defer e.mu.Unlock()
		lock.Release()
		delete(e.running, f.id())
		close(ended)
	})
	return nil
}
