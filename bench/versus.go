//go:build linux

package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"regexp"
	"runtime"
	"strconv"
)

var rowByKey = versus{
	title: "Row by key",
	query: query{name: "order", sql: selectOrders + " where id = :id", params: []param{{"id", "integer"}}},
	calls: func(tool string, orders []string) (calls []call) {
		for i, order := range orders[:1000] {
			calls = append(calls, call{tool: tool, arguments: fmt.Sprintf(`{"id":%d}`, i+1), want: "[" + order + "]"})
		}
		return calls
	},
	variables: `\set id random(1, 1000)`,
}

var insertRow = versus{
	title: "Insert",
	tables: `create table payments (
	  id bigint generated always as identity primary key,
	  order_id integer not null, cents integer not null, reference text not null,
	  paid_at timestamptz not null default now())`,
	query: query{
		name:   "pay",
		sql:    "insert into payments (order_id, cents, reference) values (:order_id, :cents, :reference)",
		params: []param{{"order_id", "integer"}, {"cents", "integer"}, {"reference", "string"}},
		writes: true,
	},
	calls: func(tool string, _ []string) (calls []call) {
		for n := 1; n <= 1000; n++ {
			calls = append(calls, call{tool: tool, arguments: fmt.Sprintf(`{"order_id":%d,"cents":%d,"reference":"card %[1]d"}`, n, n*25)})
		}
		return calls
	},
	stored: "select count(*) from payments where cents = order_id * 25 and reference = 'card ' || order_id",
	variables: `\set order_id random(1, 1000)
\set cents :order_id * 25
\set reference :order_id`,
}

var thousandRows = versus{title: "1,000 rows", query: pageQuery("orders", selectOrders), calls: pageCalls, variables: `\set after 1000 * random(0, 4)`}

// versus is a workload that races mcpdb against Toolbox on one statement.
type versus struct {
	title  string
	tables string // made besides orders
	query  query
	// calls is given the JSON of each order, by id.
	calls func(tool string, orders []string) []call
	// stored counts the rows that a write left. There must be one for each reply.
	stored string
	// variables gives pgbench a value for each of the query's parameters.
	variables string
}

func (v versus) run(t *trial) error {
	if err := t.fill(ordersTable + v.tables); err != nil {
		return err
	}
	orders, err := t.expectedRows(allOrders)
	if err != nil {
		return err
	}
	toolbox, err := t.startToolbox([]query{v.query}, toolboxGC)
	if err != nil {
		return err
	}
	gateway, err := t.buildAndServe(serverOf(v.query))
	if err != nil {
		return err
	}

	calls := v.calls(v.query.name, orders)
	ours, theirs := newContender("mcpdb", gateway, calls), newContender("Toolbox", toolbox, calls)
	if err := t.race(ours, theirs); err != nil {
		return err
	}
	if err := errors.Join(t.checkPools(), v.checkStored(t, ours.answered+theirs.answered)); err != nil {
		return err
	}
	t.report.compare(v.title, ours, theirs)
	return v.floor(t, ours)
}

var pgbenchRate = regexp.MustCompile(`tps = ([\d.]+)`)

// floor has pgbench run the statement alone: no server on these cores could do better.
func (v versus) floor(t *trial, ours *contender) error {
	if err := t.write("pgbench.sql", v.variables+"\n"+v.query.sql+";\n"); err != nil {
		return err
	}
	var rates []float64
	for range t.rounds {
		cmd := command(t.ctx, t.cluster.Bin("pgbench"), "--no-vacuum", "--protocol=prepared", "--file="+t.path("pgbench.sql"),
			fmt.Sprint("--client=", poolSize), fmt.Sprint("--jobs=", runtime.GOMAXPROCS(0)), fmt.Sprint("--time=", math.Ceil(t.duration.Seconds())), t.db.URL)
		cmd.Env = []string{"PGPASSWORD=" + t.db.Password}
		printed, err := output(cmd)
		if err != nil {
			return err
		}
		rate, _ := strconv.ParseFloat(pgbenchRate.FindStringSubmatch(printed)[1], 64)
		rates = append(rates, rate)
	}
	t.report.row("The floor | pgbench, statements/s | mcpdb's share of that", "%s | %.0f | %.0f%%",
		v.title, median(rates), 100*ours.median(round.callsPerSecond)/median(rates))
	return nil
}

func (v versus) checkStored(t *trial, answered int) error {
	if !v.query.writes {
		return nil
	}
	stored, err := t.count(v.stored)
	if err == nil && stored != answered {
		return fmt.Errorf("%d writes were acknowledged, but %d are stored", answered, stored)
	}
	return err
}

// checkPools asks the database how many connections each side really holds.
func (t *trial) checkPools() error {
	sessions := fmt.Sprintf("select count(*) from pg_stat_activity where usename = '%s' and application_name", t.db.Role)
	ours, oursErr := t.count(sessions + " <> '" + toolboxSessions + "'")
	theirs, theirsErr := t.count(sessions + " = '" + toolboxSessions + "'")
	if err := errors.Join(oursErr, theirsErr); err != nil {
		return err
	}
	log.Printf("  database connections: mcpdb %d, Toolbox %d", ours, theirs)
	if max(ours, theirs) > poolSize {
		return fmt.Errorf("a side holds more than %d database connections", poolSize)
	}
	return nil
}
