package wizard

import (
	"fmt"
	"strings"

	"mcpdb/db/sqltext"
)

// The kinds of bind that are no param type as they stand.
const (
	xml         = "xml"
	vector      = "vector"
	unsupported = "unsupported"
)

// paramTypes maps MCPDBWizard's names for the type of a bind, in upper case.
var paramTypes = func() map[string]string {
	types := map[string]string{"LONG RAW": "bytes"}
	for typ, names := range map[string]string{
		"string":      "STRING JAVA.LANG.STRING VARCHAR VARCHAR2 TEXT LONG CLOB",
		"number":      "NUMBER JAVA.MATH.BIGDECIMAL",
		"boolean":     "BOOLEAN",
		"date":        "DATE JAVA.UTIL.DATE",
		"timestamp":   "TIMESTAMP JAVA.SQL.TIMESTAMP ORACLE.SQL.TIMESTAMP",
		"timestamptz": "TIMESTAMPTZ TIMESTAMPLTZ ORACLE.SQL.TIMESTAMPTZ ORACLE.SQL.TIMESTAMPLTZ",
		"bytes":       "RAW BYTE[] BLOB",
		"json":        "JSON ORACLE.SQL.JSON.ORACLEJSONVALUE",
		xml:           "XMLTYPE",
		vector:        "VECTOR DOUBLE[]",
		unsupported:   "BFILE VECTOR_BINARY VECTOR_SPARSE",
	} {
		for name := range strings.FieldsSeq(names) {
			types[name] = typ
		}
	}
	return types
}()

// casts holds the SQL that makes such a bind of its param's value.
var casts = map[sqltext.Syntax]map[string]string{
	sqltext.Oracle:   {xml: "xmltype(%s)", vector: "to_vector(%s)"},
	sqltext.Postgres: {vector: "cast(%s as vector)"},
}

// typeNamed returns the type that words start with.
func typeNamed(words []string) string {
	if len(words) == 0 {
		return "STRING"
	}
	if two := strings.ToUpper(strings.Join(words[:min(2, len(words))], " ")); paramTypes[two] != "" {
		return two
	}
	return strings.ToUpper(words[0])
}

// paramType returns the type of param that takes the JSON which a bind took.
func (t *translator) paramType(name, sqlType string) (string, error) {
	switch typ, isOracle := paramTypes[sqlType], t.syntax == sqltext.Oracle; {
	case typ == unsupported:
		return "", fmt.Errorf("a query cannot bind a %s", sqlType)
	case typ == "":
		t.notes = append(t.notes, fmt.Sprintf("%q is a string, as it was in MCPDBWizard, which does not know the type %q", name, sqlType))
		return "string", nil
	case typ == xml:
		return "string", nil
	case typ == vector && isOracle:
		return "json", nil
	case typ == vector:
		return "list(number)", nil
	case typ == "date" && isOracle: // whose dates have a time of day
		return "timestamp", nil
	case typ == "date":
		t.notes = append(t.notes, fmt.Sprintf(`%q is a date, and no longer takes a time of day; if callers send one, make it a "timestamp"`, name))
		return typ, nil
	default:
		return typ, nil
	}
}
