package db_test

import (
	"bytes"
	"reflect"
	"testing"

	"mcpdb/db"
	"mcpdb/runtime/value"
)

// fill gives every field of v a value, and calls visit with each string, number and flag.
func fill(v reflect.Value, path string, visit func(string, reflect.Value)) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), path, visit)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), path, visit)
	case reflect.Struct:
		for field, member := range v.Fields() {
			fill(member, path+"."+field.Name, visit)
		}
	case reflect.Map: // filled by hand
	default:
		visit(path, v)
	}
}

// fullCatalog has one of everything, with the value at path changed. It lists every path.
func fullCatalog(changed string) (c *db.Catalog, paths []string) {
	visit := func(path string, v reflect.Value) {
		paths = append(paths, path)
		switch other := path == changed; v.Kind() {
		case reflect.String:
			v.SetString(map[bool]string{false: "a", true: "b"}[other])
		case reflect.Bool:
			v.SetBool(other)
		default:
			v.SetInt(map[bool]int64{false: 1, true: 2}[other])
		}
	}
	var parts struct {
		Catalog                        db.Catalog
		Reach                          db.Reach
		Routine, Code, Field, Label, T string
		Length                         int
	}
	fill(reflect.ValueOf(&parts).Elem(), "", visit)
	c = &parts.Catalog
	c.OtherRoutines, c.OtherCode, c.Reach = map[string]string{"f": parts.Routine}, map[string]string{"v": parts.Code}, map[string]db.Reach{"q": parts.Reach}
	inner := &value.Type{Kind: value.Text, Name: parts.T + "_inner", Length: parts.Length, Enum: []string{parts.Label}}
	record := &value.Type{Kind: value.Record, Fields: []value.Field{{Name: parts.Field, Type: &value.Type{Kind: value.Array, Elem: inner}}}}
	c.Types = map[string]*value.Type{"a": record, "b": record}
	return c, paths
}

func TestWhateverChangesTheLockFileIsDrift(t *testing.T) {
	locked, paths := fullCatalog("")
	before, err := locked.Encode()
	if err != nil || db.Compare(locked, locked) != nil {
		t.Fatal("a catalog differs from itself", err)
	}
	for _, path := range paths {
		live, _ := fullCatalog(path)
		after, err := live.Encode()
		if drifts := db.Compare(locked, live); err != nil || bytes.Equal(before, after) != (drifts == nil) {
			t.Errorf("a change to %s gives %v, %v", path, drifts, err)
		}
	}
}
