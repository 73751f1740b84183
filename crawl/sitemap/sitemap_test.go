package sitemap

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func urlset(body string) string { return `<urlset xmlns="` + namespace + `">` + body + `</urlset>` }
func loc(path string) string    { return "<url><loc>https://a.test" + path + "</loc></url>" }

func zip(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(s))
	_ = w.Close()
	return b.String()
}

func TestRead(t *testing.T) {
	for _, c := range []struct{ name, file, entries, problem string }{
		{"lines", urlset("\n<url>\n<loc> https://a.test/a </loc>\n</url>\n" + loc("/b?x=1&amp;y=2")), "3 /a 5 /b?x=1&y=2", ""},
		{"gzipped twice", zip(zip(urlset(loc("/a")))), "1 /a", ""},
		{"junk after gzip", zip(urlset(loc("/a"))) + "<!-- cached page -->", "1 /a", ""},
		{"prefixed", `<s:urlset xmlns:s="` + namespace + `"><s:url><s:loc>https://a.test/a</s:loc></s:url></s:urlset>`, "1 /a", ""},
		{"no namespace", "<urlset>" + loc("/a") + "</urlset>", "1 /a", "1 the root element's namespace"},
		{"image", urlset(`<url><i:image xmlns:i="i"><i:loc>https://a.test/a.jpg</i:loc></i:image><loc>https://a.test/a</loc></url>`), "1 /a", ""},
		{"bare ampersand", urlset(loc("/a") + "\n" + loc("/b?x=1&y=2") + loc("/c")), "1 /a 2 /b?x=1&y=2 2 /c", "2 invalid XML"},
		{"control character", urlset(loc("/a\x01") + loc("/b")), "1 /a 1 /b", "1 invalid XML"},
		{"cut short", strings.TrimSuffix(urlset(loc("/a")+loc("/bcd")), "d</loc></url></urlset>"), "1 /a", "1 invalid XML"},
		{"late declaration", "\n\n<?xml version=\"1.0\"?>" + urlset(loc("/a")), "3 /a", "1 the XML declaration is not the first"},
		{"Latin-1", `<?xml version="1.1" encoding="ISO-8859-1"?>` + urlset(loc("/caf\xe9")), "1 /café", "1 the file is not in UTF-8"},
		{"text", zip("\ufeffhttps://a.test/a\r\n\r\nhttps://a.test/b"), "1 /a 3 /b", ""},
		{"RSS", `<rss><channel><link>https://a.test/</link><item><link>https://a.test/a</link></item></channel></rss>`, "1 /a", ""},
		{"HTML", "<html><body>hi</body></html>", "", "1 the file is an HTML page"},
		{"empty", " ", "", "0 the file is empty"},
	} {
		var entries, problems []string
		for _, p := range Read([]byte(c.file), func(e Entry) bool {
			entries = append(entries, fmt.Sprint(e.Line, " ", strings.TrimPrefix(e.Loc, "https://a.test")))
			return true
		}) {
			problems = append(problems, fmt.Sprint(p.Line, " ", p.Message))
		}
		if got := strings.Join(entries, " "); got != c.entries {
			t.Errorf("%s: entries %q, want %q", c.name, got, c.entries)
		}
		if got := strings.Join(problems, "; "); !strings.HasPrefix(got, c.problem) || len(problems) != min(len(c.problem), 1) {
			t.Errorf("%s: problems %q, want %q", c.name, got, c.problem)
		}
	}
}

func TestPublicFiles(t *testing.T) {
	const dir = "../../../shared/data/sitemaps"
	table, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
	if err != nil {
		t.Skip("the public sitemap files are not beside this checkout")
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		data, err := os.ReadFile(filepath.Join(dir, fields[0]))
		if err != nil {
			t.Fatal(err)
		}
		count := 0
		problems := Read(data, func(Entry) bool {
			count++
			return true
		})
		if strconv.Itoa(count) != fields[2] {
			t.Errorf("%s: %d entries, want %s; problems: %v", fields[0], count, fields[2], problems)
		}
	}
}
