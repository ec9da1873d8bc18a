package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"mcpdb/db"
	pg "mcpdb/runtime/postgres"
	"mcpdb/runtime/value"
)

// casts holds a type for each bind of a statement, or "" to leave it to PostgreSQL.
type casts []string

func (c casts) with(i int, cast string) casts {
	changed := slices.Clone(c)
	changed[i] = cast
	return changed
}

// settleTypes gives each bind of a statement its Type, and describes the result.
//
// A declared type says what the JSON is, but the SQL may need another: a string
// may be compared with an enum, a uuid or a citext, and an integer passed where
// only an int4 will do. So it takes the first guess that PostgreSQL accepts, and
// then gives back to each bind its preferred type, where the SQL allows it.
func (in *inspector) settleTypes(statement *db.Statement) (described *pgconn.StatementDescription, err error) {
	var refusals []*pgconn.PgError
	accepts := func(c casts) bool {
		binds, description, failure := in.prepare(*statement, c)
		if refused, ok := errors.AsType[*pgconn.PgError](failure); ok {
			refusals = append(refusals, refused)
		} else if err = cmp.Or(err, failure); err == nil {
			statement.Binds, described = binds, description
		}
		return failure == nil
	}
	all := guesses(statement.Binds)
	found := slices.IndexFunc(all, accepts)
	if found < 0 {
		return nil, cmp.Or(err, likeliest(refusals))
	}
	settled := all[found]
	for i, preferred := range all[0] {
		if better := settled.with(i, preferred); settled[i] != preferred && accepts(better) {
			settled = better
		}
	}
	return described, err
}

// guesses starts with the preferred casts: PostgreSQL's choice for strings and
// JSON, and the declared type for the rest, so that no number becomes a float.
func guesses(binds []db.Bind) []casts {
	var declared, preferred, narrow casts
	for _, bind := range binds {
		t := declaredType(bind)
		cast := t.Name
		if kind := cmp.Or(t.Elem, t).Kind; kind == value.Text || kind == value.JSON {
			cast = ""
		}
		declared, preferred, narrow = append(declared, t.Name), append(preferred, cast), append(narrow, strings.Replace(cast, "bigint", "integer", 1))
	}
	all := []casts{preferred, narrow, make(casts, len(binds))}
	for i := range binds {
		if preferred[i] == "" {
			all = append(all, preferred.with(i, declared[i]), narrow.with(i, declared[i]))
		}
	}
	return slices.CompactFunc(append(all, declared), slices.Equal)
}

// likeliest picks a misspelt column or table over what a wrong guess may have caused.
func likeliest(refusals []*pgconn.PgError) error {
	if len(refusals) == 0 {
		return nil
	}
	return refusals[max(0, slices.IndexFunc(refusals, func(e *pgconn.PgError) bool { return e.Code == "42703" || e.Code == "42P01" }))]
}

func declaredType(bind db.Bind) *value.Type {
	t, _ := Engine{}.ParamType(bind.Declared) // checked with the SQL
	return t
}

// prepare types the binds as the casts lead PostgreSQL to, and describes the statement that a tool would run.
func (in *inspector) prepare(statement db.Statement, c casts) ([]db.Bind, *pgconn.StatementDescription, error) {
	inferred, err := in.infer(statement, c)
	if err != nil {
		return nil, nil, err
	}
	statement.Binds = slices.Clone(statement.Binds)
	err = in.qualified(func() (err error) {
		for i, bind := range statement.Binds {
			if statement.Binds[i].Type, err = in.bindType(declaredType(bind), inferred[bind.Name]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	described, err := in.describe(statement.SQL(Engine{}).Numbered("$"))
	return statement.Binds, described, err
}

// bindType names the first of the inferred types that can stand in for the declared one.
func (in *inspector) bindType(declared *value.Type, inferred []uint32) (string, error) {
	for _, oid := range inferred {
		name, err := in.typeName(pg.TypeID{OID: oid, Modifier: -1}, 0)
		if err != nil || name != declared.Name && carries(declared, in.catalog.Types[name]) {
			return name, err
		}
	}
	// The catalog's own description says more, and a column may depend on it.
	in.catalog.Types[declared.Name] = cmp.Or(in.catalog.Types[declared.Name], declared)
	return declared.Name, nil
}

// carries reports whether every value of the declared type can be bound as actual
// with its meaning kept, or else be refused.
func carries(declared, actual *value.Type) bool {
	switch declared.Kind {
	case value.Text:
		return actual.Kind != value.Unsupported
	case value.Array:
		return actual.Kind == value.Array && carries(declared.Elem, actual.Elem)
	case value.Integer:
		return actual.Kind == value.Integer || actual.Kind == value.Decimal || actual.Kind == value.Money
	case value.Decimal:
		return actual.Kind == value.Decimal || actual.Kind == value.Float || actual.Kind == value.Money
	}
	return declared.Kind == actual.Kind
}

// infer returns the type that each use of a bind would get. The uses are numbered
// apart, since the first in ":city is null or city = :city" gives no clue.
func (in *inspector) infer(statement db.Statement, c casts) (map[string][]uint32, error) {
	uses := statement.Parsed.Binds
	bindOf := func(use int) int {
		return slices.IndexFunc(statement.Binds, func(b db.Bind) bool { return b.Name == uses[use] })
	}
	byUse := make(casts, len(uses))
	for use := range uses {
		byUse[use] = c[bindOf(use)]
	}
	for {
		var sql strings.Builder
		for use, cast := range byUse {
			fmt.Fprintf(&sql, "%s(%s)", statement.Parsed.Between[use], strings.TrimSuffix(fmt.Sprintf("$%d::%s", use+1, cast), "::"))
		}
		described, err := in.describe(sql.String() + statement.Parsed.Between[len(uses)])
		if use := undetermined(err); use >= 0 && use < len(uses) && byUse[use] == "" {
			byUse[use] = declaredType(statement.Binds[bindOf(use)]).Name
			continue
		}
		if err != nil {
			return nil, err
		}
		inferred := map[string][]uint32{}
		for use, oid := range described.ParamOIDs {
			inferred[uses[use]] = append(inferred[uses[use]], oid)
		}
		return inferred, nil
	}
}

var placeholder = regexp.MustCompile(`\$(\d+)`)

// undetermined returns the index of the parameter whose type err says is unknown, or -1.
func undetermined(err error) int {
	refused, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || refused.Code != "42P18" {
		return -1
	}
	number, _ := strconv.Atoi(strings.TrimPrefix(placeholder.FindString(refused.Message), "$"))
	return number - 1
}
