package diff_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"mcpdb/compiler"
	"mcpdb/compiler/diff"
	"mcpdb/compiler/plan"
	"mcpdb/hcl"
)

// These tests change every field in turn, whichever fields there are. Each change
// must be reported, and must be wider unless it is listed here as safe.

// safe lists, by the end of a field's path, the changes that need not be wider.
var safe = map[string]string{
	"Description": "any", "Comment": "any", "Instructions": "any", "Warnings": "any", "Warnings[]": "any",
	"Version": "any", "Structured": "any", "QuoteWide": "any", "MinIdle": "any", "IdleTimeout": "any",
	"MaxRows": "lower", "MaxResultBytes": "lower", "MaxRequestBytes": "lower", "Limits.Timeout": "lower",
	"MaxSize": "lower", "MaxWait": "lower", "Rate": "lower set",
	"TerseErrors": "set", "Parts.TLS": "set", "Parts.Metrics": "clear", "Scopes": "add",
	"PlainRead": "clear", "PlainDML": "clear", "RowSecurity": "set", "CheckOption": "set", "Cascades": "remove", "Needs": "remove", "Leaks": "remove", "Leaks[]": "raise lower",
	"Columns[].Hidden": "set", "Columns[].Pin": "set", "Objects": "remove", "Server.Tools": "remove",
	// What a table has, or is said to have. That its tools use no more is checked by itself.
	"Objects[].Columns": "remove", "Scope": "set",
	"Params": "remove", "Params[].Type.Fields": "remove",
	"Required": "set", "Enum": "remove first", "Min": "set raise", "Max": "set lower",

	"Accounts": "remove", "Tokens": "remove", "Expires": "set lower", "JWT": "clear", "Claims": "add",
	"Grants": "remove", "Grants[].Tools": "remove", "Tools[].Value": "tighten", "ReadOnly": "set", "Burst": "lower",
	"Gateway": "clear", "AdminListen": "clear", "Site.Listen": "clear", "Hosts": "remove", "Origins": "remove", "Off": "clear",
	"Releases": "remove", "Trust": "remove", "Servers": "set", "Env": "set", "Servers.Value": "remove", "Env.Value": "remove", "Digest": "set",
	"MaxConnections": "lower", "MaxInFlightBytes": "lower", "Continue": "clear",
	"Delay": "any", "Drain.Timeout": "any", "Email": "any", "Sample": "any", "MaxFileBytes": "any",
}

func isSafe(path, how string) bool {
	for field, ways := range safe {
		if strings.HasSuffix(path, "."+field) && (ways == "any" || slices.Contains(strings.Fields(ways), how)) {
			return true
		}
	}
	return false
}

// mutator walks two equal values, and changes the second for a moment at each place.
type mutator struct {
	t       *testing.T
	random  *rand.Rand
	visits  map[string]int
	fields  map[string]bool
	compare func() (forth, back []plan.Change)
	tried   int
}

func newMutator(t *testing.T) *mutator {
	return &mutator{t: t, random: rand.New(rand.NewPCG(7, 2027)), visits: map[string]int{}, fields: map[string]bool{}}
}

// try gives v another value. The ways are how that changes it, and how to undo it does.
func (m *mutator) try(path string, v reflect.Value, other any, ways string) {
	before := reflect.New(v.Type()).Elem()
	before.Set(v)
	v.Set(reflect.ValueOf(other).Convert(v.Type()))
	defer v.Set(before)
	forth, back := m.compare()
	for i, changes := range [][]plan.Change{forth, back} {
		m.tried++
		if how := strings.Fields(ways)[i]; len(changes) == 0 {
			m.t.Errorf("%s: %s is not reported", path, how)
		} else if !widens(changes) && !isSafe(path, how) {
			m.t.Errorf("%s: %s passes as %q", path, how, changes[0].Summary)
		}
	}
}

// walk visits each path a few times, at places that the seed picks.
func (m *mutator) walk(path string, was, now reflect.Value) {
	const visitsToAPath = 2
	if now.Kind() == reflect.Struct && now.Type() != reflect.TypeFor[time.Time]() {
		for field := range now.Type().Fields() {
			if field.IsExported() && field.Type != reflect.TypeFor[hcl.Range]() {
				m.fields[now.Type().String()+"."+field.Name] = true
				m.walk(path+"."+field.Name, was.FieldByIndex(field.Index), now.FieldByIndex(field.Index))
			}
		}
		return
	}
	// A field that is empty nearly everywhere is also tried where it is not.
	visit := fmt.Sprint(path, now.IsZero())
	m.visits[visit]++
	fresh := m.visits[visit] <= visitsToAPath
	switch now.Kind() {
	case reflect.Pointer:
		m.pointer(path, was, now, fresh)
	case reflect.Slice:
		m.slice(path, was, now, fresh)
	default:
		if fresh {
			m.leaf(path, now)
		}
	}
}

func (m *mutator) pointer(path string, was, now reflect.Value, fresh bool) {
	// No plan lacks its server, and no list of pointers has a nil one.
	optional := !strings.HasSuffix(path, "[]") && path != "Plan.Server"
	switch {
	case !now.IsNil():
		if fresh && optional {
			m.try(path, now, reflect.Zero(now.Type()).Interface(), "clear set")
		}
		m.walk(path, was.Elem(), now.Elem())
	case fresh:
		m.try(path, now, sample(now.Type()).Interface(), "set clear")
		m.inside(path, was, now, now.Type().Elem(), func() reflect.Value { return sample(now.Type()) })
	}
}

func (m *mutator) slice(path string, was, now reflect.Value, fresh bool) {
	longer := func() reflect.Value {
		return reflect.Append(reflect.AppendSlice(reflect.Zero(now.Type()), now), sample(now.Type().Elem()))
	}
	switch {
	case !fresh:
	case now.Len() > 0:
		m.try(path, now, longer().Interface(), "add remove")
		if now.Len() > 1 {
			m.try(path, now, now.Slice(0, now.Len()-1).Interface(), "remove add")
		}
	default:
		// An enum is the one list that allows anything when it is empty.
		m.try(path, now, longer().Interface(), map[bool]string{true: "first last", false: "add remove"}[strings.HasSuffix(path, "Enum")])
		m.inside(path, was, now, now.Type().Elem(), longer)
	}
	for _, i := range m.random.Perm(now.Len()) {
		m.walk(path+"[]", was.Index(i), now.Index(i))
	}
}

// inside fills an empty place on both sides, so as to reach a struct that the sample lacks.
func (m *mutator) inside(path string, was, now reflect.Value, holds reflect.Type, filled func() reflect.Value) {
	if m.visits[holds.String()]++; holds.Kind() == reflect.Struct && m.visits[holds.String()] == 1 {
		was.Set(filled())
		now.Set(filled())
		m.walk(path, was, now)
		was.SetZero()
		now.SetZero()
	}
}

func (m *mutator) leaf(path string, v reflect.Value) {
	switch moment, isTime := reflect.TypeAssert[time.Time](v); {
	case v.IsZero() && v.Kind() != reflect.Map:
		m.try(path, v, sample(v.Type()).Interface(), "set clear")
	case isTime:
		m.try(path, v, moment.Add(time.Second), "raise lower")
	case v.Kind() == reflect.Bool:
		m.try(path, v, false, "clear set")
	case v.Kind() == reflect.String && (strings.HasPrefix(v.String(), "-") || strings.HasSuffix(v.String(), "*")):
		m.try(path, v, v.String()+"0", map[bool]string{true: "lower raise", false: "tighten loosen"}[v.String()[0] == '-'])
	case v.Kind() == reflect.String:
		m.try(path, v, v.String()+"0", "raise lower")
	case v.CanInt():
		m.try(path, v, v.Int()+1+m.random.Int64N(100), "raise lower")
	case v.CanFloat():
		m.try(path, v, v.Float()*(1.1+m.random.Float64()), "raise lower")
	case v.Kind() == reflect.Array:
		m.try(path, v, sample(v.Type()).Interface(), "change change")
	case v.Kind() == reflect.Map:
		with := func(key reflect.Value) any {
			changed := reflect.MakeMap(v.Type())
			for key, item := range v.Seq2() {
				changed.SetMapIndex(key, item)
			}
			changed.SetMapIndex(key, sample(v.Type().Elem()))
			return changed.Interface()
		}
		m.try(path, v, with(sample(v.Type().Key())), "add remove")
		for key := range v.Seq() {
			m.try(path, v, with(key), "change change")
		}
	default:
		m.t.Errorf("%s is a %s: teach this test to change one", path, v.Kind())
	}
}

// sample makes a value that is not zero. A struct gets only its text and its nested structs.
func sample(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	switch {
	case t == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC)))
	case t.Kind() == reflect.Pointer:
		v.Set(sample(t.Elem()).Addr())
	case t.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if kind := field.Type.Kind(); field.IsExported() && (kind == reflect.String || kind == reflect.Struct) {
				value.Set(sample(field.Type))
			}
		}
	case t.Kind() == reflect.Array:
		v.Index(0).Set(sample(t.Elem()))
	case t.Kind() == reflect.String:
		v.SetString("3")
	case t.Kind() == reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(3).Convert(t))
	}
	return v
}

// reached checks that the walk came to every field of every struct under a type.
func (m *mutator) reached(t reflect.Type, seen map[reflect.Type]bool) {
	switch {
	case seen[t] || t == reflect.TypeFor[hcl.Range]():
	case t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice:
		m.reached(t.Elem(), seen)
	case t.Kind() == reflect.Struct:
		seen[t] = true
		for field := range t.Fields() {
			if field.IsExported() && field.Type != reflect.TypeFor[hcl.Range]() {
				if !m.fields[t.String()+"."+field.Name] {
					m.t.Errorf("%s.%s was never changed", t, field.Name)
				}
				m.reached(field.Type, seen)
			}
		}
	}
}

func TestEveryFieldOfAPlan(t *testing.T) {
	onEveryEngine(t, func(t *testing.T, h *hotel) {
		m := newMutator(t)
		for _, compiled := range h.snapshot(t, edit{"customer.hcl", `["read", "delete"]`, allOperations}).Plans {
			// Through a file, as in a release. Nothing is then shared between tools, either.
			var was, now plan.Plan
			for _, copied := range []*plan.Plan{&was, &now} {
				if err := json.Unmarshal(must(json.Marshal(compiled)), copied); err != nil {
					t.Fatal(err)
				}
			}
			of := func(p *plan.Plan) *plan.Snapshot { return &plan.Snapshot{Plans: []*plan.Plan{p}} }
			m.compare = func() (forth, back []plan.Change) {
				return diff.Compare(of(&was), of(&now)), diff.Compare(of(&now), of(&was))
			}
			m.walk("Plan", reflect.ValueOf(&was).Elem(), reflect.ValueOf(&now).Elem())
			if changes := diff.Compare(of(compiled), of(&now)); changes != nil {
				t.Errorf("a plan differs from its own file: %v", changes)
			}
		}
		m.reached(reflect.TypeFor[plan.Plan](), map[reflect.Type]bool{})
		t.Logf("%d changes to %d fields", m.tried, len(m.fields))
	})
}

func TestEveryFieldOfAnAccountAndAGateway(t *testing.T) {
	// The server is built here for one run, and elsewhere for the other.
	for _, plans := range [][]*plan.Plan{newHotel(t, "sqlite").snapshot(t).Plans, nil} {
		type config struct {
			Gateway  *hcl.Gateway
			Accounts []*hcl.Account
		}
		dir := t.TempDir()
		load := func() *config {
			project := loadIn(t, dir, environment)
			return &config{project.Gateway, project.Accounts}
		}
		of := func(c *config) *plan.Snapshot {
			return &plan.Snapshot{Plans: plans, Access: compiler.Access(&hcl.Project{Dir: dir, Gateway: c.Gateway, Accounts: c.Accounts}, plans)}
		}
		m, was, now := newMutator(t), load(), load()
		m.compare = func() (forth, back []plan.Change) {
			return diff.Compare(of(was), of(now)), diff.Compare(of(now), of(was))
		}
		m.walk("Project", reflect.ValueOf(was).Elem(), reflect.ValueOf(now).Elem())
		m.reached(reflect.TypeFor[config](), map[reflect.Type]bool{})
		t.Logf("%d changes to %d fields", m.tried, len(m.fields))
	}
}
