//go:build cgo

package oracle

import (
	"database/sql/driver"
	"fmt"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/oracle/wire"
	"mcpdb/runtime/value"
)

// describe returns the columns of a query or cursor. The driver forgets them at the last row.
func describe(source driver.Rows) []value.Field {
	typed := source.(interface {
		driver.RowsColumnTypeDatabaseTypeName
		driver.RowsColumnTypePrecisionScale
	})
	var fields []value.Field
	for i, name := range source.Columns() {
		t := fetchedType(typed.ColumnTypeDatabaseTypeName(i))
		if precision, scale, ok := typed.ColumnTypePrecisionScale(i); ok && scale >= 0 { // -127 is a floating point
			t.Precision, t.Scale = int(precision), int(scale)
		}
		fields = append(fields, value.Field{Name: name, Type: t})
	}
	return fields
}

// fetchedType takes the driver's name for a type.
func fetchedType(name string) *value.Type {
	t := &value.Type{Name: name, Native: name}
	switch name {
	case wire.Varchar, wire.NVarchar, wire.Char, wire.NChar, wire.Long, wire.RowID, wire.Clob, wire.NClob, wire.XML:
		t.Kind = value.Text
	case wire.Raw, wire.LongRaw, wire.Blob:
		t.Kind = value.Bytes
	case wire.Number, "BINARY_INTEGER":
		t.Kind = value.Decimal
	case "FLOAT":
		t.Kind, t.Bits = value.Float, 32
	case "DOUBLE":
		t.Kind, t.Bits = value.Float, 64
	case wire.Boolean:
		t.Kind = value.Boolean
	case wire.Date, wire.Timestamp:
		t.Kind = value.Timestamp
	case wire.TimestampTZ, wire.TimestampLocal:
		t.Kind = value.TimestampTZ
	case wire.YearToMonth, wire.DayToSecond:
		t.Kind = value.Interval
	case wire.JSON:
		t.Kind = value.JSON
	case wire.Vector: // a double holds the numbers of every format
		t.Kind, t.Elem = value.Vector, &value.Type{Kind: value.Float, Bits: 64}
	case "SYS_REFCURSOR":
		t.Kind, t.Reason = value.Unsupported, "a cursor inside a row is not supported; join its rows, or aggregate them as JSON"
	case wire.Object:
		t.Kind, t.Reason = value.Unsupported, "an object or collection inside a row is not supported; select its attributes"
	default:
		t.Kind, t.Reason = value.Unsupported, "the type "+name+" is not supported"
	}
	return t
}

// locate finds the result's columns among those given. It takes no row if one is
// now of another kind.
func locate(rows *engine.Rows, given []value.Field, set characterSet) []int {
	names := make([]string, len(given))
	for i, f := range given {
		names[i] = f.Name
	}
	positions := rows.Locate(names)
	for i := 0; i < len(positions) && rows.Failure == nil; i++ {
		switch column, t := &rows.Columns[i], given[positions[i]].Type; {
		case t.Kind == value.Unsupported:
			rows.Failure = fmt.Errorf("column %q cannot be shown: %s", column.Name, t.Reason)
		case !carries(t.Kind, column.Type.Kind):
			rows.Failure = &engine.DriftError{Problem: fmt.Sprintf("the column %q is no longer of type %s", column.Name, column.Type.Label())}
		default:
			rows.Failure = set.checkColumn(column, t)
		}
	}
	return positions
}

// carries reports whether a column of the given kind can hold the wanted one, as it
// is or in its wire form.
func carries(given, wanted value.Kind) bool {
	switch given {
	case value.Text:
		return wanted != value.Bytes
	case value.Decimal:
		return wanted == value.Decimal || wanted == value.Integer || wanted == value.Boolean
	case value.Timestamp:
		return wanted == value.Timestamp || wanted == value.Date
	}
	return given == wanted
}
