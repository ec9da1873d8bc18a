package wizard

import (
	"cmp"
	"fmt"
	"slices"

	"mcpdb/hcl"
)

// Report says what [Import] wrote, and how it will differ from MCPDBWizard.
type Report struct {
	Servers []Server `json:"servers"`
	// Differences are in mcpdb's own behaviour, and apply to one or more of the servers.
	Differences []string `json:"differences"`
}

// Server is what became of one config.
type Server struct {
	Source      string `json:"source"`
	File        string `json:"file"`
	Name        string `json:"name"`
	Database    string `json:"database"`
	PasswordEnv string `json:"password_env"`

	Tables    int `json:"tables"`
	Routines  int `json:"routines"`
	Queries   int `json:"queries"`
	Sequences int `json:"sequences"`

	// Scopes are the blocks whose scope a person must confirm, and Review the other things to check.
	Scopes  []Note `json:"scopes"`
	Review  []Note `json:"review"`
	LeftOut []Note `json:"left_out"`
	Changed []Note `json:"changed"`
}

// Note is a remark on a line of the source, or on the whole of it if Line is 0.
type Note struct {
	Line int    `json:"line,omitzero"`
	Text string `json:"text"`
}

// String gives the note on one line, with nothing that a terminal would act on.
func (n Note) String() string {
	text := hcl.OneLine(n.Text)
	if n.Line == 0 {
		return text
	}
	return fmt.Sprintf("line %d: %s", n.Line, text)
}

// topic is what a config must have for a difference to apply.
type topic int

const (
	always topic = iota
	tables
	tableWrites
	oracleTables
	routines
	queries
	contexts
	emptyDescriptions
	publicSchema
	otherSchemas
)

var differences = []struct {
	topic topic
	text  string
}{
	{always, "A result still stops at 10,000 rows, and now at 1 MiB too; a second text block then says so. A call stops after 30 s, and a request may have 1 MiB. The limits block changes these."},
	{always, "A server reports its own name, not DAO_FACTORY_NAME's, and its instructions have no list of tools added."},
	{always, "Generated descriptions are worded differently, and use the database's comments."},
	{emptyDescriptions, "An empty description is replaced by the generated one."},
	{always, "Dates and times are ISO 8601, with a T. A time with a zone comes out in UTC, and one without takes no offset. A value that does not fit is refused, not rounded."},
	{always, "A database error has no detail lines."},
	{always, "A selected routine, table or column whose type MCPDBWizard skipped now works, zoned timestamps among them. If mcpdb cannot expose it either, the build fails and says how to leave it out. Check the review site for any that should stay hidden."},
	{always, `A selected object that is missing fails "mcpdb lock", where MCPDBWizard warned.`},
	{tables, "Each table is keyed_only, so it gets no _list tool, no tools without a primary key, and no update if it has only its key. The build warns of the last two."},
	{tables, "A lookup that gives many rows also takes limit and cursor."},
	{tables, "Only the database knows the names of lookups. If one collides with another tool, or has over 64 characters, the build asks for a name; MCPDBWizard added _2 to the later tool."},
	{tableWrites, "An insert leaves omitted columns to their defaults, not NULL, and gives the stored row."},
	{tableWrites, "An update leaves omitted and null columns alone, where MCPDBWizard erased them. To erase one, name it in clear."},
	{tableWrites, "An update or delete that matches no row answers false."},
	{oracleTables, "A descending or partitioned index gives a lookup, which it may not have before. A NOVALIDATE primary key counts as none."},
	{oracleTables, "A duality view gets only the tools that its operations allow. MCPDBWizard may have followed the view alone."},
	{routines, "A routine's parameter with a default is optional, and any parameter takes null. Routines are marked as writing; add writes = false to one that only reads."},
	{queries, "A query without writes = true runs read-only, so add that to one that calls a function that writes. One that writes also gives rowCount, or the rows that it returns."},
	{contexts, "In a server with a context, a database error gives only its code, unless a routine raised it on purpose."},
	{contexts, "The gateway takes a context from the URL only if the grant says context_from_url."},
	{publicSchema, "The tools of the public schema have no prefix if it is the account's current schema. Compare their names with the old ones; prefix and name change them."},
	{otherSchemas, "An object of another schema has that schema's prefix. If MCPDBWizard reached it through a synonym, it had none: put the synonym's name in the label."},
}

func newReport(conversions []*conversion) *Report {
	report := &Report{}
	for _, c := range conversions {
		c.has[tables], c.has[routines], c.has[queries] = c.Tables > 0, c.Routines > 0, c.Queries > 0
		c.has[oracleTables] = c.has[tables] && c.address.isOracle()
		for _, notes := range [][]Note{c.Scopes, c.Review, c.LeftOut, c.Changed} {
			slices.SortStableFunc(notes, func(a, b Note) int { return cmp.Compare(a.Line, b.Line) })
		}
		report.Servers = append(report.Servers, c.Server)
	}
	for _, d := range differences {
		if slices.ContainsFunc(conversions, func(c *conversion) bool { return c.has[d.topic] }) {
			report.Differences = append(report.Differences, d.text)
		}
	}
	return report
}
