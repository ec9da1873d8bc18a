package sqltext_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"mcpdb/db/postgres/pgtest"
	"mcpdb/db/sqltext"
	"mcpdb/runtime/source"
	sqlitedb "mcpdb/runtime/sqlite"
)

// selectLists hide a bind or a semicolon in each way that an engine has, or seem to.
var selectLists = []string{
	`:a, ':b;', :c`, `1 as ":a;", :b`, "1 -- :a;\n, :b", "1 -- :a\r, :b", `1 /* :a /* ; */ , :b -- */`, `'it''s :a', :b`,
	`E'\' :a;', :b`, `'\', :a --'`, "E'a'\n'\\' :a', :b", "'a' -- c\n'\\', :b --'", `$$ :a; $$, $t$ $$ :b $t$, :c`, `1 as a$$, :b --$$`,
	`U&'\0041 :a', :b`, `B'01', X'ff', N':a', :b`, `(array[1,2])[1:2], (array[1])[:a], :b::text`, "1 as [:a;], 2 as `:b;`, :c",
	`1.e1, .5, 1e+1, :a`, `1+-/*:a*/2, :b`, `1; select 2`, `1;;`, `date'\', :a --'`, `x'', :a`, `0$$`,
}

// withPlaceholders gives each bind of s a number of its own.
func withPlaceholders(s *sqltext.Statement, format string) string {
	var sql strings.Builder
	for i := range s.Binds {
		fmt.Fprintf(&sql, "%s"+format, s.Between[i], i+1)
	}
	return sql.String() + s.Between[len(s.Binds)]
}

// PostgreSQL sees one statement, with the binds that were found and no others.
func FuzzAgainstPostgres(f *testing.F) {
	for _, list := range selectLists {
		f.Add(list)
	}
	d, err := pgtest.NewCluster(f).CreateDatabase(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	conn, err := pgconn.Connect(f.Context(), d.URL+"?password="+url.PathEscape(d.Password))
	if err != nil {
		f.Fatal(err)
	}
	bind := regexp.MustCompile(`^:[A-Za-z_]`)
	misread := regexp.MustCompile(`^(cannot insert multiple commands|could not determine data type of parameter|unterminated (/\*|quoted|dollar))`)
	f.Fuzz(func(t *testing.T, list string) {
		s, err := sqltext.Parse(postgres, "select "+list)
		if err != nil {
			return
		}
		sql := withPlaceholders(s, "($%d::int)")
		described, err := conn.Prepare(t.Context(), "", sql, nil)
		refusal, refused := errors.AsType[*pgconn.PgError](err)
		switch {
		case err == nil && len(described.ParamOIDs) != len(s.Binds):
			t.Errorf("%q has %d parameters, not %d", sql, len(described.ParamOIDs), len(s.Binds))
		case refused && refusal.Message == `syntax error at or near ":"` && !strings.Contains(sql, "["): // in a slice it is no bind
			if rest := string([]rune(sql)[refusal.Position-1:]); bind.MatchString(rest) {
				t.Errorf("%q still has a bind at %q", sql, rest)
			}
		case err != nil && !refused, refused && misread.MatchString(refusal.Message):
			t.Errorf("%q: %v", sql, err)
		}
	})
}

// So does SQLite.
func FuzzAgainstSQLite(f *testing.F) {
	for _, list := range selectLists {
		f.Add(list)
	}
	path := filepath.Join(f.TempDir(), "empty.db")
	if err := sqlitedb.Create(path, "create table t (a)"); err != nil {
		f.Fatal(err)
	}
	conn, err := sqlitedb.Connect(source.Source{URL: "sqlite:" + path}, true)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(conn.Close)
	prepares := func(sql string) bool {
		statement, err := conn.Prepare(sql)
		if err == nil {
			statement.Close()
		}
		return err == nil
	}
	f.Fuzz(func(t *testing.T, list string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		conn.SetContext(ctx)
		s, err := sqltext.Parse(sqlite, "select "+list)
		if err != nil {
			return
		}
		sql := withPlaceholders(s, "(?%d)")
		if !prepares(sql) {
			return
		}
		if prepares(sql + " ))") {
			t.Errorf("SQLite does not read %q to its end", sql)
		}
		for _, count := range []int{len(s.Binds), len(s.Binds) + 1} {
			_, err := conn.Query(sql, make([]string, count)...)
			if tooMany := err != nil && strings.Contains(err.Error(), "index out of range"); tooMany != (count > len(s.Binds)) {
				t.Errorf("%q with %d arguments: %v", sql, count, err)
			}
		}
	})
}
