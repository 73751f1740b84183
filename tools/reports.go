package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/sitesonde/sitesonde/report"
)

// maxReportBytes is the size of the largest report that is sent to a client.
const maxReportBytes = 8 << 20

// A Link points to a report of a crawl.
type Link struct {
	URI string
	report.Report
}

// ReportURI returns the address of a crawl's report.
func ReportURI(crawlID, name string) string { return "sitesonde://crawls/" + crawlID + "/" + name }

func linksTo(crawlID string) (links []Link) {
	for _, r := range report.All() {
		links = append(links, Link{ReportURI(crawlID, r.Name), r})
	}
	return links
}

// ReadReport returns a crawl's stored report. For a crawl that has not ended, it
// makes the report from what there is so far.
func (t *Toolbox) ReadReport(ctx context.Context, crawlID string, r report.Report) (string, error) {
	c, err := t.engine.Open(ctx, crawlID)
	if err != nil {
		return "", err
	}
	defer c.Close()
	var content boundedText
	path, where := filepath.Join(c.ReportDir(), r.Name), "use the query tool"
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		where += ", or open " + path
		_, err = io.Copy(&content, file)
	} else {
		err = r.Write(&content, c)
	}
	if errors.Is(err, errTooLarge) {
		return "", fmt.Errorf("%s is over the limit of %d MiB for a resource; %s", r.Name, maxReportBytes>>20, where)
	}
	return strings.TrimPrefix(content.text.String(), "\ufeff"), err // the BOM is for spreadsheets
}

var errTooLarge = errors.New("too large")

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxReportBytes {
		return 0, errTooLarge
	}
	return b.text.Write(p)
}
