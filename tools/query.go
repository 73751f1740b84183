package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/sitesonde/sitesonde/crawl"
)

// views teaches the main views. A test holds it to the schema.
const views = "urls(url, host, audited, state, skip_reason, status, content_type, redirect_to, depth, in_sitemap, failure), " +
	"pages(url, status, title, description, h1, canonical, indexable, not_indexable, depth, inlinks, link_score, word_count, response_ms, bytes), " +
	"links(source, target, fragment, kind, text, rel, same_site, line), " +
	"findings(rule, severity, url, subject, message, cause_id, line, linked_from), " +
	"causes(id, rule, severity, findings, pages, rank, place), rule_runs(rule, state, reason)"

type queryArgs struct {
	crawlArg
	SQL string `json:"sql" doc:"One SQLite SELECT over the views. Use ORDER BY if you will page with cursor."`
	pageArgs
}

type queryResult struct {
	Truncated bool `json:"truncated"`
	// RowsTotal is absent when there were too many rows to count.
	RowsTotal *int   `json:"rows_total,omitempty"`
	Cursor    string `json:"cursor,omitempty"`
	// Clipped is set when a long text was cut; a higher max_bytes shows more of it.
	Clipped bool                `json:"clipped,omitempty"`
	Columns []string            `json:"columns"`
	Rows    [][]json.RawMessage `json:"rows"`
}

func queryTool() Tool {
	return define(Tool{
		Name: "query", Title: "Query a crawl with SQL",
		Description: "Run read-only SQL on a crawl, also while it runs. Use it for what findings does not answer, such as " +
			"every link to a URL: SELECT source, line FROM links WHERE target = 'https://example.com/a'. URLs are absolute. " +
			"Limits: 10 s, 256 MiB. Views: " + views + ".",
		ReadOnly: true, Idempotent: true,
	}, func(r *request, in queryArgs) (queryResult, error) {
		offset, err := in.offset()
		if err != nil {
			return queryResult{}, err
		}
		budget := r.budget(in.sizeArgs)
		table, err := r.engine.Query(r.ctx, in.CrawlID, in.SQL, offset, budget)
		if _, ok := errors.AsType[*crawl.QueryError](err); ok && strings.Contains(err.Error(), "no such ") {
			err = fmt.Errorf("%w. Text goes in single quotes. The views are %s", err, views)
		}
		if err != nil {
			return queryResult{}, err
		}
		return fit(r, budget, len(table.Rows), func(c cut) queryResult { return cutTable(table, offset, c) }), nil
	})
}

func cutTable(table crawl.Table, offset int, c cut) queryResult {
	result := queryResult{Rows: [][]json.RawMessage{}}
	if end := offset + c.items; table.Total < 0 || end < table.Total {
		result.Truncated, result.Cursor = true, strconv.Itoa(end)
	}
	if table.Total >= 0 {
		result.RowsTotal = &table.Total
	}
	for _, name := range table.Columns {
		result.Columns = append(result.Columns, c.clip(name))
	}
	for _, row := range table.Rows[:c.items] {
		cells := make([]json.RawMessage, len(row))
		for i, cell := range row {
			if value, isText := textOf(cell); isText {
				result.Clipped = result.Clipped || len(value) > c.textBytes
				cell, _ = json.Marshal(c.clip(value)) // a string cannot fail
			}
			cells[i] = cell
		}
		result.Rows = append(result.Rows, cells)
	}
	return result
}

func textOf(cell json.RawMessage) (value string, isText bool) {
	if cell[0] != '"' || json.Unmarshal(cell, &value) != nil {
		return string(cell), false
	}
	return value, true
}

func (q queryResult) write(t *text) {
	if q.RowsTotal != nil {
		t.heading("Rows", len(q.Rows), *q.RowsTotal, q.Cursor)
	} else {
		t.line("Rows: %d of too many to count (more with cursor %s)", len(q.Rows), q.Cursor)
	}
	if q.Clipped {
		t.line("Long texts are clipped; a higher max_bytes shows more.")
	}
	t.line("%s", strings.Join(q.Columns, "\t"))
	for _, row := range q.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i], _ = textOf(cell)
		}
		t.line("%s", strings.Join(cells, "\t"))
	}
}
