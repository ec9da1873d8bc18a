package compiler

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"mcpdb/compiler/plan"
	"mcpdb/db"
	"mcpdb/hcl"
	"mcpdb/runtime/source"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// The limits of a server that sets none.
const (
	defaultMaxRows  = 1000
	defaultMaxBytes = 1 << 20
	defaultTimeout  = 30 * time.Second
)

// resolver makes the plan of one server.
type resolver struct {
	reporter
	*selection
	catalog *db.Catalog
	plan    *plan.Plan

	exposed map[string]*value.Type      // by name in the catalog
	strict  map[*value.Type]*value.Type // the same types, not loose
	origins map[string]hcl.Range        // of each tool
	hidden  map[string][]string         // columns, by their table's name in the plan
}

func newResolver(selected *selection, catalog *db.Catalog, src source.Source) *resolver {
	config := selected.server
	return &resolver{
		selection: selected,
		catalog:   catalog,
		plan:      &plan.Plan{Format: plan.Format, Owner: config.Owner, Engine: config.Database.Engine, Server: settings(config, src)},
		exposed:   map[string]*value.Type{},
		strict:    map[*value.Type]*value.Type{},
		origins:   map[string]hcl.Range{},
		hidden:    map[string][]string{},
	}
}

func resolve(selected *selection, catalog *db.Catalog, src source.Source) (*plan.Plan, hcl.Diagnostics) {
	r := newResolver(selected, catalog, src)
	r.addTables()
	r.addRoutines()
	r.addSequences()
	r.addQueries()

	server := r.plan.Server
	slices.SortFunc(server.Tools, func(a, b *tool.Tool) int { return strings.Compare(a.Name, b.Name) })
	if !r.diags.HasErrors() {
		r.checkAuditArgs()
		r.warnAboutClients()
	}
	digest := sha256.New()
	if err := json.MarshalWrite(digest, server); err != nil {
		r.errorf(selected.server.Name.Range, "Server cannot be planned", "%s.", err)
	}
	server.Version = fmt.Sprintf("%.6x", digest.Sum(nil))
	return r.plan, r.diags
}

func settings(config *hcl.Server, src source.Source) *tool.Server {
	millis := func(d, otherwise time.Duration) tool.Millis { return tool.Millis(cmp.Or(d, otherwise).Milliseconds()) }
	pool, limits := config.Database.Pool, config.Limits
	return &tool.Server{
		Name:         config.Name.Value,
		Instructions: config.Instructions,
		Database:     src,
		Pool: tool.Pool{
			MaxSize:     cmp.Or(pool.MaxSize, hcl.DefaultPoolSize),
			MaxWait:     millis(pool.MaxWait, hcl.DefaultPoolWait),
			MinIdle:     pool.MinIdle,
			IdleTimeout: millis(pool.IdleTimeout, hcl.DefaultPoolIdle),
		},
		Limits: tool.Limits{
			MaxRows:         cmp.Or(limits.MaxRows, defaultMaxRows),
			MaxResultBytes:  cmp.Or(limits.MaxResultBytes, defaultMaxBytes),
			MaxRequestBytes: cmp.Or(limits.MaxRequestBytes, defaultMaxBytes),
			Timeout:         millis(limits.Timeout, defaultTimeout),
			Rate:            limits.Rate,
		},
		AuditArgs: values(config.AuditArgs),
		Parts: tool.Parts{
			Token:   config.Parts.Token,
			OAuth:   (*tool.OAuth)(config.Parts.OAuth),
			TLS:     (*tool.TLS)(config.Parts.TLS),
			Metrics: (*tool.Metrics)(config.Parts.Metrics),
		},
		Contexts:    values(config.Contexts),
		Structured:  config.StructuredOutput,
		QuoteWide:   config.WideNumbers,
		TerseErrors: len(config.Contexts) > 0 || slices.ContainsFunc(config.Tables, func(t *hcl.Table) bool { return t.Hide != nil || t.Columns != nil }),
	}
}

// checkAuditArgs refuses a name whose value would never be recorded.
func (r *resolver) checkAuditArgs() {
	known := map[string]bool{}
	for _, t := range r.plan.Server.Tools {
		for _, param := range t.Params {
			known[param.Name] = true
			if param.Name == tool.RowParam {
				for _, field := range param.Type.Fields {
					known[field.Name] = true
				}
			}
		}
	}
	for _, name := range r.server.AuditArgs {
		if !known[name.Value] {
			r.errorf(name.Range, "Unknown argument", "No tool of this server has an argument %q, or such a field in its row.%s",
				name.Value, hcl.Suggest(name.Value, slices.Sorted(maps.Keys(known))))
		}
	}
}

func (r *resolver) warnf(at hcl.Range, summary, format string, args ...any) {
	diag := hcl.Warningf(at, summary, format, args...)
	r.diags, r.plan.Warnings = append(r.diags, diag), append(r.plan.Warnings, diag.Detail)
}

func (r *resolver) notLocked(label hcl.Text, what string) {
	r.diags = append(r.diags, stale(label.Range, "Lock file is out of date", "%s does not have the %s %s.", db.LockFile(r.server.Name.Value), what, label.Value))
}

// keys lists the names that select an object, as labels are read.
func (s *selection) keys(o *db.Object) []db.Name {
	names := o.Names()
	for i, name := range names {
		names[i] = s.key(name)
	}
	return names
}

func (s *selection) key(name db.Name) db.Name {
	syntax := s.engine.Syntax()
	return db.Name{Schema: syntax.Key(name.Schema), Package: syntax.Key(name.Package), Name: syntax.Key(name.Name)}
}

// typeOf returns a type of the catalog as tools show it. Equal names give the
// same pointer, so that the generated code declares each type once.
func (r *resolver) typeOf(name string) (*value.Type, error) {
	if t := r.exposed[name]; t != nil {
		return t, nil
	}
	t, err := r.catalog.Types[name].Exposed(r.server.WideNumbers)
	if err != nil {
		return nil, fmt.Errorf("its type, %s, cannot cross JSON honestly: %w", name, err)
	}
	r.exposed[name] = t
	return t, nil
}

// strictly returns t for a value that is new, and so cannot be a stored misfit.
func (r *resolver) strictly(t *value.Type) *value.Type {
	if !t.Loose {
		return t
	}
	if r.strict[t] == nil {
		strict := *t
		strict.Loose = false
		r.strict[t] = &strict
	}
	return r.strict[t]
}

// resultColumns checks the columns of a query or routine.
func (r *resolver) resultColumns(at hcl.Range, of string, described []db.Column) []tool.Column {
	var columns []tool.Column
	for _, c := range described {
		t, err := r.typeOf(c.Type)
		if err != nil {
			r.errorf(at, "Result cannot be exposed", "The column %q of %s cannot be returned: %s. Leave it out, or convert it, in a query block.", c.Name, of, err)
			continue
		}
		columns = append(columns, resultColumn(c.Name, t, ""))
	}
	return columns
}

func resultColumn(name string, t *value.Type, description string) tool.Column {
	column := tool.Column{Name: value.PropertyName(name), Type: t, Description: description}
	if column.Name != name {
		column.Source = name
	}
	return column
}

// sameProperty returns two of names that would be one property, if there are such.
func sameProperty(names []string) (first, second string, found bool) {
	taken := make(map[string]string, len(names))
	for _, name := range names {
		property := value.PropertyName(name)
		if first, found := taken[property]; found {
			return first, name, true
		}
		taken[property] = name
	}
	return "", "", false
}

func textOr(given *hcl.Text, otherwise string) string {
	if given == nil {
		return otherwise
	}
	return given.Value
}
