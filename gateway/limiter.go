package gateway

import (
	"cmp"
	"hash/maphash"
	"maps"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"mcpdb/runtime/link"
)

const (
	// minBurst leaves room for the requests with which a client connects.
	minBurst = 5
	// A grant tells apart up to shards * maxShardBuckets customers at a time, in under 10 MB.
	shards          = 16
	maxShardBuckets = 16 << 10
	longestPace     = 50 * 365 * 24 * time.Hour // two of these cannot overflow
)

// pace is a rate and a burst.
type pace struct{ interval, window time.Duration }

// take is the generic cell rate algorithm. A bucket is only the moment at which it
// will be full again, so one that is full need not be kept. Times are since epoch.
func (p pace) take(full, now time.Duration) (next, wait time.Duration) {
	next = max(full, now) + p.interval
	if wait = next - now - p.window; wait > 0 {
		return full, wait
	}
	return next, 0
}

var epoch = time.Now()

// limiter holds one grant's buckets: the account's, or else each customer's.
type limiter struct {
	pace
	account atomic.Int64
	shards  [shards]shard
}

type shard struct {
	mu       sync.Mutex
	buckets  map[uint64]time.Duration
	overflow time.Duration // shared by the customers that there is no room for
	swept    time.Duration
}

// newLimiter returns nil for a rate of zero.
func newLimiter(rate float64, burst int) *limiter {
	if rate == 0 {
		return nil
	}
	interval := min(math.Floor(float64(time.Second)/rate), float64(longestPace))
	window := min(interval*cmp.Or(float64(burst), max(minBurst, math.Ceil(rate))), float64(longestPace))
	return &limiter{pace: pace{time.Duration(interval), time.Duration(window)}}
}

var customerSeed = maphash.MakeSeed()

// delay counts a request and returns zero, or else says how long to wait. customer
// is the contexts that claims decide; without any, the account has one bucket.
func (l *limiter) delay(customer []link.Field, at time.Time) time.Duration {
	now := at.Sub(epoch)
	if len(customer) == 0 {
		for {
			full := l.account.Load()
			if next, wait := l.take(time.Duration(full), now); wait > 0 || l.account.CompareAndSwap(full, int64(next)) {
				return wait
			}
		}
	}
	var key uint64
	for _, field := range customer {
		key = 31*key + maphash.String(customerSeed, field.Value)
	}
	return l.shards[key%shards].delay(l.pace, key, now)
}

func (s *shard) delay(p pace, key uint64, now time.Duration) (wait time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	full, known := s.buckets[key]
	if !known && now-s.swept >= time.Second {
		s.swept = now
		maps.DeleteFunc(s.buckets, func(_ uint64, full time.Duration) bool { return full <= now })
	}
	if !known && len(s.buckets) >= maxShardBuckets {
		s.overflow, wait = p.take(s.overflow, now)
		return wait
	}
	if s.buckets == nil {
		s.buckets = map[uint64]time.Duration{}
	}
	s.buckets[key], wait = p.take(full, now)
	return wait
}
