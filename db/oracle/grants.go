package oracle

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mcpdb/db"
	"mcpdb/db/sqltext"
	executor "mcpdb/runtime/oracle"
	"mcpdb/runtime/source"
)

// read is SELECT without the power to lock a table or its rows.
const read db.Privilege = "read"

var contextPackage = db.Name{Schema: "MCPDBWIZARD", Name: "MCPDBWIZARD_CTX"}

// account returns the schema that src logs on to.
func (e Engine) account(src source.Source) (string, error) {
	url, err := src.Address()
	if err != nil {
		return "", err
	}
	address, err := executor.ParseAddress(url)
	if err != nil {
		return "", err
	}
	user := address.User
	if _, client, proxied := strings.Cut(user, "["); proxied { // proxy[client] logs on as the client
		user = strings.TrimSuffix(client, "]")
	}
	schema, err := e.Syntax().Identifiers(user)
	if err != nil || len(schema) != 1 {
		return "", fmt.Errorf("the URL's user, %q, is not the name of a schema", user)
	}
	return schema[0], nil
}

// Login implements [db.Granter].
func (e Engine) Login(src source.Source, contexts bool) (string, []db.Need, error) {
	needs := []db.Need{{Right: db.Right{Privilege: "create session"}}}
	if contexts {
		needs = append(needs, db.Need{Right: db.Execute.On(db.KindRoutine, contextPackage)})
	}
	account, err := e.account(src)
	return account, needs, err
}

var invokerRights = regexp.MustCompile(`(?i)\bauthid\s+current_user\b`)

// Needs implements [db.Granter]. Views, triggers and most routines run with their owner's rights.
func (e Engine) Needs(c *db.Catalog, use db.Use) (reach db.Reach) {
	needs := use.Needs
	if use.Query != nil {
		reach = queryNeeds(c, use.Query)
		needs, reach.Needs = reach.Needs, nil
	}
	for _, need := range needs {
		changes := func(other db.Need) bool {
			return other.FullName() == need.FullName() && slices.Contains([]db.Privilege{db.Insert, db.Update, db.Delete}, other.Privilege)
		}
		switch {
		case need.Kind == db.KindSequence:
			need.Privilege = db.Select
		case need.Privilege == db.Select:
			// It cannot be limited to columns. Under SQL92_SECURITY, READ will not do for the WHERE or RETURNING of a write.
			if need.Columns = nil; use.Query == nil && !slices.ContainsFunc(needs, changes) {
				need.Privilege = read
			}
		case need.Privilege == db.Insert:
			reach.Needs = append(reach.Needs, defaultNeeds(c, need.FullName())...)
		}
		reach.Needs = append(reach.Needs, need)
	}
	if use.Routine != nil {
		reach.Add(routineNeeds(c, use.Routine))
	}
	return reach
}

var nextval = regexp.MustCompile(`(?i)((?:(?:"[^"]+"|[\w$#]+)\.){1,2})"?nextval\b`)

// defaultNeeds finds the sequences in a table's defaults. That of an identity needs no grant.
func defaultNeeds(c *db.Catalog, table db.Name) (needs []db.Need) {
	i := slices.IndexFunc(c.Tables, func(t *db.Table) bool { return t.FullName() == table })
	if i < 0 {
		return nil
	}
	for _, column := range c.Tables[i].Columns {
		for _, match := range nextval.FindAllStringSubmatch(column.Default, -1) {
			if parts, err := sqltext.Oracle.Identifiers(strings.TrimSuffix(match[1], ".")); err == nil {
				needs = append(needs, db.Need{Right: db.Select.On(db.KindSequence, inSchema(table.Schema, parts)), Via: "the default of " + table.String() + "." + column.Name})
			}
		}
	}
	return needs
}

func inSchema(schema string, parts []string) db.Name {
	if len(parts) > 1 {
		return db.Name{Schema: parts[0], Name: parts[1]}
	}
	return db.Name{Schema: schema, Name: parts[0]}
}

// routineNeeds covers the routine, and each type that its block declares.
func routineNeeds(c *db.Catalog, r *db.Routine) (reach db.Reach) {
	unit, text := db.Name{Schema: r.Schema, Name: cmp.Or(r.Package, r.Name)}, r.Definition
	reach.Needs = []db.Need{{Right: db.Execute.On(db.KindRoutine, unit)}}
	for _, t := range typesOf(c, r) {
		name, isRow := strings.CutSuffix(t.Name, "%ROWTYPE")
		switch parts, _ := sqltext.Oracle.Identifiers(name); {
		case len(parts) < 2 || parts[0] == "SYS":
		case isRow && len(parts) == 2:
			reach.Needs = append(reach.Needs, db.Need{Right: read.On(db.KindTable, inSchema("", parts)), Via: "a parameter's %ROWTYPE"})
		default:
			reach.Needs = append(reach.Needs, db.Need{Right: db.Execute.On(db.KindRoutine, inSchema("", parts))})
		}
	}
	if i := slices.IndexFunc(c.Packages, func(p db.Package) bool { return p.Schema == r.Schema && p.Name == r.Package }); i >= 0 {
		text = c.Packages[i].Specification
	}
	if text == "" {
		reach.Unknown = []string{fmt.Sprintf("The text of %s is not in the lock file, so it may run with its caller's rights.", unit)}
	} else if invokerRights.MatchString(string(text)) {
		reach.Unknown = []string{fmt.Sprintf("%s is AUTHID CURRENT_USER, so the account also needs whatever its body uses.", unit)}
	}
	return reach
}

// Describe implements [db.Granter].
func (e Engine) Describe(r db.Right, columns []string) string {
	if r.Name == "" {
		return string(r.Privilege)
	}
	return fmt.Sprintf("%s%s on %s", r.Privilege, db.ColumnList(e, columns), db.Qualified(e, r.FullName()))
}

// Script implements [db.Granter]. It is for SQL*Plus or SQLcl.
func (e Engine) Script(account string, grants []db.Grant, comment func(db.Grant) string) (string, error) {
	if account == "PUBLIC" {
		return "", fmt.Errorf("%q would grant all this to every account; name the server's own user", account)
	}
	var script strings.Builder
	script.WriteString("-- Oracle cannot limit reading to some columns: only a view keeps hidden ones from the account.\n\n" +
		"whenever sqlerror exit failure\nset define off\n")
	for _, g := range grants {
		statement := fmt.Sprintf("grant %s to %s;", e.Describe(g.Right, g.Columns), e.Quote(account))
		if strings.ContainsFunc(statement, unicode.IsControl) { // SQL*Plus reads lines, whatever the quotes
			return "", fmt.Errorf("a name in %q has a control character, which no script can hold safely", statement)
		}
		if g.Schema == account { // ORA-01749
			statement = "-- Its own, unless --role names an account that owns nothing: " + e.Describe(g.Right, g.Columns) + "."
		}
		fmt.Fprintf(&script, "\n%s%s\n", comment(g), statement)
	}
	return script.String(), nil
}
