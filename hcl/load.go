package hcl

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Load reads every *.hcl file directly in dir. The diagnostics are in source
// order, and their file names are relative to dir.
//
// The project is never nil. After an error it holds what could be decoded,
// which is enough to print the diagnostics but must not be built or served.
func Load(dir string) (*Project, Diagnostics) {
	l := &loader{project: &Project{files: map[string]*hcl.File{}}}
	if root := l.parseFolder(dir); root != nil {
		l.decodeProject(root)
	}
	return l.project, l.project.secrets.redactAll(inSourceOrder(l.diags))
}

// Server returns the server with that name, or nil.
func (p *Project) Server(name string) *Server {
	i := slices.IndexFunc(p.Servers, func(s *Server) bool { return s.Name.Value == name })
	if i < 0 {
		return nil
	}
	return p.Servers[i]
}

// loader is the state of one call of [Load].
type loader struct {
	project *Project
	diags   Diagnostics
	locals  map[string]*local
	meter   meter
	blocks  int // decoded so far, each for_each instance counted

	// What an earlier error hid may well exist, so its absence is no mistake.
	lostFile  bool
	lostNames bool
}

func (l *loader) report(diags ...*Diagnostic) {
	l.diags = append(l.diags, diags...)
}

func (l *loader) errorf(at Range, summary, detailFormat string, args ...any) {
	l.report(Errorf(at, summary, detailFormat, args...))
}

func (l *loader) sourceAt(at Range) string { return l.project.sourceAt(at) }

func (p *Project) sourceAt(at Range) string {
	return string(at.SliceBytes(p.files[at.Filename].Bytes))
}

// parseFolder returns one block that holds the blocks of all the files that
// parse, or nil if the folder has no files.
func (l *loader) parseFolder(dir string) *block {
	dir, err := filepath.Abs(dir)
	if err != nil {
		l.report(unreadableFolder(dir, err))
		return nil
	}
	l.project.Dir = dir
	names, diags := configFiles(dir)
	if diags.HasErrors() {
		l.report(diags...)
		return nil
	}

	all := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for _, name := range names {
		src, diags := parseFile(dir, name)
		l.report(diags...)
		l.project.files[name] = src.file
		if src.body == nil {
			l.lostFile = true
			continue
		}
		all.Blocks = append(all.Blocks, src.body.Blocks...)
		for _, attr := range src.body.Attributes {
			l.errorf(attr.NameRange, "Argument outside a block", "Move %q into a block. Named values go in a locals block.", attr.Name)
		}
	}
	l.meter.attach(all)
	return &block{
		loader: l,
		syntax: &hclsyntax.Block{Body: all},
		scope:  &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: l.meter.guard(l.notingFiles(functions(dir)))},
	}
}

// decodeProject takes the blocks in an order that lets each kind refer to
// those before it.
func (l *loader) decodeProject(root *block) {
	p := l.project
	root.define("database", databaseReferences(root))
	root.define("local", evaluateLocals(root))

	p.Databases = distinct(l, "database", decodeNamed(root, "database", decodeDatabase), exactly)
	l.checkVariablesApart(p.Databases)
	p.Servers = distinct(l, "server", decodeEach(root, "server", decodeServer), ignoringCase)
	p.Gateway = decodeSingle(root, "gateway", decodeGateway)
	p.Accounts = distinct(l, "account", decodeEach(root, "account", decodeAccount), exactly)
	l.checkTokensApart(p.Accounts)
	l.checkIssuersApart(p.Accounts)
	root.refuseTheRest()

	sortByName(p.Databases)
	sortByName(p.Servers)
	sortByName(p.Accounts)
}

func sortByName[T named](items []T) {
	slices.SortFunc(items, func(a, b T) int { return strings.Compare(a.name().Value, b.name().Value) })
}
