//go:build linux

package main

import (
	"cmp"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

// manyQueries returns so many tools, and the call that lists them.
func manyQueries(n int) ([]query, call) {
	var queries []query
	var names []string
	for i := range n {
		q := query{
			name:   fmt.Sprintf("orders_%03d", i),
			sql:    fmt.Sprintf("%s where customer = :customer and quantity >= :least and shipped = :shipped limit %d", selectOrders, i+1),
			params: []param{{"customer", "string"}, {"least", "integer"}, {"shipped", "boolean"}},
		}
		queries, names = append(queries, q), append(names, strconv.Quote(q.name))
	}
	return queries, call{tool: listTools, want: jsonArray(names)}
}

func runList(t *trial) error {
	queries, list := manyQueries(200)
	if err := t.fill(ordersTable); err != nil {
		return err
	}
	toolbox, toolboxErr := t.startToolbox(queries, toolboxGC)
	gateway, gatewayErr := t.buildAndServe(serverOf(queries...))
	if err := cmp.Or(toolboxErr, gatewayErr); err != nil {
		return err
	}
	ours, theirs := newContender("mcpdb", gateway, []call{list}), newContender("Toolbox", toolbox, []call{list})
	if err := t.race(ours, theirs); err != nil {
		return err
	}
	t.report.compare("`tools/list`, 200 tools", ours, theirs)
	return nil
}

const footprintHeader = "Measure | mcpdb | Toolbox | Ratio"

// measure starts one side, and returns a figure of which less is better.
type measure func(*trial) (float64, error)

// inTurns adds a row with the medians of the two sides.
func (t *trial) inTurns(title, unit string, ours, theirs measure) error {
	var figures [2][]float64
	for range t.rounds {
		for side, take := range []measure{ours, theirs} {
			err := t.briefly(func(t *trial) error {
				figure, err := take(t)
				figures[side] = append(figures[side], figure)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	a, b := median(figures[0]), median(figures[1])
	t.report.row(footprintHeader, "%s | %.1f %s | %.1f %s | **%.1fx**", title, a, unit, b, unit, b/a)
	return nil
}

// runStart times a process from its start to its first list of tools.
func runStart(t *trial) error {
	queries, list := manyQueries(500)
	if err := t.fill(ordersTable); err != nil {
		return err
	}
	p, err := t.build("", serverOf(queries...))
	if err != nil {
		return err
	}
	firstList := func(t *trial, cmd *exec.Cmd) (float64, error) {
		start := time.Now()
		e, err := t.overStdio(cmd, mcpdbDialect)
		if err != nil {
			return 0, err
		}
		body, err := e.list(t.ctx, http.StatusOK)
		elapsed, checker := time.Since(start), newChecker(1, list, e.dialect)
		return elapsed.Seconds() * 1e3, cmp.Or(err, checker.check(http.StatusOK, body))
	}
	err = t.inTurns("Server start to first list, 500 tools, stdio", "ms",
		func(t *trial) (float64, error) { return firstList(t, p.in(t).serverCommand("shop")) },
		func(t *trial) (float64, error) {
			cmd, err := t.toolboxCommand(queries, []string{toolboxGC}, "--stdio")
			if err != nil {
				return 0, err
			}
			return firstList(t, cmd)
		})
	if err != nil {
		return err
	}
	return t.inTurns("The same with the gateway's start and checks, against nginx already running", "ms",
		func(t *trial) (float64, error) {
			_, err := p.in(t).startGateway()
			return t.startUp.Seconds() * 1e3, err
		},
		func(t *trial) (float64, error) {
			_, err := t.startToolbox(queries, toolboxGC)
			return t.startUp.Seconds() * 1e3, err
		})
}

// runMemory measures each side at rest, once it has served a call.
func runMemory(t *trial) error {
	if err := t.fill(ordersTable); err != nil {
		return err
	}
	orders, ordersErr := t.expectedRows(allOrders)
	p, buildErr := t.build("", serverOf(rowByKey.query))
	if err := cmp.Or(ordersErr, buildErr); err != nil {
		return err
	}
	compare := func(title string, kind *regexp.Regexp) error {
		idle := func(e endpoint, err error) (float64, error) {
			if err == nil {
				err = newContender("", e, rowByKey.calls(rowByKey.query.name, orders)[:1]).prove(t.ctx)
			}
			if err != nil {
				return 0, err
			}
			time.Sleep(time.Second)
			return megabytesOf(e.pids, kind)
		}
		return t.inTurns(title, "MB",
			func(t *trial) (float64, error) { return idle(p.in(t).startGateway()) },
			func(t *trial) (float64, error) { return idle(t.startToolbox([]query{rowByKey.query})) })
	}
	if err := compare("Idle memory, gateway and one server", resident); err != nil {
		return err
	}
	return compare("Of that, what is not the programs' own files", anonymous)
}

// runFleet spreads the calls over fifty servers of one gateway.
func runFleet(t *trial) error {
	const size = 50
	if err := t.fill(ordersTable); err != nil {
		return err
	}
	orders, err := t.expectedRows(allOrders)
	if err != nil {
		return err
	}
	servers := make([]server, size)
	for i := range servers {
		servers[i] = server{name: fmt.Sprint("shop", i), body: rowByKey.query.hcl()}
	}
	gateway, err := t.buildAndServe(servers...)
	if err != nil {
		return err
	}
	idle, err := megabytesOf(gateway.pids, resident)
	if err != nil {
		return err
	}
	calls := rowByKey.calls(rowByKey.query.name, orders)
	contenders := []*contender{newContender("All calls to one", gateway, calls)}
	for i := range calls {
		calls[i].path = gateway.at(servers[i%size].name).path
	}
	name := fmt.Sprintf("Spread over all. They start in %.1f s and idle in %.0f MB", t.startUp.Seconds(), idle)
	contenders = append(contenders, newContender(name, gateway, calls))
	return t.raceAndRank("50 servers on one gateway", contenders)
}
