package telemetry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploghttp"
	otellog "go.opentelemetry.io/otel/log"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/trace"

	"mcpdb/runtime/audit"
)

const scope = "mcpdb"

var retries = otlploghttp.RetryConfig{Enabled: true, InitialInterval: linger, MaxInterval: maxRetryDelay}

// logSDKErrors keeps the SDK from printing the value of a malformed variable,
// which may be a credential.
func logSDKErrors(log *slog.Logger) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		cause, _, _ := strings.Cut(err.Error(), " value ")
		log.Error("OpenTelemetry is misconfigured", "cause", cause)
	}))
}

// endpoint returns where a collector takes one signal, such as "logs".
func endpoint(collector, signal string) (string, error) {
	u, err := url.Parse(collector)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil {
		return "", errors.New(`"otlp" must be a URL such as "http://collector:4318"; credentials go in OTEL_EXPORTER_OTLP_HEADERS`)
	}
	path := "/v1/" + signal
	u.Path = strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), path) + path
	return u.String(), nil
}

// identity names this gateway, unless the standard variables do.
func identity() (*resource.Resource, error) {
	host, _ := os.Hostname() // it may be empty
	r, err := resource.New(context.Background(),
		resource.WithAttributes(attribute.String("service.name", "mcpdb-gateway"), attribute.String("host.name", host)),
		resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	return r, nil
}

// logExporter returns nil without a collector.
func logExporter(collector string) (sender[string], error) {
	if collector == "" {
		return nil, nil
	}
	address, addressErr := endpoint(collector, "logs")
	self, err := identity()
	if err := errors.Join(addressErr, err); err != nil {
		return nil, fmt.Errorf("audit: %w", err)
	}
	exporter, err := otlploghttp.New(context.Background(), otlploghttp.WithEndpointURL(address), otlploghttp.WithRetry(retries))
	if err != nil {
		return nil, fmt.Errorf("audit: %w", err)
	}
	var made madeLogs
	logger := sdklog.NewLoggerProvider(sdklog.WithResource(self), sdklog.WithProcessor(&made)).Logger(scope)
	return func(ctx context.Context, lines []string) error {
		defer func() { made.records = nil }()
		for _, line := range lines {
			emit(ctx, logger, line)
		}
		return exporter.Export(ctx, made.records)
	}, nil
}

// emit makes a log record whose body is the line, with attributes to route it by.
func emit(ctx context.Context, logger otellog.Logger, line string) {
	var fields struct {
		ID      string        `json:"id"`
		Time    int64         `json:"ts"`
		Event   string        `json:"event"`
		Account string        `json:"account"`
		Server  string        `json:"server"`
		Tool    string        `json:"tool"`
		Outcome audit.Outcome `json:"outcome"`
		TraceID string        `json:"trace_id"`
	}
	_ = json.Unmarshal([]byte(line), &fields, jsontext.AllowDuplicateNames(true)) // the body is whole regardless

	var record otellog.Record
	record.SetEventName("mcpdb.audit")
	record.SetTimestamp(time.UnixMilli(fields.Time))
	record.SetSeverity(otellog.SeverityInfo)
	if failed(fields.Outcome) {
		record.SetSeverity(otellog.SeverityWarn)
	}
	record.SetBody(attribute.StringValue(strings.TrimSuffix(line, "\n")))
	record.AddAttributes(present(
		attribute.String("log.record.uid", fields.ID), attribute.String("mcpdb.event", fields.Event),
		keyAccount.String(fields.Account), keyServer.String(fields.Server), keyTool.String(fields.Tool), keyOutcome.String(string(fields.Outcome)),
	)...)
	if id, err := trace.TraceIDFromHex(fields.TraceID); err == nil {
		ctx = trace.ContextWithSpanContext(ctx, trace.SpanContext{}.WithTraceID(id))
	}
	logger.Emit(ctx, record)
}

// madeLogs is the processor that keeps records for an export.
type madeLogs struct{ records []sdklog.Record }

func (m *madeLogs) OnEmit(_ context.Context, record *sdklog.Record) error {
	m.records = append(m.records, record.Clone())
	return nil
}

func (*madeLogs) Enabled(context.Context, sdklog.EnabledParameters) bool { return true }
func (*madeLogs) ForceFlush(context.Context) error                       { return nil }
func (*madeLogs) Shutdown(context.Context) error                         { return nil }
