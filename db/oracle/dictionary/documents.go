package dictionary

import (
	"regexp"
	"slices"
	"strings"

	"mcpdb/db"
)

// document describes a duality view. Only its text says what the _id is: the root
// table's key may be wrapped in an object, or another column may stand in its place.
func (in *inspector) document(name db.Name, definition db.Text) *db.Document {
	view, _ := allDualityViews.first(in, name.Schema, name.Name)
	document := &db.Document{Column: view.Column, Insert: view.Insert, Update: view.Update, Delete: view.Delete}
	mapping := idMapping(definition)
	document.ObjectID = objectMapping.MatchString(mapping)
	if match := columnMapping.FindStringSubmatch(mapping); match != nil && !document.ObjectID {
		column := match[1] + strings.ToUpper(match[2])
		columns := in.columns(db.Name{Schema: view.RootOwner, Name: view.Root})
		if i := slices.IndexFunc(columns, func(c columnRow) bool { return c.Name == column }); i >= 0 {
			document.ID = in.use(in.columnType(columns[i]))
		}
	}
	return document
}

const bareName = `[\pL_][\pL\pN_$#]*`

// A duality view is written in SQL or in GraphQL, and these read both.
var (
	viewComment   = regexp.MustCompile(`^(?:--|#|/\*)`)
	viewToken     = regexp.MustCompile(`(?s)(?:--|#)[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|` + bareName + `|\S`)
	objectMapping = regexp.MustCompile(`(?i)^(?:@ nest|(?::|value|is) (?:(?:json )?\{|json_object \())`)
	columnMapping = regexp.MustCompile(`(?i)^(?::|value|is) (?:\S+ \. )?(?:"([^"]+)"|(` + bareName + `)) (?-i:[,})@\pL_])`)
)

// idMapping returns the tokens after the outermost object's _id, with a space between each two.
func idMapping(definition db.Text) string {
	tokens := slices.DeleteFunc(viewToken.FindAllString(string(definition), -1), viewComment.MatchString)
	depth := 0
	for i, token := range tokens {
		switch token {
		case "{", "(", "[":
			depth++
		case "}", ")", "]":
			depth--
		case `'_id'`, `"_id"`, "_id":
			if depth == 1 {
				return strings.Join(tokens[i+1:], " ")
			}
		}
	}
	return ""
}
