package tools

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
)

// A Param is one argument of a tool, in the terms of JSON Schema.
type Param struct {
	Name        string          `json:"-"`
	Required    bool            `json:"-"`
	Type        string          `json:"type"` // string, integer, number, boolean, or array (of strings)
	Description string          `json:"description"`
	Enum        []string        `json:"enum,omitempty"`
	Minimum     *float64        `json:"minimum,omitempty"`
	Maximum     *float64        `json:"maximum,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
}

// A shape is a JSON Schema that gives types alone. Each has exactly one type,
// because some clients reject a list of them.
type shape struct {
	Type  string `json:"type"`
	Items *shape `json:"items,omitempty"`
}

func shapeOf(t reflect.Type) shape {
	switch t.Kind() {
	case reflect.Pointer:
		return shapeOf(t.Elem())
	case reflect.Slice:
		if t.Elem() == reflect.TypeFor[json.RawMessage]() {
			return shape{Type: "array"} // of any values
		}
		return shape{Type: "array", Items: new(shapeOf(t.Elem()))}
	case reflect.String:
		return shape{Type: "string"}
	case reflect.Bool:
		return shape{Type: "boolean"}
	case reflect.Int:
		return shape{Type: "integer"}
	case reflect.Float64:
		return shape{Type: "number"}
	default:
		return shape{Type: "object"}
	}
}

// eachField visits the JSON fields of a struct, embedded ones included. A field
// is optional if it may be left out.
func eachField(t reflect.Type, optional bool, visit func(name string, optional bool, f reflect.StructField)) {
	if t.Kind() == reflect.Pointer {
		t, optional = t.Elem(), true
	}
	for f := range t.Fields() {
		if name, omit, _ := strings.Cut(f.Tag.Get("json"), ","); f.Anonymous {
			eachField(f.Type, optional, visit)
		} else if name != "" {
			visit(name, optional || omit != "", f)
		}
	}
}

// paramsOf reads the tags doc, enum, min, max and default of an arguments struct.
func paramsOf(t reflect.Type) (params []Param) {
	eachField(t, false, func(name string, optional bool, f reflect.StructField) {
		bound := func(tag string) *float64 {
			if value, err := strconv.ParseFloat(f.Tag.Get(tag), 64); err == nil {
				return &value
			}
			return nil
		}
		p := Param{Name: name, Required: !optional, Type: shapeOf(f.Type).Type, Description: f.Tag.Get("doc"),
			Minimum: bound("min"), Maximum: bound("max")}
		if enum := f.Tag.Get("enum"); enum != "" {
			p.Enum = strings.Split(enum, ",")
		}
		if value := f.Tag.Get("default"); value != "" {
			if p.Type == "string" {
				value = strconv.Quote(value)
			}
			p.Default = json.RawMessage(value)
		}
		params = append(params, p)
	})
	return params
}

type objectSchema[Property any] struct {
	Type       string              `json:"type"`
	Properties map[string]Property `json:"properties"`
	Required   []string            `json:"required,omitempty"`
}

func (s *objectSchema[Property]) add(name string, required bool, p Property) {
	if s.Properties == nil {
		s.Type, s.Properties = "object", map[string]Property{}
	}
	if s.Properties[name] = p; required {
		s.Required = append(s.Required, name)
	}
}

func inputSchema(params []Param) json.RawMessage {
	type property struct {
		Param
		Items *shape `json:"items,omitempty"`
	}
	var s objectSchema[property]
	for _, p := range params {
		prop := property{Param: p}
		if p.Type == "array" {
			prop.Items = &shape{Type: "string"}
		}
		s.add(p.Name, p.Required, prop)
	}
	encoded, _ := json.Marshal(s) // a snapshot test would show a bad tag
	return encoded
}

// outputSchema stops at the top-level fields, to keep the list of tools small.
func outputSchema(t reflect.Type) json.RawMessage {
	var s objectSchema[shape]
	eachField(t, false, func(name string, optional bool, f reflect.StructField) { s.add(name, !optional, shapeOf(f.Type)) })
	encoded, _ := json.Marshal(s) // plain fields cannot fail
	return encoded
}
