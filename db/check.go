package db

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"mcpdb/runtime/value"
)

// check finds what an edit or a merge could have broken in a catalog, so that
// the compiler can rely on the rest.
func (c *Catalog) check() error {
	switch {
	case c.Format < 1:
		return errors.New("it has no format")
	case slices.Contains(c.Tables, nil), slices.Contains(c.Routines, nil), slices.Contains(c.Sequences, nil), slices.Contains(c.Queries, nil):
		return errors.New("an object is null")
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(c.TypeNames())), slices.Sorted(maps.Keys(c.Types))) {
		if !wholeType(c.Types[name], 1) {
			return fmt.Errorf("the type %q is missing or incomplete", name)
		}
	}
	for _, t := range c.Tables {
		if !t.wholeKeys() {
			return fmt.Errorf("a key of %s does not match its columns", t.FullName())
		}
	}
	return nil
}

func (t *Table) wholeKeys() bool {
	keys := slices.Clone(t.PrimaryKey)
	for _, index := range t.Indexes {
		keys = append(keys, index.Columns...)
	}
	for _, key := range t.ForeignKeys {
		if keys = append(keys, key.Columns...); len(key.Columns) == 0 || len(key.Columns) != len(key.References) {
			return false
		}
	}
	return !slices.ContainsFunc(keys, func(name string) bool {
		return !slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Name == name })
	})
}

// No database has a type past these, and texts and schemas grow with them.
const (
	maxTypeDepth  = 100
	maxTypeDigits = 100_000
)

func wholeType(t *value.Type, depth int) bool {
	if t == nil || max(depth, t.MaxDimensions) > maxTypeDepth || t.Precision < 0 || max(t.Precision, t.Scale, -t.Scale) > maxTypeDigits {
		return false
	}
	if !t.Kind.Known() || t.Elem != nil && !wholeType(t.Elem, depth+1) || t.Dimensions > max(1, t.MaxDimensions) ||
		slices.ContainsFunc(t.Fields, func(f value.Field) bool { return !wholeType(f.Type, depth+1) }) ||
		slices.ContainsFunc([]string{t.Min, t.Max}, func(limit string) bool { return limit != "" && !value.IsNumber([]byte(limit)) }) {
		return false
	}
	switch t.Kind {
	case value.Array, value.Map, value.Vector, value.Range, value.Multirange:
		return t.Elem != nil
	case value.Integer, value.Float:
		return t.Bits > 0 && t.Bits <= 64
	}
	return true
}
