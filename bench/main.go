//go:build linux

// Bench measures mcpdb through its gateway, beside Google's MCP Toolbox behind
// nginx, and prints the results as Markdown.
//
//	go run ./bench [-workloads key,insert] [-rounds 9] [-duration 1s] [-connections 32]
//
// Both sides have TLS, a bearer token, the same statements and a pool of ten.
// They take turns, every reply is checked, and each figure is the median of its
// rounds. It needs Linux, PostgreSQL and, for Toolbox, nginx and npm.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A workload sets up all that it needs in a trial of its own, measures, and adds to the report.
type workload struct {
	name string
	run  func(*trial) error
}

var workloads = []workload{
	{"key", rowByKey.run},
	{"insert", insertRow.run},
	{"rows", thousandRows.run},
	{"list", runList},
	{"start", runStart},
	{"memory", runMemory},
	{"small", runSmall},
	{"large", runLarge},
	{"fleet", runFleet},
	{"commands", runCommands},
}

type options struct {
	workloads   []workload
	rounds      int
	duration    time.Duration
	connections int
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, parseFlags())
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func parseFlags() options {
	o := options{workloads: workloads}
	var names []string
	for _, w := range workloads {
		names = append(names, w.name)
	}
	flag.IntVar(&o.rounds, "rounds", 9, "rounds for each side")
	flag.DurationVar(&o.duration, "duration", time.Second, "length of a round, and of the warm-up")
	flag.IntVar(&o.connections, "connections", 32, "connections, each with one call in flight")
	flag.Func("workloads", "comma-separated `list` (default "+strings.Join(names, ",")+")", func(list string) error {
		o.workloads = nil
		for name := range strings.SplitSeq(list, ",") {
			i := slices.Index(names, name)
			if i < 0 {
				return fmt.Errorf("no workload is named %q", name)
			}
			o.workloads = append(o.workloads, workloads[i])
		}
		return nil
	})
	flag.Parse()
	if o.rounds < 1 || o.connections < 1 || o.duration <= 0 || flag.NArg() > 0 {
		log.Print("bench takes only flags, and their numbers must be above zero")
		flag.Usage()
		os.Exit(2)
	}
	return o
}

// run reports the workloads that succeed even if others fail.
func run(ctx context.Context, o options) (err error) {
	l, err := openLab(ctx, o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.close()) }()

	var failures []error
	for _, w := range o.workloads {
		log.Printf("%s: setting up", w.name)
		if err := l.try(ctx, w); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", w.name, err))
		}
	}
	fmt.Print(l.report.markdown())
	return errors.Join(failures...)
}
