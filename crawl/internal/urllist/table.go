package urllist

import (
	"encoding/csv"
	"iter"
	"slices"
	"strings"

	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

// sampleLines is how much of a file its layout is guessed from.
const sampleLines = 200

// A layout says where a file's URLs are. With no separator, a line is one cell.
type layout struct {
	separator rune
	column    int
	score     int
	doubtful  bool
}

// rows yields each row with its line number.
func rows(text string, separator rune) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		if separator == 0 {
			number := 0
			for line := range strings.Lines(text) {
				if number++; !yield(number, []string{strings.Trim(strings.TrimSpace(line), `"`)}) {
					return
				}
			}
			return
		}
		table := csv.NewReader(strings.NewReader(text))
		table.Comma, table.LazyQuotes, table.FieldsPerRecord, table.TrimLeadingSpace = separator, true, -1, separator != '\t'
		for cells, err := table.Read(); err == nil; cells, err = table.Read() {
			if number, _ := table.FieldPos(0); !yield(number, cells) {
				return
			}
		}
	}
}

func guessLayout(text string) layout {
	var best layout
	doubtful := false
	for _, separator := range [...]rune{'\t', ';', ',', '|'} {
		l := trySeparator(text, separator)
		if doubtful = doubtful || l.doubtful; l.score > best.score {
			best = l
		}
	}
	best.doubtful = doubtful && best.separator == 0
	return best
}

// trySeparator scores text as a table. URLs may hold commas and semicolons
// themselves, so it takes a header, or cells that cannot be the tail of a URL.
func trySeparator(text string, separator rune) layout {
	var scores []int // by column
	var withURL, split, certain int
	var headed bool
	for number, cells := range rows(text, separator) {
		if number > sampleLines {
			break
		}
		if strings.HasPrefix(cells[0], "#") {
			continue
		}
		scores = append(scores, make([]int, max(0, len(cells)-len(scores)))...)
		for i, cell := range cells {
			scores[i] += likeness(cell)
		}
		first := slices.IndexFunc(cells, func(cell string) bool { return likeness(cell) > 0 })
		if first < 0 {
			headed = headed || withURL == 0 && len(cells) > 1
			continue
		}
		withURL++
		if len(cells) > 1 {
			split++
		}
		if len(cells) > 1 && (first > 0 || separator == '\t' || slices.ContainsFunc(cells[1:], standsAlone)) {
			certain++
		}
	}
	if split == 0 || certain*2 <= withURL && (!headed || split*2 <= withURL) {
		return layout{doubtful: split > 0 && split == withURL}
	}
	// Of columns that are about as good, the first holds the URLs that are meant.
	column := slices.IndexFunc(scores, func(score int) bool { return score*5 >= slices.Max(scores)*4 })
	return layout{separator: separator, column: column, score: scores[column]}
}

// likeness rates a full URL above a word with a dot, which may be a file name.
func likeness(cell string) int {
	if _, err := scope.Typed(cell); err != nil {
		return 0
	}
	if strings.Contains(cell, "://") {
		return 4
	}
	return 1
}

func standsAlone(cell string) bool {
	return cell == "" || strings.Contains(cell, " ") || strings.HasPrefix(cell, "http")
}
