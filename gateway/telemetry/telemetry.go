// Package telemetry tells operators what a gateway does: in the audit trail and
// its copies, in metrics and in traces.
//
// The gateway reports each reply, refusal and event to one [Telemetry]. Only the
// trail's files can hold a call up. Stdout and collectors are fed from bounded
// queues, which count what they lose.
package telemetry

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/link"
	"mcpdb/runtime/metrics"
	"mcpdb/runtime/trail"
)

// Config is the audit and traces blocks of a gateway.
type Config struct {
	Dir          string
	Retention    time.Duration // the trail's default if zero
	MaxFileBytes int64         // likewise
	Continue     bool          // calls go on while the trail cannot be written
	Stdout       io.Writer     // gets a copy of each record, if set
	AuditOTLP    string        // the URL of a collector that gets one too, if set
	TraceOTLP    string        // the URL of a collector for spans, if set
	Sample       float64       // the share of calls to trace, where the caller has not decided
}

// Telemetry is safe for concurrent use.
type Telemetry struct {
	trail   *trail.Trail
	copies  []*queue[string]
	spans   *queue[span] // nil without traces
	sample  float64
	metrics *metrics.Metrics
	tally   tally
}

// Open opens the trail. It does not wait for any collector.
func Open(config Config, log *slog.Logger) (*Telemetry, error) {
	logSDKErrors(log)
	sendLogs, logsErr := logExporter(config.AuditOTLP)
	sendSpans, spansErr := spanExporter(config.TraceOTLP)
	if err := errors.Join(logsErr, spansErr); err != nil {
		return nil, err
	}
	files, err := trail.Open(trail.Options{Dir: config.Dir, Retention: config.Retention, MaxFileBytes: config.MaxFileBytes, Continue: config.Continue}, log)
	if err != nil {
		return nil, err
	}
	t := &Telemetry{trail: files, sample: config.Sample, metrics: metrics.New(metrics.Labels{}), tally: newTally()}
	if config.Stdout == os.Stdout {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // or its reader's end would be ours too
	}
	if config.Stdout != nil {
		t.copies = append(t.copies, startQueue("audit_stdout", printer(config.Stdout), log))
	}
	if sendLogs != nil {
		t.copies = append(t.copies, startQueue("audit_otlp", sendLogs, log))
	}
	if sendSpans != nil {
		t.spans = startQueue("traces_otlp", sendSpans, log)
	}
	return t, nil
}

func printer(w io.Writer) sender[string] {
	var text []byte
	return func(_ context.Context, lines []string) error {
		text = text[:0]
		for _, line := range lines {
			text = append(text, line...)
		}
		_, err := w.Write(text)
		return err
	}
}

// Refusing reports whether new calls must be refused, since the trail cannot be written.
func (t *Telemetry) Refusing() bool { return t.trail.Refusing() }

// Server returns the counters to pass to [Telemetry.Replied]. They carry on from
// those of an earlier server of that name.
func (t *Telemetry) Server(name string, tools []metrics.Tool) *metrics.Server {
	return t.metrics.Server(name, tools)
}

// Replied takes a server's reply to a request that arrived at start. Once it
// returns, the client may have the answer.
func (t *Telemetry) Replied(trace Trace, start time.Time, server *metrics.Server, caller *link.Caller, reply *link.Reply) {
	t.trail.Append(reply.Audit)
	t.copy(reply.Audit)
	server.Observe(&reply.Call)
	if trace.sampled && reply.Call.Outcome != "" {
		t.addSpan(span{
			Trace: trace, start: start, end: time.Now(), status: reply.Status,
			account: caller.Account, server: server.Name(), release: caller.Release,
			tool: server.Tool(reply.Call.Tool), call: reply.Call,
		})
	}
}

// Refused takes the record of a request that the gateway answered by itself.
func (t *Telemetry) Refused(trace Trace, record *audit.Record) {
	record.TraceID = trace.ID
	line := record.Append(nil)
	if record.Outcome == audit.Unknown { // the call may have run
		t.trail.Append(line)
	} else {
		t.trail.AppendRefusal(line)
	}
	t.copy(line)
	t.Count(record)
	// A stranger gets no span, and the name of a server counts only if it has a release.
	if trace.sampled && record.Account != "" {
		s := span{
			Trace: trace, start: record.Start, end: record.Start.Add(record.Duration), status: record.Status,
			account: record.Account, release: record.Release, reason: record.Reason, call: link.Call{Outcome: record.Outcome},
		}
		if record.Release != "" {
			s.server = record.Server
		}
		t.addSpan(s)
	}
}

// Count takes a refusal that is to have no record of its own.
func (t *Telemetry) Count(record *audit.Record) { t.tally.refusal(record) }

// Event records something that has just happened.
func (t *Telemetry) Event(record audit.Record) {
	record.Start = time.Now()
	line := record.Append(nil)
	t.trail.Append(line)
	t.copy(line)
	t.tally.event(&record)
}

func (t *Telemetry) copy(line []byte) {
	if len(t.copies) == 0 || len(line) == 0 {
		return
	}
	text := string(line)
	for _, q := range t.copies {
		q.add(text, len(text))
	}
}

// flushTimeout bounds how long a dead collector can delay a stop.
const flushTimeout = 3 * time.Second

// Close sends what is queued, and closes the trail. Its error tells of records
// that the files lack; what a queue loses is only logged.
func (t *Telemetry) Close(ctx context.Context) error {
	// Draining may have used up ctx, and the last records matter most.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	var closing sync.WaitGroup
	defer closing.Wait()
	for _, q := range t.copies {
		closing.Go(func() { q.close(ctx) })
	}
	if t.spans != nil {
		closing.Go(func() { t.spans.close(ctx) })
	}
	return t.trail.Close()
}
