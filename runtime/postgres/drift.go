package postgres

import (
	"fmt"

	"github.com/jackc/pgx/v5/pgproto3"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/value"
)

// locate finds the result's columns among a statement's own. It takes no row if
// one is now of another kind, whose text could pass for a different value: the
// numeric 1.5, read as money, is 0.15.
func locate(rows *engine.Rows, s *statement, formats []int16) []cell {
	positions := rows.Locate(s.columns)
	cells := make([]cell, len(positions))
	for i := 0; i < len(positions) && rows.Failure == nil; i++ {
		column := &rows.Columns[i]
		cells[i] = cell{Type: column.Type, position: positions[i]}
		switch {
		case !stillIs(column.Type, s.types[positions[i]].OID):
			rows.Failure = &engine.DriftError{Problem: fmt.Sprintf("the column %q is no longer of type %s", column.Name, column.Type.Label())}
		case formats != nil && formats[positions[i]] == pgproto3.BinaryFormat:
			cells[i].form = asStamp
		case column.Type.Kind == value.Text:
			cells[i].form = asString
		case column.Type.Kind == value.Integer:
			cells[i].form = asDigits
		}
	}
	return cells
}

// stillIs reports whether the type with this OID can be t, as far as that can be
// told without the catalog. For a domain, a result gives the OID of its base.
func stillIs(t *value.Type, oid uint32) bool {
	for i := range fixedTypes {
		switch fixed := &fixedTypes[i]; oid {
		case fixed.oid:
			return t.Kind == fixed.kind
		case fixed.arrayOID:
			return t.Kind == value.Array && t.Elem.Kind == fixed.kind
		}
	}
	switch t.Kind {
	case value.Text, value.Array, value.Vector, value.Record, value.Range, value.Multirange, value.Cursor:
		return true
	}
	return false
}

// fixedTypes holds the usual text types, and every type of the other kinds named
// here. Their OIDs are the same in every database. The most common come first.
var fixedTypes = [...]struct {
	oid, arrayOID uint32
	kind          value.Kind
}{
	{23, 1007, value.Integer}, // int4
	{25, 1009, value.Text},
	{20, 1016, value.Integer}, // int8
	{1043, 1015, value.Text},  // varchar
	{1700, 1231, value.Decimal},
	{16, 1000, value.Boolean},
	{1082, 1182, value.Date},
	{timestampOID, 1115, value.Timestamp},
	{timestampTZOID, 1185, value.TimestampTZ},
	{2950, 2951, value.UUID},
	{3802, 3807, value.JSON},  // jsonb
	{114, 199, value.JSON},    // json
	{1042, 1014, value.Text},  // bpchar
	{21, 1005, value.Integer}, // int2
	{26, 1028, value.Integer}, // oid
	{700, 1021, value.Float},
	{701, 1022, value.Float},
	{790, 791, value.Money},
	{17, 1001, value.Bytes},
	{1083, 1183, value.Time},
	{1266, 1270, value.TimeTZ},
	{1186, 1187, value.Interval},
	{869, 1041, value.Inet},
	{650, 651, value.CIDR},
	{829, 1040, value.MAC},
	{774, 775, value.MAC}, // macaddr8
}
