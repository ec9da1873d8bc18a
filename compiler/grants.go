package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mcpdb/compiler/plan"
	"mcpdb/db"
	"mcpdb/hcl"
)

// Privileges are the least that one account needs to run some servers.
type Privileges struct {
	Servers []string   `json:"servers"`
	Engine  string     `json:"engine"`
	Account string     `json:"account,omitzero"`
	Grants  []db.Grant `json:"grants"`
	// Unknown lists the code that may need more.
	Unknown []Unknown `json:"unknown,omitempty"`
}

// Unknown is code whose needs cannot be told, and the tools that run it.
type Unknown struct {
	Reason string   `json:"reason"`
	Tools  []string `json:"tools"`
}

// Grants works out the privileges of the servers with those plans, which must share
// a database block. It connects to nothing. An empty account is the URL's.
func Grants(project *hcl.Project, plans []*plan.Plan, account string) (*Privileges, error) {
	p := &Privileges{Engine: plans[0].Engine}
	granter, hasAccounts := engines[p.Engine].(db.Granter)
	for _, server := range plans {
		if p.Servers = append(p.Servers, server.Server.Name); server.Server.Database != plans[0].Server.Database {
			return nil, fmt.Errorf("%s and %s use different databases, so each needs a script of its own", p.Servers[0], server.Server.Name)
		}
	}
	if !hasAccounts {
		return p, nil
	}
	own, needs, err := granter.Login(plans[0].Server.Database, hasContexts(plans))
	if err != nil {
		return nil, err
	}
	p.Account = cmp.Or(account, own)
	sum := grantSum{account: p.Account, grants: map[db.Right]*summand{}, unknown: map[string][]string{}, columns: map[db.Name][]db.Column{}}
	sum.add(db.Reach{Needs: needs}, "")
	for _, server := range plans {
		catalog, err := db.Read(filepath.Join(project.Dir, db.LockFile(server.Server.Name)))
		if err != nil {
			return nil, err
		}
		for _, t := range catalog.Tables {
			sum.columns[t.FullName()] = t.Columns
		}
		for name, use := range (planned{server, catalog}).uses() {
			sum.add(granter.Needs(catalog, use), toolLabel(plans, server, name))
		}
	}
	p.Grants = sum.total()
	for _, reason := range slices.Sorted(maps.Keys(sum.unknown)) {
		p.Unknown = append(p.Unknown, Unknown{reason, sortedSet(sum.unknown[reason])})
	}
	return p, nil
}

func hasContexts(plans []*plan.Plan) bool {
	return slices.ContainsFunc(plans, func(p *plan.Plan) bool { return len(p.Server.Contexts) > 0 })
}

// toolLabel names a tool's server too, if there are several.
func toolLabel(plans []*plan.Plan, server *plan.Plan, tool string) string {
	if len(plans) > 1 {
		return server.Server.Name + "/" + tool
	}
	return tool
}

func sortedSet(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(names, func(name string) bool { return name == "" }))))
}

// grantSum adds up needs.
type grantSum struct {
	account string
	grants  map[db.Right]*summand
	unknown map[string][]string
	// columns are those of the selected tables.
	columns map[db.Name][]db.Column
}

type summand struct {
	whole               bool
	columns, anyColumns []string
	tools, via          []string
}

func (s *grantSum) add(reach db.Reach, tool string) {
	for _, reason := range reach.Unknown {
		s.unknown[reason] = append(s.unknown[reason], tool)
	}
	for _, need := range reach.Needs {
		if len(need.Roles) > 0 && !slices.Contains(need.Roles, s.account) {
			reason := fmt.Sprintf("A member of %s also needs %s on %s, for a policy.", strings.Join(need.Roles, " or "), need.Privilege, need.FullName())
			s.unknown[reason] = append(s.unknown[reason], tool)
			continue
		}
		g := cmp.Or(s.grants[need.Right], new(summand))
		s.grants[need.Right] = g
		g.whole, g.tools, g.via = g.whole || len(need.Columns) == 0, append(g.tools, tool), append(g.via, need.Via)
		if need.AnyColumn {
			g.anyColumns = append(g.anyColumns, need.Columns...)
		} else {
			g.columns = append(g.columns, need.Columns...)
		}
	}
}

func (s *grantSum) total() (grants []db.Grant) {
	for right, sum := range s.grants {
		g := db.Grant{Right: right, Tools: sortedSet(sum.tools), Via: sortedSet(sum.via)}
		columns, all := sortedSet(sum.columns), s.columns[right.FullName()]
		unneeded := func(c db.Column) bool { _, found := slices.BinarySearch(columns, c.Name); return !found }
		switch {
		case sum.whole, all != nil && !slices.ContainsFunc(all, unneeded):
		case len(columns) == 0:
			g.Columns, g.AnyColumn = []string{slices.Min(sum.anyColumns)}, true
		default:
			g.Columns = columns
		}
		grants = append(grants, g)
	}
	slices.SortFunc(grants, func(a, b db.Grant) int { return compareRights(a.Right, b.Right) })
	return grants
}

func compareRights(a, b db.Right) int {
	kinds := []string{"", db.KindDatabase, db.KindSchema, db.KindTable, db.KindSequence, db.KindRoutine}
	privileges := []db.Privilege{db.Select, db.Insert, db.Update, db.Delete}
	return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind),
		cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Signature, b.Signature),
		slices.Index(privileges, a.Privilege)-slices.Index(privileges, b.Privilege), cmp.Compare(a.Privilege, b.Privilege))
}

// Script writes the grants as SQL, for a DBA to read and run.
func (p *Privileges) Script() (string, error) {
	servers := strings.Join(p.Servers, " and ")
	granter, hasAccounts := engines[p.Engine].(db.Granter)
	if !hasAccounts {
		return sqlComment("SQLite has no accounts, so " + servers + " needs no grants. The permissions of the database's file and folder decide what it can do."), nil
	}
	paragraphs := []string{sqlComment(fmt.Sprintf("The least that %s needs to run %s, as of the lock files. It revokes nothing: "+
		`afterwards, "mcpdb check" says what the account lacks, and what it has besides.`, p.Account, servers))}
	if len(p.Unknown) > 0 {
		paragraphs = append(paragraphs, sqlComment("THIS MAY NOT BE ENOUGH. The needs of the following cannot be known beforehand:"))
	}
	for _, unknown := range p.Unknown {
		paragraphs = append(paragraphs, sqlComment(unknown.Reason+" Tools: "+strings.Join(unknown.Tools, ", ")+"."))
	}
	statements, err := granter.Script(p.Account, p.Grants, func(g db.Grant) string { return sqlComment(purpose(g, strings.Join(g.Tools, ", "))) })
	return strings.Join(paragraphs, "--\n") + "\n" + statements, err
}

// purpose says who needs a grant, given a list of its tools.
func purpose(g db.Grant, tools string) string {
	text := "For " + cmp.Or(tools, "every call") + "."
	if len(g.Via) > 0 {
		text += " Used in " + db.Some(g.Via) + "."
	}
	if g.AnyColumn {
		text += " Any one column would do."
	}
	return text
}

// sqlComment wraps text as -- lines, which nothing in the text can end.
func sqlComment(text string) string {
	const width = 100
	var comment strings.Builder
	line := "--"
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		if len(line)+1+len(word) > width && line != "--" {
			comment.WriteString(line + "\n")
			line = "--"
		}
		line += " " + word
	}
	return comment.String() + line + "\n"
}

// AccountName reads an account's name as the engine's SQL would. An empty one stays so.
func AccountName(engine, written string) (string, error) {
	if written == "" {
		return "", nil
	}
	parts, err := engines[engine].Syntax().Identifiers(written)
	if err != nil || len(parts) != 1 {
		return "", errors.New("it is not a name in SQL; one with spaces or signs needs double quotes")
	}
	return parts[0], nil
}
