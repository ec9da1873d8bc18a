package oracle

import (
	"fmt"
	"slices"
	"strings"

	"mcpdb/db"
	"mcpdb/db/sqltext"
)

// clauseEnds are the words after which a comma no longer leads to a table.
var clauseEnds = sqltext.Words("SELECT WHERE GROUP ORDER HAVING CONNECT START MODEL WINDOW FETCH FOR SET VALUES UNION INTERSECT MINUS EXCEPT RETURNING RETURN WHEN LOOP ;")

// queryNeeds reads the tables and sequences of a curated statement from its text,
// since Oracle tells an ordinary account nothing of what a parsed one uses.
func queryNeeds(c *db.Catalog, q *db.Query) (reach db.Reach) {
	tokens, _ := sqltext.Oracle.Tokens(string(q.SQL)) // it has been read before
	word := func(i int) string {
		if i < 0 || i >= len(tokens) || tokens[i].Kind != sqltext.Word && tokens[i].Kind != sqltext.Symbol {
			return ""
		}
		return strings.ToUpper(tokens[i].Value)
	}
	nameAt := func(i int) (parts []string, next int) {
		for next = i; next < len(tokens) && tokens[next].Kind <= sqltext.QuotedName; next += 2 {
			if parts = append(parts, tokens[next].Value); tokens[next].Kind == sqltext.Word {
				parts[len(parts)-1] = word(next)
			}
			if word(next+1) != "." {
				return parts, next + 1
			}
		}
		return parts, next
	}

	local, reading := map[string]bool{"DUAL": true}, read
	for i := range tokens {
		// After a comma, "name (" may be a function too, but no table has a function's name.
		if parts, next := nameAt(i + 1); len(parts) == 1 && (word(i) == "WITH" || word(i) == "," && (word(next) == "(" || word(next) == "AS" && word(next+1) == "(")) {
			local[parts[0]] = true
		}
		if slices.Contains([]string{"UPDATE", "DELETE", "MERGE"}, word(i)) {
			reading = db.Select
		}
	}
	var unqualified []string
	use := func(kind string, parts []string, privileges ...db.Privilege) {
		if len(parts) == 0 || len(parts) > 2 || len(parts) == 1 && local[parts[0]] || parts[0] == "SYS" {
			return
		}
		name, known := locate(c, parts)
		if len(parts) == 1 {
			unqualified = append(unqualified, parts[0])
		}
		for _, privilege := range privileges {
			reach.Needs = append(reach.Needs, db.Need{Right: privilege.On(kind, name)})
		}
		if !known && len(parts) == 1 {
			reach.Unknown = append(reach.Unknown, fmt.Sprintf("%s is taken to be %s. If it is a synonym, the grant belongs on its target.", parts[0], name))
		}
	}

	// Each level of parentheses says whether it holds a statement, and is in a list of tables.
	type level struct{ statement, listing bool }
	levels := []level{{}}
	for i := range tokens {
		at := &levels[len(levels)-1]
		parts, next := nameAt(i + 1)
		switch w := word(i); {
		case w == "(":
			levels = append(levels, level{})
		case w == ")" && len(levels) > 1:
			levels = levels[:len(levels)-1]
		case w == "INTO" && word(i-1) == "MERGE":
			use(db.KindTable, parts, db.Select)
			for _, privilege := range []db.Privilege{db.Insert, db.Update, db.Delete} {
				if slices.ContainsFunc(tokens[i:], func(t sqltext.Token) bool { return t.Is(string(privilege)) }) {
					use(db.KindTable, parts, privilege)
				}
			}
		case w == "INTO" && (word(i-1) == "INSERT" || word(0) == "INSERT" && (word(1) == "ALL" || word(1) == "FIRST")):
			use(db.KindTable, parts, db.Insert)
			if returns(tokens[i:]) {
				use(db.KindTable, parts, db.Select)
			}
		case w == "UPDATE" && word(i-1) != "FOR" && word(i+1) != "SET":
			use(db.KindTable, parts, db.Select, db.Update)
		case w == "DELETE" && word(i+1) != "FROM" && word(i+1) != "WHERE" && word(i-1) != ".", w == "FROM" && word(i-1) == "DELETE":
			use(db.KindTable, parts, db.Select, db.Delete)
		case w == "FROM" && at.statement, w == "JOIN", w == "USING" && word(0) == "MERGE", w == "," && at.listing:
			if at.listing = true; word(next) != "(" { // which would make it TABLE(...) or the like
				use(db.KindTable, parts, reading)
			}
		case clauseEnds[w]:
			at.statement, at.listing = at.statement || w == "SELECT", false
		}
		if n := len(parts); n > 1 && word(i) != "." && (parts[n-1] == "NEXTVAL" || parts[n-1] == "CURRVAL") {
			use(db.KindSequence, parts[:n-1], db.Select)
		}
	}
	reach.Unknown = append(reach.Unknown, fmt.Sprintf("The tables of the query %s were read from its text. Any routine that it calls needs EXECUTE too.", q.Name))
	if slices.Sort(unqualified); unqualified != nil {
		reach.Unknown = append(reach.Unknown, fmt.Sprintf("The query %s names %s with no schema, so an account other than %s needs synonyms.", q.Name, strings.Join(slices.Compact(unqualified), ", "), c.Schema))
	}
	return reach
}

// returns reports whether the statement that tokens start in has a RETURNING clause.
// Within parentheses, that word belongs to a JSON function.
func returns(tokens []sqltext.Token) bool {
	depth := 0
	for _, t := range tokens {
		switch {
		case t.Is("("):
			depth++
		case t.Is(")"):
			depth--
		case t.Is(";"):
			return false
		case depth == 0 && (t.Is("returning") || t.Is("return")):
			return true
		}
	}
	return false
}

// locate finds the object that a name means, and reports whether the lock file has it.
func locate(c *db.Catalog, parts []string) (name db.Name, known bool) {
	written := inSchema("", parts)
	for _, t := range c.Tables {
		if slices.Contains(t.Names(), written) {
			return t.FullName(), true
		}
	}
	for _, s := range c.Sequences {
		if slices.Contains(s.Names(), written) {
			return s.FullName(), true
		}
	}
	return inSchema(c.Schema, parts), false
}
