package certs

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/time/rate"
)

// zapTo gives certmagic, which logs with zap, the gateway's log. Anyone can make it log
// by feigning a challenge, so those lines are thinned out.
func zapTo(log *slog.Logger) *zap.Logger {
	return zap.New(slogCore{zapcore.InfoLevel, log.With("part", "acme"), rate.NewLimiter(rate.Every(time.Second), 100)})
}

type slogCore struct {
	zapcore.LevelEnabler
	log   *slog.Logger
	lines *rate.Limiter
}

func (c slogCore) With(fields []zapcore.Field) zapcore.Core {
	c.log = slog.New(c.log.Handler().WithAttrs(attributes(fields)))
	return c
}

func (c slogCore) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if c.Enabled(entry.Level) && c.lines.Allow() {
		return checked.AddCore(entry, c)
	}
	return checked
}

func (c slogCore) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	// zap counts info, warn and error in ones from zero, and slog in fours.
	c.log.LogAttrs(context.Background(), slog.Level(4*entry.Level), entry.Message, attributes(fields)...)
	return nil
}

func (slogCore) Sync() error { return nil }

func attributes(fields []zapcore.Field) (attrs []slog.Attr) {
	encoder := zapcore.NewMapObjectEncoder()
	for _, field := range fields {
		field.AddTo(encoder)
	}
	for _, key := range slices.Sorted(maps.Keys(encoder.Fields)) {
		attrs = append(attrs, slog.Any(key, encoder.Fields[key]))
	}
	return attrs
}
