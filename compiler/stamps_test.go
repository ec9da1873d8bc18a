package compiler_test

import (
	"strings"
	"testing"
)

// A statement's first run gets its timestamps as text, and later runs in binary.
func TestTimestampsReadTheSameEveryTime(t *testing.T) {
	t.Parallel()
	d := newPostgres(t, `
		do $$ begin execute format('alter role %I set timezone = %L', current_user, 'Asia/Kathmandu'); end $$;
		create table moments (at timestamptz primary key, local timestamp);
		select setseed(0.5);
		insert into moments
		select at, nullif(at at time zone 'UTC', '2000-01-01') from (
			select to_timestamp(round((random() - 0.2) * 10 ^ (random() * 11.9))) + round(random() * 10 ^ (n % 7)) * interval '1 microsecond' from generate_series(1, 500) n
			union values (timestamptz 'infinity'), ('-infinity'), ('2000-01-01Z'), ('1999-12-31 23:59:59.999999Z'), ('0001-01-01Z'),
			             ('0001-12-31 23:59:59.5Z BC'), ('4713-01-01Z BC'), ('10000-01-01Z'), ('294276-12-31 00:00:00.00001Z')
		) made (at);`)
	c := d.serve(`table "moments" {}`)
	first := c.call("moments_list", `{}`).Text
	contains(t, first, `[{"at":"-infinity","local":"-infinity"},{"at":"-4712-01-01T00:00:00Z","local":"-4712-01-01T00:00:00"}`,
		`{"at":"1999-12-31T23:59:59.999999Z","local":"1999-12-31T23:59:59.999999"},{"at":"2000-01-01T00:00:00Z","local":null}`)
	c.gives("moments_list", `{}`, first)

	var rows []string
	for cursor, more := `""}`, true; more; {
		page := c.call("moments_list", `{"limit":1,"cursor":`+cursor)
		rows = append(rows, strings.Trim(page.Text, "[]"))
		_, cursor, more = strings.Cut(page.Truncated, `"next":`)
	}
	if paged := "[" + strings.Join(rows, ",") + "]"; paged != first {
		t.Errorf("paging gave %d rows:\n%.500s\nwant:\n%.500s", len(rows), paged, first)
	}
}
