package server

import (
	"math"
	"strings"

	"mcpdb/runtime/tool"
)

// tighten lowers limits. It never raises one: they were reviewed and signed, and
// the environment is neither.
func (e *Environment) tighten(limits *tool.Limits) {
	signed := *limits
	within := func(name string, value, most float64, setting string) bool {
		if value > most {
			e.Refuse("%s can only tighten the limit that this server was built with, %.12g; lower it, or raise %s in the limits block and build again", name, most, setting)
		}
		return value <= most
	}
	if n, set := e.Int("MCP_MAX_REQUEST_BYTES", 1, math.MaxInt32); set && within("MCP_MAX_REQUEST_BYTES", float64(n), float64(signed.MaxRequestBytes), "max_request_bytes") {
		limits.MaxRequestBytes = n
	}
	if n, set := e.amount("DAO_QUERY_TIMEOUT_SECONDS", "seconds"); set && within("DAO_QUERY_TIMEOUT_SECONDS", n, signed.Timeout.Duration().Seconds(), "timeout") {
		limits.Timeout = max(1, tool.Millis(math.Round(n*1000)))
	}
	if n, set := e.amount("MCP_RATE_LIMIT", "calls a second"); set && (signed.Rate == 0 || within("MCP_RATE_LIMIT", n, signed.Rate, "rate")) {
		limits.Rate = n
	}
	switch n, set := e.amount("MCP_RATE_BURST", "calls"); {
	case !set:
	case signed.Rate == 0 && e.Text("MCP_RATE_LIMIT") == "":
		e.Refuse("MCP_RATE_BURST limits nothing without a rate; set MCP_RATE_LIMIT too, or unset it")
	case signed.Rate == 0 || within("MCP_RATE_BURST", n, float64(signed.Bucket()), "rate"):
		limits.Burst = max(1, int(n))
	}
}

// resize sets a pool either way. It suits the machine, and widens no caller's reach.
func (e *Environment) resize(pool *tool.Pool) {
	const maxSize = 10_000
	if n, set := e.Int("DAO_POOL_MAX_SIZE", 1, maxSize); set {
		pool.MaxSize, pool.MinIdle = n, min(pool.MinIdle, n)
	}
	if n, set := e.Int("DAO_POOL_MIN_IDLE", 0, pool.MaxSize); set {
		pool.MinIdle = n
	}
	if n, set := e.Int("DAO_POOL_MAX_WAIT_MS", 1, math.MaxInt32); set {
		pool.MaxWait = tool.Millis(n)
	}
	if n, set := e.Int("DAO_POOL_IDLE_TIMEOUT_MS", 0, math.MaxInt32); set {
		pool.IdleTimeout = tool.Millis(n)
	}
	e.flag("DAO_POOL_VALIDATE_ON_BORROW") // either way, an idle connection is tried before a write, and a read is tried again
	if action := e.Text("DAO_POOL_ON_RETURN"); action != "" && !strings.EqualFold(action, "COMMIT") {
		e.Refuse("DAO_POOL_ON_RETURN can only be COMMIT, since a write that succeeds is always stored; unset it, and to change nothing select only reads")
	}
}
