package tools

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A text is the form of an answer for people, and for clients that show a model
// no structured content.
type text struct {
	strings.Builder
	commandLine bool
}

func (t *text) line(format string, args ...any) { fmt.Fprintf(&t.Builder, format+"\n", args...) }

// A step is a call that the reader may want to make next.
type step struct {
	Tool      string        `json:"tool"`
	Arguments stepArguments `json:"arguments"`
	Why       string        `json:"why"`
}

type stepArguments struct {
	CrawlID  string `json:"crawl_id"`
	Action   string `json:"action,omitempty"`
	MaxPages int    `json:"max_pages,omitempty"`
	CauseID  string `json:"cause_id,omitempty"`
	Cursor   string `json:"cursor,omitempty"`
	SQL      string `json:"sql,omitempty"`
}

func (t *text) steps(steps []step) {
	for _, s := range steps {
		if !t.commandLine {
			arguments, _ := json.Marshal(s.Arguments) // plain fields cannot fail
			t.line("Next, %s: %s %s", s.Why, s.Tool, arguments)
			continue
		}
		a, command := s.Arguments, "sitesonde "+s.Tool+" "+s.Arguments.CrawlID
		add := func(given bool, format string, value any) {
			if given {
				command += fmt.Sprintf(format, value)
			}
		}
		add(a.Action != "", " %s", a.Action)
		add(a.MaxPages != 0, " --max-pages %d", a.MaxPages)
		add(a.CauseID != "", " --cause-id %s", a.CauseID)
		add(a.Cursor != "", " --cursor %s", a.Cursor)
		add(a.SQL != "", " %q", a.SQL)
		t.line("Next, %s: %s", s.Why, command)
	}
}

// heading introduces a list, with its true total and its cursor.
func (t *text) heading(name string, shown, total int, cursor string) {
	switch {
	case cursor != "":
		t.line("%s: %d of %d (more with cursor %s)", name, shown, total, cursor)
	case shown < total:
		t.line("%s: %d of %d", name, shown, total)
	default:
		t.line("%s: %d", name, total)
	}
}

func atLine(url string, line int) string {
	if line == 0 {
		return url
	}
	return fmt.Sprintf("%s line %d", url, line)
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
