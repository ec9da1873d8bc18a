//go:build unix

package gateway

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mcpdb/hcl"
	"mcpdb/runtime/link"
)

// The limiter must agree with a plain token bucket for each customer.
func TestLimiterIsATokenBucket(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		perSecond, burst := []int{1, 2, 10, 1000}[random.IntN(4)], 1+random.IntN(8)
		l, now := newLimiter(float64(perSecond), burst), epoch
		owed := map[string]int{} // thousandths of a token
		for range 300 {
			ms := random.IntN(1 + 600/perSecond)
			now = now.Add(time.Duration(ms) * time.Millisecond)
			for name := range owed {
				owed[name] = max(0, owed[name]-ms*perSecond)
			}
			name := []string{"", "a", "b"}[random.IntN(3)]
			var customer []link.Field
			if name != "" {
				customer = []link.Field{{Value: name}}
			}
			want := time.Duration(max(0, owed[name]+1000-1000*burst)) * time.Millisecond / time.Duration(perSecond)
			if got := l.delay(customer, now); got != want {
				t.Fatalf("rate %d, burst %d: waits %v, want %v", perSecond, burst, got, want)
			} else if got == 0 {
				owed[name] += 1000
			}
		}
	}
}

func TestLimiterAtExtremes(t *testing.T) {
	for _, l := range []*limiter{newLimiter(math.SmallestNonzeroFloat64, 1e9), newLimiter(1e-3, 1), newLimiter(1e9, 1)} {
		wantEqual(t, "first", 0, l.delay(nil, epoch))
		wantEqual(t, "second waits", true, l.delay(nil, epoch) > 0)
	}

	l := newLimiter(1, 1)
	held := func() (n int) {
		for i := range l.shards {
			n += len(l.shards[i].buckets)
		}
		return n
	}
	customer := func(i int) []link.Field { return []link.Field{{Value: strconv.Itoa(i)}} }
	for i := range 50_000 {
		if l.delay(customer(i), epoch) != 0 {
			t.Fatalf("customer %d waits for the others", i)
		}
	}
	for i := range 400_000 {
		l.delay(customer(i), epoch)
	}
	wantEqual(t, "buckets", shards*maxShardBuckets, held())
	wantEqual(t, "a flood frees a limited customer", true, l.delay(customer(0), epoch) > 0)
	for i := range 1000 {
		wantEqual(t, "wait once all is calm", 0, l.delay(customer(-1-i), epoch.Add(time.Minute)))
	}
	wantEqual(t, "buckets then", 1000, held())
}

func TestOneAccountCannotTakeAllTheMemory(t *testing.T) {
	budget := memoryBudget{limit: 100}
	var first, second atomic.Int64
	for _, share := range []*atomic.Int64{&first, &second} {
		for budget.reserve(share, 5) {
		}
	}
	wantEqual(t, "shares", []int64{50, 25, 75}, []int64{first.Load(), second.Load(), budget.used.Load()})
	wantEqual(t, "room for more than is free", false, budget.reserve(new(atomic.Int64), 26))
	wantEqual(t, "room for the only request", true, (&memoryBudget{limit: 100}).reserve(new(atomic.Int64), 500))

	f := newFixture(t, newManifest("shop"))
	f.project.Gateway.Limits.MaxInFlightBytes = 3 * requestOverhead
	f.start()
	running := f.startWaitingCall(t.Context())
	resp := f.post("/mcp/shop")
	wantEqual(t, "status", http.StatusServiceUnavailable, resp.status)
	wantEqual(t, "Retry-After", "1", resp.header.Get("Retry-After"))
	f.write(proceedFile, "")
	<-running
	released := func() bool { return f.memory.used.Load() == 0 }
	eventually(t, "the memory is free", released)
	wantEqual(t, "status", http.StatusOK, f.post("/mcp/shop?500000").status)
	eventually(t, "the reply's memory is free", released)
}

func TestIdleStrangersMakeRoomAndFillNoLog(t *testing.T) {
	f := newFixture(t, newManifest("shop"))
	f.project.Gateway.Limits.MaxConnections = 4
	f.start()
	running := f.startWaitingCall(t.Context())
	var strangers []net.Conn
	for range 100 {
		conn, err := net.Dial("tcp", f.front.listener.Addr().String())
		check(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		strangers = append(strangers, conn)
	}
	wantEqual(t, "status of a new caller", http.StatusOK, f.post("/mcp/shop").status)
	for _, conn := range strangers[:98] {
		check(t, conn.SetReadDeadline(time.Now().Add(headerTimeout/2)))
		_, err := conn.Read(make([]byte, 1))
		wantEqual(t, "the end of a stranger's connection", io.EOF.Error(), fmt.Sprint(err))
	}
	f.write(proceedFile, "")
	wantEqual(t, "status of the oldest connection's call", http.StatusOK, (<-running).status)
	f.awaitLog("a connection failed")
	wantEqual(t, "few complaints", true, strings.Count(f.log.String(), "a connection failed") <= 12)
}

func TestCallersMakeRoomOnlyOnceAtRest(t *testing.T) {
	l := &listener{limit: 2}
	busy, resting, newcomer := &connection{listener: l}, &connection{listener: l}, &connection{listener: l}
	for _, c := range []*connection{busy, resting} {
		l.add(c)
		c.beginCall()
	}
	resting.endCall()
	wantEqual(t, "the newcomer is turned away", true, l.add(newcomer) == newcomer)
	l.strangers.Init()
	for _, c := range []*connection{busy, resting} {
		c.lastCall.Store(-int64(minRest))
	}
	wantEqual(t, "the one at rest makes room", true, l.add(newcomer) == resting)
}

func TestFloodOfRefusalsIsSummedUp(t *testing.T) {
	f := newFixture(t, newManifest("shop"))
	f.project.Gateway.AdminListen = "127.0.0.1:0"
	f.start()
	const flood = refusalBurst + 300
	for range flood {
		wantEqual(t, "status", http.StatusUnauthorized, f.get(f.URL()+"/mcp/shop").status)
	}
	recorded := len(f.records())
	wantEqual(t, "the trail stops growing", true, recorded >= refusalBurst && recorded < refusalBurst+50)
	wantText(t, f.get(f.AdminURL()+"/metrics").body, fmt.Sprint(`reason="no-token"} `, flood))
	f.post("/mcp/bank")
	wantEqual(t, "another kind of refusal", "no-grant", f.records()[recorded].Reason)

	f.stopNow()
	sum := 0
	for _, r := range f.events("refusals-omitted") {
		n, err := strconv.Atoi(strings.Fields(r.Detail)[0])
		check(t, err)
		sum += n
	}
	wantEqual(t, "summed up", flood-recorded, sum)
}

func TestLargeHeadersAreRefused(t *testing.T) {
	f := startShop(t)
	req := f.request("/mcp/shop", "{}")
	req.Header.Set("Mcp-Param-Big", strings.Repeat("x", maxHeaderBytes+8<<10))
	wantEqual(t, "status", http.StatusRequestHeaderFieldsTooLarge, f.send(req).status)
}

func TestAdmittingATokenDoesNotAllocate(t *testing.T) {
	f := startShop(t)
	check(t, f.reload(func(p *hcl.Project) { p.Accounts[0].Grants[0].Rate = 1e9 }))
	req, c := f.request("/mcp/alice/shop", ""), new(call)
	wantEqual(t, "allocations", 0, testing.AllocsPerRun(1000, func() {
		if c.record.Start = time.Now(); f.admit(req, c) != nil || c.grant.limit.delay(c.customer(), c.record.Start) != 0 {
			t.Fatal("refused")
		}
	}))
}
