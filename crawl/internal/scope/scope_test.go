package scope

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

func TestResolve(t *testing.T) {
	base := NewBase("https://example.com/dir/page?x=1")
	for ref, want := range map[string]string{
		" /a\n/b\t ":                  "https://example.com/a/b",
		"/s?q=a b&x=é":                "https://example.com/s?q=a%20b&x=%C3%A9",
		`\docs\a.pdf`:                 "https://example.com/docs/a.pdf",
		"/wiki/%5Cfoo":                "https://example.com/wiki/%5Cfoo",
		"/sale-50%-off":               "https://example.com/sale-50%-off",
		"2024:notes.html":             "https://example.com/dir/2024:notes.html",
		"https://bücher.example/a":    "https://xn--bcher-kva.example/a",
		"https://EXAMPLE.com:443/b":   "https://example.com/b",
		"https://me:pw@example.com/b": "https://example.com/b",
		"/caf\xe9":                    "https://example.com/caf%E9",
		"../../guide/":                "https://example.com/guide/",
		"#top":                        "https://example.com/dir/page?x=1",
	} {
		if got, _, err := base.Resolve(ref); got != want {
			t.Errorf("Resolve(%q) = %q, %v; want %q", ref, got, err, want)
		}
	}
	for _, ref := range []string{"mailto:a@example.com", "tel:+15550100", " JavaScript:void(0)", "data:text/plain,x"} {
		if got, _, err := base.Resolve(ref); !errors.Is(err, ErrScheme) {
			t.Errorf("Resolve(%q) = %q, %v; want ErrScheme", ref, got, err)
		}
	}
}

func TestShortcutAgreesWithFullParser(t *testing.T) {
	pieces := []string{"/", "/", "../", "./", "..", ".", "a", "b.html", "#", "x_y", "?", "%2e", "//", "https://example.com", ":", "-", "\\"}
	bases := []string{"https://example.com/", "https://example.com/a/b/c?q=/z", "https://example.com/a//", "https://example.com//a"}
	rng := rand.New(rand.NewPCG(1, 2))
	taken := 0
	for range 50_000 {
		var ref strings.Builder
		for range rng.IntN(6) {
			ref.WriteString(pieces[rng.IntN(len(pieces))])
		}
		base := NewBase(bases[rng.IntN(len(bases))])
		url, fragment, ok := base.resolvePlain(ref.String())
		if !ok {
			continue
		}
		taken++
		if want, wantFragment, err := base.resolveAny(ref.String()); url != want || fragment != wantFragment {
			t.Fatalf("%q on %s: got %q #%q, want %q #%q (%v)", ref.String(), base.url, url, fragment, want, wantFragment, err)
		}
	}
	if taken < 5000 {
		t.Errorf("the shortcut took only %d references", taken)
	}
}

func TestWebPlatformCases(t *testing.T) {
	data, err := os.ReadFile("../../../../shared/data/urls/wpt/urltestdata.json")
	if err != nil {
		t.Skip("the web-platform-tests URL data is not beside this checkout")
	}
	var entries []json.RawMessage
	if err := json.Unmarshal(data, &entries); err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, entry := range entries {
		var c struct{ Input, Base, Href, Protocol, Username, Password string }
		if json.Unmarshal(entry, &c) != nil || !strings.HasPrefix(c.Protocol, "http") || c.Username+c.Password != "" {
			continue
		}
		base, err := Absolute(c.Base)
		if err != nil {
			continue
		}
		checked++
		want, _, _ := strings.Cut(c.Href, "#")
		if got, _, err := NewBase(base).Resolve(c.Input); got != want {
			t.Errorf("%q on %s = %q, %v; want %q", c.Input, base, got, err, want)
		}
	}
	if checked < 50 {
		t.Errorf("only %d cases were checked", checked)
	}
}

func TestTyped(t *testing.T) {
	for raw, want := range map[string]string{
		"example.com":                "https://example.com/",
		"example.com:80/a":           "https://example.com:80/a",
		" Example.com/a b#c\u00a0":   "https://example.com/a%20b",
		"localhost:3000":             "http://localhost:3000/",
		"127.0.0.1:8080/x":           "http://127.0.0.1:8080/x",
		"[::1]:81":                   "http://[::1]:81/",
		"bücher.example":             "https://xn--bcher-kva.example/",
		"http://intranet/":           "http://intranet/",
		"not a url":                  "",
		"word":                       "",
		"3.14":                       "",
		"/a/path":                    "",
		"":                           "",
		"http://":                    "",
		"me@example.com":             "",
		"ftp://example.com/":         "",
		"https://a.com,b.com/":       "",
		"https://me:pw@example.com/": "",
	} {
		got, err := Typed(raw)
		if got != want || (err == nil) != (want != "") {
			t.Errorf("Typed(%q) = %q, %v; want %q", raw, got, err, want)
		}
	}
}

func TestNormalise(t *testing.T) {
	const page = "https://example.com/p"
	for query, want := range map[string]string{
		"?b=2&a=1&b=1":         "?a=1&b=2&b=1",
		"?utm_source=x&gclid=": "",
		"?q=a%20b&UTM_term=x":  "?q=a%20b",
	} {
		if got := Normalise(page + query); got != page+want {
			t.Errorf("Normalise(%q) = %q, want %q", query, got, page+want)
		}
	}
}

func TestSeriesKey(t *testing.T) {
	for _, c := range []struct {
		a, b            string
		sequenced, same bool
	}{
		{"/blog/", "/blog/page/2/", false, true},
		{"/list?tag=go", "/list?page=3&tag=go", false, true},
		{"/blog/", "/blog/2", true, true},
		{"/item/1", "/item/2", false, false},
		{"/?p=1", "/?p=2", false, false},
		{"/list?tag=go", "/list?tag=c&page=2", false, false},
	} {
		if same := SeriesKey("https://a.test"+c.a, c.sequenced) == SeriesKey("https://a.test"+c.b, c.sequenced); same != c.same {
			t.Errorf("%s and %s in one series: %v, want %v", c.a, c.b, same, c.same)
		}
	}
}
