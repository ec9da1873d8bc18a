//go:build linux

package main

import (
	"cmp"
	"fmt"
	"strings"

	"mcpdb/runtime/oauth/oauthtest"
	"mcpdb/runtime/sqlite"
)

const orderRoutine = `
create function find_order(id integer) returns setof orders language sql stable
  as 'select * from orders o where o.id = find_order.id';`

const jwtAccount = `
account "portal" {
  jwt {
    issuer   = %q
    audience = "bench"
  }
  grant "pinned" {
    tools               = ["*"]
    context_from_claims = { CUSTOMER = "sub" }
  }
}`

var smallServers = []server{
	{name: "shop", body: `
table "orders" { tools = ["orders_get_by_pk"] }
routine "find_order" { writes = false }`},
	{name: "pinned", grant: `context_from_url = ["CUSTOMER"]`, body: `
context "CUSTOMER" {}
table "orders" {
  tools = ["orders_get_by_pk"]
  pin   = { customer = context.CUSTOMER }
}`},
	{name: "file", database: "file", body: `table "orders" { tools = ["orders_get_by_pk"] }`},
}

// runSmall reads one row in each way that has no figure from Toolbox beside it.
func runSmall(t *trial) error {
	orders, err := t.fillOrders(orderRoutine)
	if err != nil {
		return err
	}
	issuer := oauthtest.NewIssuer()
	defer issuer.Close()
	p, err := t.build(fmt.Sprintf(jwtAccount, issuer.URL), smallServers...)
	if err != nil {
		return err
	}
	w, err := p.startEveryWay("shop")
	if err != nil {
		return err
	}

	var byKey, routine, pinned, jwt []call
	for i, order := range orders[:customers] {
		customer := fmt.Sprint("c", (i+1)%customers)
		c := call{tool: "orders_get_by_pk", arguments: fmt.Sprintf(`{"id":%d}`, i+1), want: order}
		byKey = append(byKey, c)
		routine = append(routine, call{tool: "find_order", arguments: c.arguments, want: `{"result":[` + order + "]}"})
		c.path = "/mcp/pinned?CUSTOMER=" + customer
		pinned = append(pinned, c)
		c.path, c.token = "/mcp/pinned", issuer.Token(oauthtest.Claims{"aud": "bench", "sub": customer})
		jwt = append(jwt, c)
	}
	return t.raceAndRank("One row", []*contender{
		newContender("A table's tool, through the gateway", w.gateway, byKey),
		newContender("A routine", w.gateway, routine),
		newContender("Pinned, 1,000 customers", w.gateway, pinned),
		newContender("Pinned by 1,000 JWTs", w.gateway, jwt),
		newContender("SQLite", w.gateway.at("file"), byKey),
		newContender("HTTP/2, every caller on one connection", w.http2, byKey),
		newContender("The server alone, over HTTP", w.alone, byKey),
		newContender("1,000 connections", w.gateway, byKey).on(1000),
		newContender("One connection", w.gateway, byKey).on(1),
		newContender("Stdio, one call at a time", w.stdio, byKey).on(1),
	})
}

// fillOrders makes the orders and whatever else in PostgreSQL, and the same orders in SQLite. It returns their JSON.
func (t *trial) fillOrders(more string) ([]string, error) {
	if err := t.fill(ordersTable + more); err != nil {
		return nil, err
	}
	orders, err := t.expectedRows(allOrders)
	if err != nil {
		return nil, err
	}
	const copyOrders = `
create table orders (id integer primary key, customer text not null, product text not null, quantity integer not null,
  total real not null, placed_at text not null, shipped boolean not null, note text);
insert into orders select value->>'id', value->>'customer', value->>'product', value->>'quantity',
  value->>'total', value->>'placed_at', value->>'shipped', value->>'note' from json_each('%s');`
	return orders, sqlite.Create(t.path("bench.db"), fmt.Sprintf(copyOrders, strings.ReplaceAll(jsonArray(orders), "'", "''")))
}

// ways are the interfaces to one server.
type ways struct{ gateway, http2, alone, stdio endpoint }

func (p *project) startEveryWay(name string) (w ways, err error) {
	if w.gateway, err = p.startGateway(); err != nil {
		return w, err
	}
	var http2Err, aloneErr, stdioErr error
	w.http2, http2Err = w.gateway.overHTTP2(p.ctx)
	w.alone, aloneErr = p.startAlone(name)
	w.stdio, stdioErr = p.overStdio(p.serverCommand(name), mcpdbDialect)
	return w, cmp.Or(http2Err, aloneErr, stdioErr)
}

func (t *trial) raceAndRank(title string, contenders []*contender) error {
	err := t.race(contenders...)
	if err == nil {
		t.report.rank(title, contenders)
	}
	return err
}
