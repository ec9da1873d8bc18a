//go:build linux

package main

import (
	"cmp"
	"fmt"
	"strings"
)

const parcelsTable = `
create type address as (street text, city text, floor integer);
create type item as (sku text, quantity integer, price numeric(10, 2));
create table parcels (id integer primary key, tags text[], scans integer[], details jsonb, ship_to address, items item[]);
insert into parcels
select n, array['fragile', 'this side up', 'zone ' || n % 9], array[n, n * 3, n * 7, n * 11],
       jsonb_build_object('carrier', 'Northern Post', 'insured', n % 2 = 0, 'size', jsonb_build_object('kg', n % 30, 'cm', array[40, 30, n % 90])),
       row(n || ' Harbour Road, "The Annex"', 'Malmö', nullif(n % 6, 0))::address,
       array[row('DESK-' || n, 1, 249.50), row('LAMP-' || n, 1 + n % 4, 39.95)]::item[]
from generate_series(1, 5000) n;
`

// The letter is 1 MiB of prose, with the quotes, line ends and accents that cost something to escape.
const lettersTable = `
create table letters (id integer primary key, body text);
alter table letters alter body set storage external;
insert into letters select 1, string_agg('Dear café guest, your "booking" ' || md5(n::text) || E' is due.\n', '') from generate_series(1, 14170) n;
`

// wideTable has 100 rows of 200 columns.
func wideTable() string {
	kinds := []string{"n * %d", "'value ' || n + %d", "(n * %d / 7.0)::numeric(12, 2)", "date '2025-01-01' + n + %d"}
	var columns []string
	for i := range 200 {
		columns = append(columns, fmt.Sprintf(kinds[i%len(kinds)]+" as column_%[1]d", i+1))
	}
	return "create table wide as select " + strings.Join(columns, ", ") + " from generate_series(1, 100) n;"
}

// runLarge measures results and arguments of other shapes than plain rows, and those rows through each interface.
func runLarge(t *trial) error {
	orders, err := t.fillOrders(parcelsTable + lettersTable + wideTable())
	if err != nil {
		return err
	}
	const selectParcels, selectWide, selectLetter = "select id, tags, scans, details, ship_to, items from parcels", "select * from wide order by 1", "select body from letters"
	parcels, parcelsErr := t.expectedRows(selectParcels + " order by id")
	wide, wideErr := t.expectedRows(selectWide)
	letter, letterErr := t.expectedRows(selectLetter)
	length, lengthErr := t.expectedRows("select octet_length(body) as bytes from letters")
	if err := cmp.Or(parcelsErr, wideErr, letterErr, lengthErr); err != nil {
		return err
	}
	shop := serverOf(pageQuery("orders", selectOrders), pageQuery("parcels", selectParcels),
		query{name: "wide", sql: selectWide}, query{name: "letter", sql: selectLetter},
		query{name: "measure", sql: "select octet_length(:body) as bytes", params: []param{{"body", "string"}}})
	shop.body += "limits {\nmax_result_bytes = 2097152\nmax_request_bytes = 2097152\n}"
	p, err := t.build("", shop, server{name: "file", database: "file", body: pageQuery("orders", selectOrders).hcl()})
	if err != nil {
		return err
	}
	w, err := p.startEveryWay("shop")
	if err != nil {
		return err
	}
	pages := pageCalls("orders", orders)
	return t.raceAndRank("Large calls", []*contender{
		newContender("1,000 plain rows, through the gateway", w.gateway, pages),
		newContender("1,000 rows of arrays, `jsonb` and composites", w.gateway, pageCalls("parcels", parcels)),
		newContender("100 rows of 200 columns", w.gateway, []call{{tool: "wide", arguments: "{}", want: jsonArray(wide)}}),
		newContender("A 1 MiB value out", w.gateway, []call{{tool: "letter", arguments: "{}", want: jsonArray(letter)}}),
		newContender("A 1 MiB value in", w.gateway, []call{{tool: "measure", arguments: letter[0], want: jsonArray(length)}}),
		newContender("1,000 rows of SQLite", w.gateway.at("file"), pages),
		newContender("1,000 rows over HTTP/2", w.http2, pages),
		newContender("1,000 rows from the server alone", w.alone, pages),
		newContender("1,000 rows on one connection", w.gateway, pages).on(1),
		newContender("1,000 rows over stdio", w.stdio, pages).on(1),
	})
}
