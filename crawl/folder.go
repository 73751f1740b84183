package crawl

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/sitesonde/sitesonde/crawl/internal/scope"
	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

// A folder is the path of one crawl's files. Its name is the crawl's id.
type folder string

func (f folder) id() string       { return filepath.Base(string(f)) }
func (f folder) database() string { return filepath.Join(string(f), "crawl.db") }
func (f folder) reports() string  { return filepath.Join(string(f), "reports") }
func (f folder) lockFile() string { return filepath.Join(string(f), "lock") }
func (f folder) stopFile() string { return filepath.Join(string(f), "stop") }
func (f folder) isLocked() bool   { return store.IsLocked(f.lockFile()) }

func (f folder) stopRequested() bool {
	_, err := os.Stat(f.stopFile())
	return err == nil
}

func (f folder) lock() (*store.Lock, error) {
	lock, err := store.Acquire(f.lockFile())
	if errors.Is(err, store.ErrLocked) {
		err = errRunning
	}
	return lock, err
}

// dataDir never depends on the working directory, which MCP clients set at will.
func dataDir(configured string) (string, error) {
	if configured != "" {
		return filepath.Abs(configured)
	}
	var base string
	var err error
	switch xdg := os.Getenv("XDG_DATA_HOME"); {
	case runtime.GOOS == "windows":
		base, err = os.UserCacheDir() // %LocalAppData%
	case runtime.GOOS == "darwin":
		base, err = os.UserConfigDir() // ~/Library/Application Support
	case filepath.IsAbs(xdg):
		base = xdg
	default:
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "share")
	}
	if err != nil {
		return "", fmt.Errorf("find a folder for stored crawls: %w; set SITESONDE_DATA_DIR", err)
	}
	return filepath.Join(base, "sitesonde"), nil
}

var (
	validID   = regexp.MustCompile(`^[a-z0-9-]{1,80}$`)
	notInSlug = regexp.MustCompile(`[^a-z0-9]+`)
)

// slug is the start of the ids of a host's crawls.
func slug(host string) string {
	name := notInSlug.ReplaceAllString(host, "-")
	return cmp.Or(strings.Trim(name[:min(len(name), 60)], "-"), "site") + "-"
}

func (e *Engine) newFolder(host string) (folder, error) {
	err := os.MkdirAll(e.root, 0o700)
	for err == nil {
		path := filepath.Join(e.root, slug(host)+strings.ToLower(rand.Text()[:4]))
		if err = os.Mkdir(path, 0o700); err == nil {
			return folder(path), nil
		} else if errors.Is(err, os.ErrExist) {
			err = nil
		}
	}
	return "", fmt.Errorf("store the crawl: %w; set SITESONDE_DATA_DIR to a folder that can be written", err)
}

// folders lists all crawls, or with a host those whose ids could be its.
func (e *Engine) folders(host string) []folder {
	entries, _ := os.ReadDir(e.root) // no folder, no crawls
	var folders []folder
	for _, entry := range entries {
		if entry.IsDir() && validID.MatchString(entry.Name()) && (host == "" || strings.HasPrefix(entry.Name(), slug(host))) {
			folders = append(folders, folder(filepath.Join(e.root, entry.Name())))
		}
	}
	return folders
}

// find takes an id, or a host for that site's latest site crawl.
func (e *Engine) find(id string) (folder, error) {
	id = strings.TrimSpace(id)
	if validID.MatchString(id) {
		path := filepath.Join(e.root, id)
		if _, err := os.Stat(path); err == nil {
			return folder(path), nil
		}
	}
	url, err := scope.Typed(id)
	if err != nil {
		return "", fmt.Errorf("crawl_id: no stored crawl has the id %.80q; status with no id lists them", id)
	}
	// A crawl is named after its start URL, which may have led to www or away from it.
	host := scope.Host(url)
	bare := strings.TrimPrefix(host, "www.")
	for _, info := range infos(e.ctx, append(e.folders(bare), e.folders("www."+bare)...)) {
		if info.Mode == ModeSite && (scope.Host(info.Site) == host || scope.Twins(info.Site, url) && strings.HasPrefix(info.ID, slug(host))) {
			return folder(filepath.Join(e.root, info.ID)), nil
		}
	}
	return "", fmt.Errorf("crawl_id: no site crawl of %.80s is stored; crawl it first, or take an id from status with no id", host)
}

// Find returns the id of a stored crawl, given that id or, for a site's latest
// site crawl, its host. Every method that takes an id takes either.
func (e *Engine) Find(id string) (string, error) {
	f, err := e.find(id)
	if err != nil {
		return "", err
	}
	return f.id(), nil
}
