package postgres

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"mcpdb/db"
	"mcpdb/db/sqltext"
	"mcpdb/runtime/source"
)

// Login implements [db.Granter]. Setting a context needs no privilege.
func (Engine) Login(src source.Source, _ bool) (string, []db.Need, error) {
	address, err := src.Address()
	if err != nil {
		return "", nil, err
	}
	config, err := pgconn.ParseConfig(address)
	if err != nil {
		return "", nil, err
	}
	database := db.Name{Name: cmp.Or(config.Database, config.User)}
	return config.User, []db.Need{{Right: db.Privilege("connect").On(db.KindDatabase, database)}}, nil
}

func executeRight(r *db.Routine) db.Right {
	right := db.Execute.On(db.KindRoutine, r.FullName())
	right.Signature = r.Signature
	return right
}

// Needs implements [db.Granter].
func (Engine) Needs(c *db.Catalog, use db.Use) (reach db.Reach) {
	for _, need := range use.Needs {
		reach.Needs = append(reach.Needs, need, db.Need{Right: db.OnSchema(need.Schema)})
		reach.Add(c.Reach[need.ReachKey()])
	}
	if r := use.Routine; r != nil {
		reach.Needs = append(reach.Needs, db.Need{Right: executeRight(r)}, db.Need{Right: db.OnSchema(r.Schema)})
		reach.Add(c.Reach[r.ReachKey()])
	}
	if use.Query != nil {
		reach.Add(c.Reach[use.Query.ReachKey()])
	}
	// Types and operators are looked up by name too: ::schema.type and operator(schema.=).
	for _, sql := range use.SQL {
		tokens, _ := sqltext.Postgres.Tokens(sql) // it has been read before
		for i, token := range tokens {
			before := strings.TrimRight(sql[:token.Start], " ")
			if word(tokens, i+1) == "." && (strings.HasSuffix(before, "::") || strings.HasSuffix(before, " operator(")) && identifier(token) != "pg_catalog" {
				reach.Needs = append(reach.Needs, db.Need{Right: db.OnSchema(identifier(token))})
			}
		}
	}
	return reach
}

// Describe implements [db.Granter].
func (e Engine) Describe(r db.Right, columns []string) string {
	text := fmt.Sprintf("%s%s on %s %s", r.Privilege, db.ColumnList(e, columns), r.Kind, db.Qualified(e, r.FullName()))
	if r.Kind == db.KindRoutine {
		text += "(" + r.Signature + ")"
	}
	return text
}

var (
	grantable = map[string][]db.Privilege{
		db.KindDatabase: {"connect"}, db.KindSchema: {db.Usage}, db.KindRoutine: {db.Execute},
		db.KindTable: {db.Select, db.Insert, db.Update, db.Delete}, db.KindSequence: {db.Select, db.Usage, db.Update},
	}
	typeList = regexp.MustCompile(`^(?:[\w$ .,\[\]]|"[^"]*")*$`)
)

// wellFormed checks the parts of r that a script holds unquoted, since a lock file can be edited.
func wellFormed(r db.Right) bool {
	return slices.Contains(grantable[r.Kind], r.Privilege) && typeList.MatchString(r.Signature)
}

// Script implements [db.Granter].
func (e Engine) Script(account string, grants []db.Grant, comment func(db.Grant) string) (string, error) {
	if account == "public" { // which no quotes make a name
		return "", fmt.Errorf("%q would grant all this to every account; name the server's own role", account)
	}
	var script strings.Builder
	script.WriteString("begin;\n")
	for _, g := range grants {
		if !wellFormed(g.Right) {
			return "", fmt.Errorf(`a lock file asks for %q, which is not a privilege that "mcpdb lock" writes; run that again`, e.Describe(g.Right, g.Columns))
		}
		fmt.Fprintf(&script, "\n%sgrant %s to %s;\n", comment(g), e.Describe(g.Right, g.Columns), e.Quote(account))
	}
	return script.String() + "\ncommit;\n", nil
}
