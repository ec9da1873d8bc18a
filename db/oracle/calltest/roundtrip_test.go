package calltest

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"mcpdb/runtime/call"
	"mcpdb/runtime/engine"
	"mcpdb/runtime/link"
	"mcpdb/runtime/oracle/wire"
	"mcpdb/runtime/value"
)

// interpreted is an engine that runs blocks in the interpreter.
type interpreted struct {
	types   map[string]*value.Type
	routine func(arguments record) datum
}

func (interpreted) Stats() link.PoolStats { return link.PoolStats{} }

func (interpreted) Placeholder() string { return ":b" }
func (interpreted) Close()              {}

func (e interpreted) Run(_ context.Context, c *engine.Call) (err error) {
	p := interpreter{types: maps.Clone(e.types), variables: record{}, routine: e.routine}
	for i, arg := range c.Statement.Args {
		bind, err := wire.In(arg)
		if err != nil {
			return err
		}
		p.variables[":b"+strconv.Itoa(i+1)] = fromBind(bind)
	}
	for _, out := range c.Tool.Outs {
		p.variables[":"+out.Name] = nil
	}
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case raised:
			err = &engine.DatabaseError{Message: string(fault), Deliberate: true}
		default:
			panic(fault)
		}
	}()
	p.run(string(c.Statement.SQL))
	var binds []wire.Bind
	for _, out := range c.Tool.Outs {
		binds = append(binds, toBind(p.variables[":"+out.Name]))
	}
	c.Rows.Add(outputRow{wire.NewOutputs(c.Tool, binds)})
	return nil
}

type outputRow struct{ *wire.Outputs }

func (outputRow) Stored(int) (value.Kind, []byte) { return "", nil }

func fromBind(b wire.Bind) datum {
	switch {
	case b.List != nil:
		array := &table{scratchArray, record{}}
		for i, item := range b.List {
			array.items[strconv.Itoa(i+1)] = fromBind(wire.Bind{Text: item})
		}
		return array
	case b.Text == "":
		return nil
	case b.Carrier == wire.AsDouble:
		return b.Double
	case b.Carrier == wire.AsBytes:
		return []byte(b.Text)
	}
	return b.Text
}

func toBind(d datum) (b wire.Bind) {
	switch d := d.(type) {
	case nil:
		b.Null = true
	case *table:
		for i := range len(d.items) {
			b.List = append(b.List, toBind(d.items[strconv.Itoa(i+1)]).Text)
		}
	case float64:
		b.Double = d
	case []byte:
		b.Text = string(d)
	default:
		b.Text = d.(string)
	}
	return b
}

// caller returns a function that calls the one routine of s, and gives its result or error.
func caller(t *testing.T, s *Schema, routine func(record) datum) func(arguments string) string {
	t.Helper()
	server, diags := s.Resolve(t)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	e := interpreted{map[string]*value.Type{}, routine}
	var learn func(t *value.Type)
	learn = func(t *value.Type) {
		if e.types[t.Name] = t; t.Elem != nil {
			learn(t.Elem)
		}
		for _, f := range t.Fields {
			learn(f.Type)
		}
	}
	for _, t := range s.Types {
		learn(t)
	}
	runner := call.NewRunner(server, e, slog.New(slog.DiscardHandler))
	return func(arguments string) string {
		written, answer := runner.Run(t.Context(), nil, runner.Tool(server.Tools[0].Name), []byte(arguments), call.Context{})
		return string(value.AppendUnescaped(nil, written)) + answer.Problem + answer.Truncated
	}
}

// scatter moves the elements of nested tables to keys with gaps between them, keeping their order.
func scatter(d datum) datum {
	switch d := d.(type) {
	case record:
		for _, item := range d {
			scatter(item)
		}
	case *table:
		moved := record{}
		for key, item := range d.items {
			if d.typ.Native == wire.NestedTable {
				key = strconv.Itoa(toInt(key) * 7)
			}
			moved[key] = scatter(item)
		}
		d.items = moved
	}
	return d
}

// The shapes that an object can hold, and those of any type.
var (
	sqlShapes = []string{wire.NestedTable, wire.Object, wire.Varray, "scalar"}
	allShapes = append([]string{"map", wire.Record, wire.IndexBy}, sqlShapes...)
)

// drawType makes up a type. Its fields are named as JSON names them.
func drawType(r *rapid.T, name string, depth int, shapes []string) *value.Type {
	declared := `"APP"."` + name + `"`
	native := rapid.SampledFrom(shapes).Draw(r, "type")
	if native == wire.Object {
		shapes = sqlShapes
	}
	switch {
	case depth == 0 || native == "scalar":
		return rapid.SampledFrom(Scalars).Draw(r, "scalar")
	case native == "map":
		return Collection(value.Map, wire.IndexBy, declared, drawType(r, name+"E", depth-1, shapes))
	case native == wire.Record, native == wire.Object:
		t := Composite(native, declared)
		for i := range rapid.IntRange(1, 3).Draw(r, "fields") {
			t.Fields = append(t.Fields, field(fmt.Sprint("f", i), drawType(r, fmt.Sprint(name, i), depth-1, shapes)))
		}
		return t
	default:
		return Collection(value.Array, native, declared, drawType(r, name+"E", depth-1, shapes))
	}
}

func TestValuesSurviveFlattening(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		typ := drawType(r, "T", 4, allShapes)
		want := DrawJSON(r, typ)
		flat, err := wire.Flatten(typ, must(typ.Decode([]byte(want))))
		var w value.Writer
		if err == nil {
			err = flat.Write(&w, typ)
		}
		if got := string(value.AppendUnescaped(nil, w.Bytes)); got != want || err != nil {
			r.Errorf("%s came back as %s, %v, by way of %q", want, got, err, flat)
		}
	})
}

func TestValuesSurviveTheirBlock(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s, first, second := NewSchema(), drawType(r, "A", 4, allShapes), drawType(r, "B", 2, allShapes)
		s.Routine("APP..ECHO", first, s.Param("A", "in", first), s.Param("B", "in out", second))
		echo := caller(t, s, func(arguments record) datum { return scatter(arguments["A"]) })
		for range 5 {
			a, b := DrawJSON(r, first), DrawJSON(r, second)
			if got, want := echo(`{"a":`+a+`,"b":`+b+`}`), `{"result":`+a+`,"b":`+b+`}`; got != want {
				r.Fatalf("got  %s\nwant %s", got, want)
			}
		}
	})
}

// An echo would not show a mistake that the way out undoes.
func TestRoutineSeesItsArguments(t *testing.T) {
	s := NewSchema()
	s.Routine("APP..F", nil, s.Param("P", "in", customers), s.Param("Q", "in", prices))
	var got record
	caller(t, s, func(arguments record) datum {
		got = arguments
		return nil
	})(`{"p":[{"name":"a","home":{"floor":2},"phones":["1",null]},null,{"name":"b"}],"q":{"tea":1.50}}`)
	want := record{
		"P": &table{customers, record{
			"1": record{"NAME": "a", "HOME": record{"CITY": nil, "FLOOR": "2"}, "PHONES": &table{phones, record{"1": "1", "2": nil}}},
			"2": nil,
			"3": record{"NAME": "b", "HOME": nil, "PHONES": nil},
		}},
		"Q": &table{prices, record{"tea": "1.5"}},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(table{})); diff != "" {
		t.Errorf("arguments mismatch (-want +got):\n%s", diff)
	}
}

func TestOmittedIsNotNull(t *testing.T) {
	s := NewSchema()
	s.Routine("APP..F", varchar, s.Param("A", "in default", number), s.Param("B", "in default", place))
	passed := caller(t, s, func(arguments record) datum { return fmt.Sprint(arguments) })
	for arguments, want := range map[string]string{
		`{}`:                            "map[]",
		`{"a":null}`:                    "map[]",
		`{"a":1}`:                       "map[A:1]",
		`{"clear":["a","b"]}`:           "map[A:<nil> B:<nil>]",
		`{"b":{"floor":3}}`:             "map[B:map[CITY:<nil> FLOOR:3]]",
		`{"a":1,"b":{},"clear":[null]}`: "map[A:1 B:map[CITY:<nil> FLOOR:<nil>]]",
	} {
		if got := passed(arguments); got != `{"result":"`+want+`"}` {
			t.Errorf("%s gave %s, want %s", arguments, got, want)
		}
	}
}

func TestResultIsNeverCut(t *testing.T) {
	returning := func(elem *value.Type, count int, item string) string {
		s, list := NewSchema(), Collection(value.Array, wire.NestedTable, `"APP"."LIST"`, elem)
		s.Routine("APP..F", list)
		return caller(t, s, func(record) datum {
			return &table{list, fromBind(wire.Bind{List: slices.Repeat([]string{item}, count)}).(*table).items}
		})("{}")
	}
	if got := returning(varchar, wire.MaxTexts, "x"); strings.Count(got, "x") != wire.MaxTexts {
		t.Errorf("a collection at the limit gave %.200s", got)
	}
	if got := returning(varchar, wire.MaxTexts+1, "x"); !strings.Contains(got, "more than 8192 texts") {
		t.Errorf("a collection over the limit gave %.200s", got)
	}
	if got := returning(text(wire.Clob, 0), 1, strings.Repeat("x", 8192)); !strings.Contains(got, "more than 8191 characters") {
		t.Errorf("a long element gave %.200s", got)
	}
}

func TestIntegerKeysAreNeverLost(t *testing.T) {
	const refused = "a list would lose its keys"
	for keys, want := range map[string]string{
		"": `[[]]`, "1 2 3": `[[8,8,8]]`, "0 1": `[[8,8]]`,
		"7369": refused, "2 3": refused, "1 3": refused, "0 2": refused, "-1 0 1": refused,
	} {
		inner := &table{ids, record{}}
		for key := range strings.FieldsSeq(keys) {
			inner.items[key] = "8"
		}
		s := NewSchema()
		s.Routine("APP..F", grid)
		if got := caller(t, s, func(record) datum { return &table{grid, record{"1": inner}} })("{}"); !strings.Contains(got, want) {
			t.Errorf("the keys %q gave %s, want %s", keys, got, want)
		}
	}
}

func TestRefusalNamesTheField(t *testing.T) {
	s := NewSchema()
	s.Routine("APP..F", nil, s.Param("P", "in", customer))
	got := caller(t, s, nil)(`{"p":{"phones":["1","` + strings.Repeat("2", wire.MaxElementBytes+1) + `"]}}`)
	if want := `Argument "p.phones[1]" must be at most 8191 bytes long`; !strings.Contains(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMadeUpArgumentsAreValid(t *testing.T) {
	for _, tl := range Server(t).Tools {
		if _, err := Composite(wire.Record, "", tl.Params...).Decode(Arguments(tl, 1)); err != nil {
			t.Errorf("%s: %v", tl.Name, err)
		}
	}
}
