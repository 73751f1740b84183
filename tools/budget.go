package tools

import (
	"fmt"
	"sort"
	"strconv"
	"strings"

	"github.com/sitesonde/sitesonde/report"
)

const (
	defaultMaxBytes = 8000
	// commandLineBytes is the ceiling of an answer that is not to be cut.
	commandLineBytes = 256 << 20
	// Some clients cut an answer at about 250 lines as well as at 10 KB.
	bytesPerLine = 40
	// A text from a site gets at most this share of the answer.
	textShare = 16
)

type sizeArgs struct {
	MaxBytes int `json:"max_bytes,omitempty" min:"2000" max:"100000" default:"8000" doc:"Size limit of the answer."`
}

type pageArgs struct {
	Cursor string `json:"cursor,omitempty" doc:"The cursor of the last answer, to get what follows it. Repeat the other arguments."`
	sizeArgs
}

func (a pageArgs) offset() (int, error) {
	if a.Cursor == "" {
		return 0, nil
	}
	offset, err := strconv.Atoi(a.Cursor)
	if err != nil || offset < 0 {
		return 0, fmt.Errorf("cursor: %.40q is not from an answer; leave it out to start over", a.Cursor)
	}
	return offset, nil
}

// cursorAt returns the cursor for a list of total items that was cut at end.
func cursorAt(end, total int) string {
	if end >= total {
		return ""
	}
	return strconv.Itoa(end)
}

// budget returns the size that an answer may have.
func (r *request) budget(a sizeArgs) int {
	if r.CommandLine && r.given["max_bytes"] == nil {
		return commandLineBytes
	}
	return a.MaxBytes
}

// A cut says how much goes into an answer.
type cut struct {
	items     int
	textBytes int
}

func (c cut) clip(text string) string { return clip(text, c.textBytes) }

func clip(text string, limit int) string {
	if text = report.Plain(text); len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}

// fit builds the answer with as many of the items as keep both its forms within
// budget. Texts are clipped harder until at least one item fits.
func fit[Out answer](r *request, budget, items int, build func(cut) Out) Out {
	// Clients that encode the JSON again may add spaces.
	limit := budget - budget/16
	tooBig := func(c cut) bool {
		result := r.encode(build(c))
		return len(result.JSON) > limit || len(result.Text) > limit || strings.Count(result.Text, "\n") > budget/bytesPerLine
	}
	c := cut{items: items, textBytes: budget / textShare}
	if !tooBig(c) {
		return build(c)
	}
	for c.items = min(items, 1); c.textBytes > 4 && tooBig(c); {
		c.textBytes /= 2
	}
	c.items += sort.Search(items-c.items, func(more int) bool { return tooBig(cut{c.items + more + 1, c.textBytes}) })
	return build(c)
}

// mostItems is more items than can fit in budget, so no more need be read.
func mostItems(budget int) int { return budget / bytesPerLine }
