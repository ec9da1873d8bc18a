package site

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/tool"
)

// model is a review with its parts joined to each other, and to their pages.
type model struct {
	Review
	tally
	servers []*server
	byName  map[string]*server
	changes map[plan.Direction][]change
	// invisible lists the pages, of those rendered so far, that had characters to spell out.
	invisible []link
}

// tally counts what a reviewer looks for first.
type tally struct {
	reading, writing int // tools
	enforced, claims int // scopes
	leaks, warnings  int
	hidden           int // columns
}

type server struct {
	*plan.Plan
	tally
	file     string
	objects  []*object
	packages []*codePackage
	schema   schema
	callers  []caller

	objectByName map[string]*object
	toolByName   map[string]*offered
	listSize     int // of the array that tools/list gives, in bytes
}

type object struct {
	*plan.Object
	server *server
	// title is Name without what goes without saying: the account's own schema, and a signature.
	title, file string
	tools       []*offered
	// byEffect also has the tools of other tables that read this one.
	byEffect map[tool.Effect][]*offered
	// definition leads to a routine in its package's source.
	definition link
}

// offered is a tool of a server.
type offered struct {
	*tool.Tool
	object  *object
	listing []byte
}

func (s *server) name() string { return s.Server.Name }

func (s *server) part(id string) string { return s.file + "#" + id }

func (t *offered) id() string { return anchor("tool", t.Name) }

func (t *offered) href() string { return t.object.file + "#" + t.id() }

func (t *offered) indentedListing() string {
	indented := jsontext.Value(slices.Clone(t.listing))
	_ = indented.Indent(jsontext.WithIndent("  ")) // it was encoded a moment ago
	return string(indented)
}

func newModel(r Review) *model {
	m := &model{Review: r, byName: map[string]*server{}}
	for _, p := range r.Plans {
		s := newServer(p)
		m.servers, m.byName[s.name()] = append(m.servers, s), s
		m.add(p)
	}
	slices.SortFunc(m.servers, func(a, b *server) int { return cmp.Compare(a.name(), b.name()) })
	if r.Access != nil {
		m.findCallers()
	}
	if r.Comparison != nil {
		m.sortChanges()
	}
	return m
}

func (n *tally) add(p *plan.Plan) {
	n.warnings += len(p.Warnings)
	for _, t := range p.Server.Tools {
		if t.Effect == tool.Read {
			n.reading++
		} else {
			n.writing++
		}
	}
	for _, o := range p.Objects {
		n.hidden += hiddenColumns(&o)
		if o.Scope == nil {
			continue
		}
		if n.leaks += len(o.Scope.Leaks); o.Scope.Enforced {
			n.enforced++
		} else {
			n.claims++
		}
	}
}

func hiddenColumns(o *plan.Object) (n int) {
	for _, c := range o.Columns {
		if c.Hidden {
			n++
		}
	}
	return n
}

func newServer(p *plan.Plan) *server {
	s := &server{Plan: p, file: slug("server", p.Server.Name) + ".html", objectByName: map[string]*object{}, toolByName: map[string]*offered{}}
	s.add(p)
	s.listSize = len("[]") + max(len(p.Server.Tools)-1, 0)
	for _, t := range p.Server.Tools {
		listing := p.Server.Listing(t).JSON()
		s.toolByName[t.Name] = &offered{Tool: t, listing: listing}
		s.listSize += len(listing)
	}

	titles, files := map[string]int{}, map[string]int{}
	for i := range p.Objects {
		o := &object{Object: &p.Objects[i], server: s, byEffect: map[tool.Effect][]*offered{}}
		o.title, o.file = s.unqualified(o.Name), s.fileOf(o.Kind, o.Name)
		if o.isRoutine() {
			o.title, _, _ = strings.Cut(o.title, "(")
		}
		if files[o.file]++; files[o.file] > 1 { // one routine may be selected twice
			o.file = s.fileOf(o.Kind+strconv.Itoa(files[o.file]), o.Name)
		}
		for _, name := range o.Tools {
			t := s.toolByName[name]
			t.object, o.tools = o, append(o.tools, t)
		}
		for _, name := range slices.Concat(o.Tools, o.ReadBy) {
			t := s.toolByName[name]
			o.byEffect[t.Effect] = append(o.byEffect[t.Effect], t)
		}
		titles[o.title]++
		s.objects, s.objectByName[o.Name] = append(s.objects, o), cmp.Or(s.objectByName[o.Name], o)
	}
	for _, o := range s.objects {
		if titles[o.title] > 1 {
			o.title = s.unqualified(o.Name)
		}
	}
	s.schema = newSchema(s)
	s.findPackages()
	return s
}

func (s *server) fileOf(kind, name string) string {
	return slug("server", s.name()) + "-" + slug(kind, name) + ".html"
}

func (s *server) unqualified(name string) string { return strings.TrimPrefix(name, s.Schema+".") }

// those lists the objects that pass a test.
func (s *server) those(test func(*object) bool) []*object {
	return slices.DeleteFunc(slices.Clone(s.objects), func(o *object) bool { return !test(o) })
}

// claimsByKind groups the objects whose scope mcpdb does not enforce.
func (s *server) claimsByKind() (groups [][]*object) {
	for _, o := range s.those((*object).isClaimed) {
		i := slices.IndexFunc(groups, func(group []*object) bool { return group[0].Scope.Kind == o.Scope.Kind })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], o)
	}
	return groups
}

func (o *object) isRoutine() bool { return o.Kind == "function" || o.Kind == "procedure" }

func (o *object) isTable() bool { return len(o.Columns) > 0 }

func (o *object) reads() bool { return len(o.byEffect[tool.Read]) > 0 }

func (o *object) writes() bool { return len(o.operations(effects[1:])) > 0 }

func (o *object) isEnforced() bool { return o.Scope != nil && o.Scope.Enforced }

func (o *object) isClaimed() bool { return o.Scope != nil && !o.Scope.Enforced }

func (o *object) hasLeaks() bool { return o.Scope != nil && len(o.Scope.Leaks) > 0 }

// operations names those of some effects that a tool can have on o.
func (o *object) operations(among []tool.Effect) (labels []string) {
	for _, e := range among {
		if len(o.byEffect[e]) > 0 {
			labels = append(labels, effectLabel(e))
		}
	}
	return labels
}

func (o *object) tone() string {
	if o.writes() {
		return writing
	}
	return reading
}

// first returns at most n items, and the number left over.
func first[T any](items []T, n int) ([]T, int) {
	n = min(n, len(items))
	return items[:n], len(items) - n
}
