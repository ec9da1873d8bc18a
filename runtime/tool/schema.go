package tool

import "mcpdb/runtime/value"

// InputSchema describes a tool's arguments.
func (t *Tool) InputSchema() *value.Schema {
	return (&value.Type{Kind: value.Record, Fields: t.Params}).Schema()
}

// ResultSchema describes a tool's structured content: its result, or for an
// array, an object that holds it under "rows".
func (t *Tool) ResultSchema() *value.Schema {
	if t.Bare && t.Shape == OneRow { // a document may have any members, "found" among them
		return &value.Schema{Type: value.Types{"object"}}
	}
	row := &value.Type{Kind: value.Record}
	if !t.Bare {
		for _, c := range t.Columns {
			row.Fields = append(row.Fields, value.Field{Name: c.Name, Type: c.Type, Description: c.Description})
		}
	}
	item := row.ResultSchema()
	item.Type = value.Types{"object"}
	if t.Shape == ValueSet {
		item = t.Columns[0].Type.ResultSchema()
	}
	object := &value.Schema{Type: value.Types{"object"}}
	add := func(name, jsonType string, items *value.Schema) {
		object.Properties = append(object.Properties, value.Property{Name: name, Schema: &value.Schema{Type: value.Types{jsonType}, Items: items}})
	}
	switch t.Shape {
	case Rows:
		add(StructuredRows, "array", item)
	case RowSet, ValueSet:
		add("result", "array", item)
	default:
		key := t.Shape.StatusKey()
		for _, property := range item.Properties {
			if property.Name == key { // a column that shares the status's name may hold either
				property.Schema, key = &value.Schema{}, ""
			}
			object.Properties = append(object.Properties, property)
		}
		if key != "" {
			add(key, "boolean", nil)
		}
	}
	switch names := (&value.Schema{Type: value.Types{"string"}}); t.Shape {
	case Executed:
		add("rowCount", "integer", nil)
	case Updated:
		add("ignored_nulls", "array", names)
		add("ignored_generated", "array", names)
	}
	return object
}

// StructuredRows is the member of structured content that holds an array result.
const StructuredRows = "rows"

var statusKeys = map[Shape]string{OneRow: "found", Inserted: "inserted", Updated: "updated", Deleted: "deleted", Executed: "executed"}

// StatusKey is the member that answers a call which has no row to show.
func (s Shape) StatusKey() string { return statusKeys[s] }
