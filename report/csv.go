package report

import (
	"database/sql"
	"encoding/csv"
	"io"
	"strings"

	"github.com/sitesonde/sitesonde/crawl"
)

func writeFindings(w io.Writer, c *crawl.Crawl) error {
	return writeCSV(w, c, "url,rule,severity,subject,message,line,linked_from,linking_pages,cause_id",
		`findings ORDER BY (SELECT rank FROM causes WHERE id = cause_id), url, line, subject`)
}

func writePages(w io.Writer, c *crawl.Crawl) error {
	return writeCSV(w, c, "url,status,title,description,h1,canonical,indexable,not_indexable,depth,inlinks,link_score,word_count,response_ms",
		`pages ORDER BY url`)
}

// writeCSV writes RFC 4180, after the BOM without which Excel misreads UTF-8.
func writeCSV(w io.Writer, c *crawl.Crawl, columns, from string) error {
	if _, err := io.WriteString(w, "\ufeff"+columns+"\r\n"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	record := make([]string, strings.Count(columns, ",")+1)
	cells, dest := make([]sql.NullString, len(record)), make([]any, len(record))
	for i := range cells {
		dest[i] = &cells[i]
	}
	err := c.Each(`SELECT `+columns+` FROM `+from, func(row *sql.Rows) error {
		if err := row.Scan(dest...); err != nil {
			return err
		}
		for i, cell := range cells {
			record[i] = asText(Plain(cell.String))
		}
		return out.Write(record)
	})
	if out.Flush(); err != nil {
		return err
	}
	return out.Error()
}

// asText keeps a spreadsheet from running a cell as a formula.
func asText(cell string) string {
	if trimmed := strings.TrimSpace(cell); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + cell
	}
	return cell
}
