package gateway

import "sync/atomic"

const (
	defaultMaxInFlight = 512 << 20
	// requestOverhead is about what a request holds besides its body: a goroutine, headers and buffers.
	requestOverhead = 32 << 10
)

// memoryBudget bounds the memory of the requests and replies in flight.
type memoryBudget struct {
	limit int64
	used  atomic.Int64
}

// reserve adds n bytes to an account's share. No account may hold more than it
// leaves free, so one cannot starve the rest; but each may have one request
// while there is room, and the only request may be of any size.
func (b *memoryBudget) reserve(share *atomic.Int64, n int64) bool {
	used, held := b.used.Add(n), share.Add(n)
	if free := b.limit - used; held <= free || held == n && free >= 0 || used == n {
		return true
	}
	b.add(share, -n)
	return false
}

// add changes a share whatever the limit, and reports whether that was passed.
func (b *memoryBudget) add(share *atomic.Int64, n int64) (over bool) {
	used := b.used.Add(n)
	return share.Add(n) > b.limit-used
}
