// Package report streams a crawl's views into files that people open.
package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/sitesonde/sitesonde/crawl"
)

// A Report is one of the files written for each crawl.
type Report struct {
	Name        string
	MIMEType    string
	Description string
	Write       func(io.Writer, *crawl.Crawl) error
}

// All lists the reports.
func All() []Report {
	return []Report{
		{"summary.md", "text/markdown", "Coverage and the causes, ranked", writeSummary},
		{"findings.csv", "text/csv", "Every finding", writeFindings},
		{"pages.csv", "text/csv", "Every page", writePages},
	}
}

// SaveAll writes every report into the crawl's report folder. Each appears
// whole or not at all.
func SaveAll(c *crawl.Crawl) error {
	if err := os.MkdirAll(c.ReportDir(), 0o700); err != nil {
		return err
	}
	for _, r := range All() {
		if err := r.save(c); err != nil {
			return fmt.Errorf("write %s: %w", r.Name, err)
		}
	}
	return nil
}

func (r Report) save(c *crawl.Crawl) error {
	file, err := os.CreateTemp(c.ReportDir(), "."+r.Name)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	w := bufio.NewWriterSize(file, 64<<10)
	if err := errors.Join(r.Write(w, c), w.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(c.ReportDir(), r.Name))
}

// Plain makes a site's text safe to show on one line: it has no control
// characters, and none that reorder or hide text.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t', r == '\r', r == '\u2028', r == '\u2029':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r >= 0xe0000 && r <= 0xe007f: // the last are invisible tags
			return -1
		}
		return r
	}, text)
}
