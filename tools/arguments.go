package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// readArguments checks a call's arguments and puts each in its schema's type.
// Clients send numbers, booleans and lists as strings, and null or "" for
// "not given".
func readArguments(tool Tool, raw json.RawMessage) (map[string]json.RawMessage, error) {
	var args map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &args) != nil {
		return nil, errors.New("the arguments must be a JSON object")
	}
	given := map[string]json.RawMessage{}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		i := slices.IndexFunc(tool.Params, func(p Param) bool { return p.Name == name })
		if i < 0 {
			return nil, unknownArgument(tool, name)
		}
		if value := string(args[name]); value == "null" || value == `""` {
			continue
		}
		var err error
		if given[name], err = tool.Params[i].coerce(args[name]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, p := range tool.Params {
		if p.Required && given[p.Name] == nil {
			return nil, fmt.Errorf("%s: is required. %s", p.Name, p.Description)
		}
	}
	return given, nil
}

func withDefaults(params []Param, given map[string]json.RawMessage) []byte {
	merged := maps.Clone(given)
	for _, p := range params {
		if merged[p.Name] == nil && p.Default != nil {
			merged[p.Name] = p.Default
		}
	}
	encoded, _ := json.Marshal(merged) // each value was made by coerce or by a tag
	return encoded
}

func namesOf(params []Param) (names []string) {
	for _, p := range params {
		names = append(names, p.Name)
	}
	return names
}

func unknownArgument(tool Tool, name string) error {
	names := namesOf(tool.Params)
	if (tool.Name == "list" || tool.Name == "sitemap") && name != "url" && slices.Contains(namesOf(crawlTool().Params), name) {
		return fmt.Errorf("%s: %s does not take this argument; call crawl, which takes every option, with mode=%s", name, tool.Name, tool.Name)
	}
	return fmt.Errorf("%.60s: unknown argument; the nearest is %s. %s takes: %s", name, nearest(name, names), tool.Name, strings.Join(names, ", "))
}

// nearest returns the known name most like a mistaken one. One that holds it, as
// crawl_id holds id, beats one that is merely few edits away.
func nearest(name string, known []string) string {
	name = strings.ToLower(name[:min(len(name), 60)])
	distance := func(candidate string) int {
		candidate = strings.ToLower(candidate)
		d := levenshtein.ComputeDistance(name, candidate)
		if strings.Contains(candidate, name) || strings.Contains(name, candidate) {
			return d
		}
		return 3 * d
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}

func (p Param) coerce(raw json.RawMessage) (json.RawMessage, error) {
	var text string
	isText := json.Unmarshal(raw, &text) == nil
	if !isText {
		text = string(raw)
	}
	trimmed := strings.TrimSpace(text)
	switch p.Type {
	case "array":
		var list []string
		// "[::1]:8080" is a lone URL, not a list.
		if json.Unmarshal([]byte(trimmed), &list) == nil {
			return json.Marshal(list)
		}
		if !isText || strings.HasPrefix(trimmed, `["`) {
			return nil, errors.New(`must be a list of strings, like ["a", "b"]`)
		}
		return json.Marshal(strings.Split(trimmed, "\n"))
	case "boolean":
		value, err := strconv.ParseBool(trimmed)
		if err != nil {
			return nil, fmt.Errorf("%.40q is neither true nor false", text)
		}
		return json.Marshal(value)
	case "integer", "number":
		return p.coerceNumber(trimmed)
	}
	switch choice := strings.ToLower(trimmed); {
	case !isText && strings.ContainsAny(trimmed[:1], "[{"):
		return nil, errors.New("must be one string, not a list or an object")
	case p.Enum == nil:
		return json.Marshal(text)
	case slices.Contains(p.Enum, choice):
		return json.Marshal(choice)
	}
	return nil, fmt.Errorf("%.40q is not known; use one of %s", text, strings.Join(p.Enum, ", "))
}

func (p Param) coerceNumber(text string) (json.RawMessage, error) {
	value, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(value):
		return nil, fmt.Errorf("%.40q is not a number", text)
	case p.Type == "integer" && value != math.Trunc(value):
		return nil, fmt.Errorf("%v is not a whole number", value)
	case p.Minimum != nil && value < *p.Minimum:
		return nil, fmt.Errorf("%v is too low; the least is %v", value, *p.Minimum)
	case p.Maximum != nil && value > *p.Maximum:
		return nil, fmt.Errorf("%v is too high; the most is %v", value, *p.Maximum)
	}
	return json.Marshal(min(value, math.MaxInt32)) // without a maximum, more makes no difference
}
