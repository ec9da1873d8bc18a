package postgres

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5/pgconn"

	"mcpdb/db/postgres/pgtest"
	"mcpdb/runtime/value"
)

// Whatever PostgreSQL takes as a value of a type comes out as JSON that, sent
// back as an argument, is the same value. Lists and records are as to_json has them.
func FuzzValuesAgainstPostgres(f *testing.F) {
	text := &value.Type{Kind: value.Text}
	texts := &value.Type{Kind: value.Array, Elem: text, MaxDimensions: maxDimensions}
	pair := &value.Type{Kind: value.Record, Fields: []value.Field{{Name: "a", Type: text}, {Name: "b", Type: texts}}}
	moment := func(kind value.Kind) *value.Type { return &value.Type{Kind: kind, Scale: 6, Infinite: true} }
	types := []struct {
		name  string
		typ   *value.Type
		seeds []string
	}{
		{"text[]", texts, []string{`{}`, `{NULL,"NULL",null,""," a ","\\\"",é}`, `{{a,"{"},{"}",","}}`}},
		{"pair", pair, []string{`(,)`, `("",{})`, `("a""\\,)","{""\\"""",NULL}")`}},
		{"pair[]", &value.Type{Kind: value.Array, Elem: pair, MaxDimensions: maxDimensions}, []string{`{"(,)",NULL,"(\"a b\",{c})"}`}},
		{"interval", moment(value.Interval), []string{"0", "1 year -2 mons 3 days -04:05:06.5", "-0.000001 s", "178000000 years", "2562047788:00:54.775807"}},
		{"date", moment(value.Date), []string{"2024-02-29", "0001-02-28 BC", "4713-01-01 BC", "5874897-12-31", "-infinity"}},
		{"timestamp", moment(value.Timestamp), []string{"2026-07-01 06:15:00.000001", "294276-12-31 23:59:59.999999", "0005-02-29 12:00 BC"}},
		{"timestamptz", moment(value.TimestampTZ), []string{"2026-07-01 00:00:00.5+05:45", "1800-01-01 00:00+00", "0001-01-01 00:00+00", "9999-12-31 23:00-05"}},
		{"timetz", moment(value.TimeTZ), []string{"24:00+15:59", "01:02:03.4-05", "01:02:03+05:06:07", "0:A20"}},
		{"numeric", &value.Type{Kind: value.Decimal, Infinite: true, Quoted: true}, []string{"-0.10", "1e500", "NaN"}},
		{"float8", &value.Type{Kind: value.Float, Bits: 64, Infinite: true}, []string{"-0", "5e-324", "1.7976931348623157e308"}},
		{"bytea[]", &value.Type{Kind: value.Array, Elem: &value.Type{Kind: value.Bytes}, MaxDimensions: maxDimensions}, []string{`{"\\x00ff",""}`}},
		{"tstzrange", &value.Type{Kind: value.Range, Elem: moment(value.TimestampTZ)}, []string{"empty", `["0044-03-15 BC",infinity]`, "(,2026-01-01)"}},
		{"textrange", &value.Type{Kind: value.Range, Elem: text}, []string{`["","a ""b\\,]")`, "[empty,)"}},
	}
	for i, tt := range types {
		for _, seed := range tt.seeds {
			f.Add(uint8(i), seed)
		}
	}
	d, err := pgtest.NewCluster(f).CreateDatabase(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	conn, err := pgconn.Connect(f.Context(), d.URL+"?timezone=Asia/Kathmandu&password="+url.PathEscape(d.Password))
	if err == nil {
		err = conn.Exec(f.Context(), `create type pair as (a text, b text[]); create type textrange as range (subtype = text, collation = "C")`).Close()
	}
	if err != nil {
		f.Fatal(err)
	}
	subscripts := regexp.MustCompile(`\[[-\d]+:[-\d]+\]=`) // which are not kept

	f.Fuzz(func(t *testing.T, which uint8, input string) {
		tt := types[int(which)%len(types)]
		encode := func(stored []byte) ([]byte, error) {
			var w value.Writer
			err := new(encoder).write(&w, tt.typ, stored, 0)
			return value.AppendUnescaped(nil, w.Bytes), err
		}
		store := func(literal []byte) *pgconn.Result {
			return conn.ExecParams(t.Context(), "select $1::"+tt.name+", to_json($1::"+tt.name+")", [][]byte{literal}, nil, nil, nil).Read()
		}
		_, _ = encode([]byte(input)) // a column whose type has changed may hold anything

		first := store([]byte(input))
		if _, refused := errors.AsType[*pgconn.PgError](first.Err); refused {
			return
		} else if first.Err != nil {
			t.Fatal(first.Err)
		}
		stored := first.Rows[0][0]
		result, err := encode(stored)
		if err != nil {
			t.Fatalf("%s %q: %v", tt.name, stored, err)
		}
		if tt.typ == texts || strings.HasPrefix(tt.name, "pair") {
			var got, want any
			if err := errors.Join(json.Unmarshal(result, &got), json.Unmarshal(first.Rows[0][1], &want)); err != nil || !cmp.Equal(got, want) {
				t.Fatalf("%s %q is %s, not %s: %v", tt.name, stored, result, first.Rows[0][1], err)
			}
		}
		argument, err := tt.typ.Decode(result)
		if err != nil && store(stored).Err != nil {
			return // nor does PostgreSQL take it back, as with an offset of 20 hours
		} else if err != nil {
			t.Fatalf("%s %q is %s, which is refused: %v", tt.name, stored, result, err)
		}
		literal := literals{}.append([]byte{}, tt.typ, argument)
		if again := store(literal); again.Err != nil || string(again.Rows[0][0]) != string(stored) && !subscripts.Match(stored) {
			t.Errorf("%s %q is %s, which goes back as %q: %q, %v", tt.name, stored, result, literal, again.Rows, again.Err)
		}
	})
}
