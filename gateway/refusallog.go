package gateway

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"mcpdb/gateway/telemetry"
	"mcpdb/runtime/audit"
)

// Each kind of refusal gets this many records of its own, and then one at this interval.
const (
	refusalBurst    = 1000
	refusalInterval = 5 * time.Second
	summaryInterval = time.Minute
)

// refusalLog audits refusals, and sums up a flood of them. A refusal costs its
// sender nothing, and a full disk stops every call.
type refusalLog struct {
	telemetry *telemetry.Telemetry

	mu    sync.Mutex
	kinds map[refusalKind]*refusalTally
}

// refusalKind holds nothing that a caller can make up. A stranger has no account.
type refusalKind struct {
	account, reason string
	outcome         audit.Outcome
}

type refusalTally struct {
	budget  *rate.Limiter
	omitted int
}

func newRefusalLog(t *telemetry.Telemetry) *refusalLog {
	return &refusalLog{telemetry: t, kinds: map[refusalKind]*refusalTally{}}
}

func (l *refusalLog) add(trace telemetry.Trace, record *audit.Record) {
	if record.Outcome == audit.Unknown || l.allow(record) { // a call that may have run is never left out
		l.telemetry.Refused(trace, record)
	} else {
		l.telemetry.Count(record)
	}
}

func (l *refusalLog) allow(record *audit.Record) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	kind := refusalKind{record.Account, record.Reason, record.Outcome}
	tally := l.kinds[kind]
	if tally == nil {
		tally = &refusalTally{budget: rate.NewLimiter(rate.Every(refusalInterval), refusalBurst)}
		l.kinds[kind] = tally
	}
	allowed := tally.budget.Allow()
	if !allowed {
		tally.omitted++
	}
	return allowed
}

// run writes the sums until ctx ends, and then once more.
func (l *refusalLog) run(ctx context.Context) {
	for running := true; running; {
		running = sleep(ctx, summaryInterval)
		for _, record := range l.takeSums() {
			l.telemetry.Event(record)
		}
	}
}

func (l *refusalLog) takeSums() (sums []audit.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for kind, tally := range l.kinds {
		if tally.omitted > 0 {
			sums = append(sums, audit.Record{
				Event: audit.RefusalsOmitted, Account: kind.account, Outcome: kind.outcome, Reason: kind.reason,
				Detail: fmt.Sprintf("%d more were refused, and have no record of their own", tally.omitted),
			})
			tally.omitted = 0
		}
	}
	return sums
}
