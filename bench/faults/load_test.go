//go:build linux

package faults

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	workers = 12 // more than a pool has connections
	// Service is back once each worker has had this many calls in a row acknowledged.
	streakWanted = 8
)

// verdict is what a caller may conclude from its answer.
type verdict int

const (
	acknowledged verdict = iota
	failed               // nothing was stored
	inDoubt
)

// Any other outcome is named as in the audit trail.
const (
	noAnswer      = "no-answer"
	notConnected  = "not-connected"
	readOnly      = "read-only"
	wrongPassword = "wrong-password"
)

func verdictOf(outcome string) verdict {
	switch outcome {
	case "ok":
		return acknowledged
	case "outcome-unknown", noAnswer:
		return inDoubt
	}
	return failed
}

// action is what tells calls apart in the audit trail. Only a write has a ref, and no two the same.
type action struct{ customer, tool, ref string }

// call is a request, and text that its result must hold.
type call struct {
	caller
	tool, ref, arguments string
	want                 string
}

// load is the callers, and all that they were told.
type load struct {
	*lab
	clients [2]*http.Client // for HTTP/1.1 and HTTP/2
	stop    func()
	ids     atomic.Int64
	streaks [workers]atomic.Int64
	// impatient callers hang up just after they have sent a request.
	impatient atomic.Bool

	mu         sync.Mutex
	told       map[action][3]int // by verdict
	outcomes   map[string]int
	complaints map[string]int // by format
}

func startLoad(l *lab) *load {
	ld := &load{lab: l, told: map[action][3]int{}, outcomes: map[string]int{}, complaints: map[string]int{}}
	for i := range ld.clients {
		transport := &http.Transport{TLSClientConfig: l.tlsConfig(), MaxIdleConnsPerHost: workers, Protocols: new(http.Protocols)}
		transport.Protocols.SetHTTP1(i == 0)
		transport.Protocols.SetHTTP2(i == 1)
		ld.clients[i] = &http.Client{Transport: transport, Timeout: patience}
	}
	ctx, cancel := context.WithCancel(l.t.Context())
	var all sync.WaitGroup
	for i := range workers {
		all.Go(func() { ld.work(ctx, i) })
	}
	ld.stop = func() {
		cancel()
		all.Wait()
	}
	l.t.Cleanup(ld.stop)
	return ld
}

func (ld *load) work(ctx context.Context, worker int) {
	random := rand.New(rand.NewPCG(*seed, uint64(worker+1)))
	pace := time.NewTicker(workers * time.Second / time.Duration(*rate))
	defer pace.Stop()
	for n := 0; ctx.Err() == nil; n++ {
		if ld.do(ld.clients[worker%2], ld.choose(random, fmt.Sprintf("%d.%d", worker, n))) == "ok" {
			ld.streaks[worker].Add(1)
		} else {
			ld.streaks[worker].Store(0)
		}
		<-pace.C
	}
}

func (ld *load) choose(random *rand.Rand, serial string) call {
	who := ld.callers[random.IntN(customers)]
	write := func(tool, arguments, want string) call {
		ref := fmt.Sprintf("%s/%s/%s/", who.customer, tool, serial)
		return call{who, tool, ref, strings.ReplaceAll(arguments, "REF", ref), strings.ReplaceAll(want, "REF", ref)}
	}
	read := func(tool, arguments, want string) call { return call{who, tool, "", arguments, want} }
	onlyTheirName := fmt.Sprintf(`{"result":%q}`, who.customer)
	switch random.IntN(12) {
	case 0, 1:
		return read("wallets_get_by_pk", fmt.Sprintf(`{"id":%d}`, who.wallet), `"ref":"`+who.customer)
	case 2:
		return read("wallets_get_by_pk", fmt.Sprintf(`{"id":%d}`, (who.wallet+1)%customers), `{"found":false}`)
	case 3:
		return read("entries_list", `{"limit":20}`, "[")
	case 4, 5:
		return read("whoami", "{}", onlyTheirName)
	case 6:
		return write("entries_insert", `{"row":{"ref":"REF"}}`, `"REF"`)
	case 7:
		return write("wallets_update", fmt.Sprintf(`{"row":{"id":%d,"ref":"REF"}}`, who.wallet), `{"updated":true}`)
	case 8:
		return write("post", `{"ref":"REF"}`, onlyTheirName)
	case 9:
		return write("meddle", `{"ref":"REF"}`, onlyTheirName)
	}
	who = ld.office
	return write("entries_insert", `{"row":{"customer":"office","ref":"REF"}}`, `{"id":`)
}

func (c *call) body(id int64) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, c.tool, c.arguments)
}

func (ld *load) request(ctx context.Context, c *call, id int64) *http.Request {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+ld.address+c.path, strings.NewReader(c.body(id))) // the URL is well formed
	request.Header = http.Header{
		"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	return request
}

// do makes a call, and notes and returns its outcome.
func (ld *load) do(client *http.Client, c call) string {
	ctx, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	id := ld.ids.Add(1)
	if ld.impatient.Load() {
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) {
			time.AfterFunc(time.Duration(id%20)*100*time.Microsecond, hangUp)
		}})
	}
	outcome := noAnswer
	response, err := client.Do(ld.request(ctx, &c, id))
	if err == nil {
		defer response.Body.Close() //nolint:errcheck // it was only read
		if body, err := io.ReadAll(response.Body); err == nil {
			outcome = ld.judge(&c, id, body)
		}
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		outcome = notConnected
	}
	ld.note(&c, outcome)
	return outcome
}

func (ld *load) note(c *call, outcome string) {
	ld.mu.Lock()
	defer ld.mu.Unlock()
	key := action{c.customer, c.tool, c.ref}
	told := ld.told[key]
	told[verdictOf(outcome)]++
	ld.told[key] = told
	ld.outcomes[outcome]++
}

var customerName = regexp.MustCompile(`customer-\d+`)

// toolErrors are all that a fault may cause, by a part of their text.
var toolErrors = [][2]string{
	{"outcome is unknown", "outcome-unknown"},
	{"Server busy", "pool-exhausted"},
	{"timed out", "timeout"},
	{"25006", readOnly},
	{"28P01", wrongPassword},
	{"Nothing was changed", "database-error"},
}

// judge checks that an answer is the one to this call, and names its outcome.
func (ld *load) judge(c *call, id int64, body []byte) string {
	var answer struct {
		Refusal string `json:"error"`
		ID      int64  `json:"id"`
		Result  struct {
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
			IsError bool `json:"isError"`
		} `json:"result"`
	}
	err := json.Unmarshal(body, &answer)
	for _, name := range customerName.FindAll(body, -1) {
		if string(name) != c.customer {
			ld.complain("%s was told of %s: %.300s", c.customer, name, body)
			break
		}
	}
	if err == nil && answer.Refusal != "" {
		return answer.Refusal
	}
	if err == nil && answer.ID == id && len(answer.Result.Content) > 0 {
		text := answer.Result.Content[0].Text
		if !answer.Result.IsError && strings.Contains(text, c.want) {
			return "ok"
		}
		for _, known := range toolErrors {
			if answer.Result.IsError && strings.Contains(text, known[0]) {
				return known[1]
			}
		}
	}
	ld.complain("%s sent %.200s and got %.300s", c.customer, c.body(id), body)
	return noAnswer
}

// complain fails the test, and prints only the first few complaints of each kind.
func (ld *load) complain(format string, args ...any) {
	ld.mu.Lock()
	defer ld.mu.Unlock()
	if ld.complaints[format]++; ld.complaints[format] <= 3 {
		ld.t.Errorf(format, args...)
	}
}

func (ld *load) count(outcomes ...string) (n int) {
	ld.mu.Lock()
	defer ld.mu.Unlock()
	for _, outcome := range outcomes {
		n += ld.outcomes[outcome]
	}
	return n
}

// sees does something, and waits until a caller has met with one of the outcomes.
func (ld *load) sees(do func(), outcomes ...string) {
	before := ld.count(outcomes...)
	do()
	ld.await(fmt.Sprint("a caller sees ", outcomes), func() bool { return ld.count(outcomes...) > before })
}

// verdictOn waits for the answer to a write.
func (ld *load) verdictOn(ref string) (told [3]int) {
	ld.await(ref+" is answered", func() (found bool) {
		ld.mu.Lock()
		defer ld.mu.Unlock()
		parts := strings.Split(ref, "/")
		told, found = ld.told[action{parts[0], parts[1], ref}]
		return found
	})
	return told
}

func (ld *load) awaitService() {
	for i := range ld.streaks {
		ld.streaks[i].Store(0)
	}
	ld.await("service is back", func() bool {
		for i := range ld.streaks {
			if ld.streaks[i].Load() < streakWanted {
				return false
			}
		}
		return true
	})
}
