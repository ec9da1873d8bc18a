package link

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

// connect links a client to handle. hangUp closes the client's end, and returns
// what Serve did.
func connect(t *testing.T, handle Handler) (client *Client, hangUp func() error) {
	t.Helper()
	ours, theirs := net.Pipe()
	served := make(chan error, 1)
	go func() { served <- Serve(theirs, handle, func() PoolStats { return PoolStats{1, 2, 3, 4, 5, 6, 7} }) }()
	client, err := NewClient(ours)
	if err != nil {
		t.Fatal(err)
	}
	hangUp = sync.OnceValue(func() error { return errors.Join(ours.Close(), <-served) })
	t.Cleanup(func() { _ = hangUp() })
	return client, hangUp
}

// bodies come in sizes on both sides of each buffer's.
var bodies = rapid.Custom(func(t *rapid.T) []byte {
	size := rapid.SampledFrom([]int{0, 1, 100, bufferSize/4 - 1, bufferSize / 4, bufferSize + 1}).Draw(t, "size")
	return bytes.Repeat([]byte{rapid.Byte().Draw(t, "fill")}, size)
})

func TestRoundTrip(t *testing.T) {
	// One link for all cases, so that anything a call leaves in a pool shows.
	script := make(chan Handler, 1)
	client, _ := connect(t, func(ctx context.Context, req *Request, reply *Reply) { (<-script)(ctx, req, reply) })
	options := cmp.Options{cmpopts.EquateEmpty(), cmp.FilterValues(
		func(a, b []byte) bool { return len(a) > 0 || len(b) > 0 }, cmp.Comparer(bytes.Equal))}
	rapid.Check(t, func(t *rapid.T) {
		request, reply := rapid.Make[Request]().Draw(t, "request"), rapid.Make[Reply]().Draw(t, "reply")
		request.Body, reply.Body = bodies.Draw(t, "request body"), bodies.Draw(t, "reply body")
		reply.Status = rapid.IntRange(200, 599).Draw(t, "status")

		var requestDiff, replyDiff string
		script <- func(_ context.Context, got *Request, out *Reply) {
			requestDiff = cmp.Diff(&request, got, options)
			out.Status, out.Call, out.Header = reply.Status, reply.Call, append(out.Header, reply.Header...)
			out.Audit, out.Body = append(out.Audit, reply.Audit...), append(out.Body, reply.Body...)
		}
		err := client.Do(t.Context(), &request, func(got *Reply) { replyDiff = cmp.Diff(&reply, got, options) })
		if err != nil || requestDiff != "" || replyDiff != "" {
			t.Fatalf("error %v\nrequest (-sent +got):\n%s\nreply (-sent +got):\n%s", err, requestDiff, replyDiff)
		}
	})
}

// Released binaries speak these bytes. If this test fails, raise [Version].
func TestFramesStayAsReleased(t *testing.T) {
	request := Request{Method: "M", Query: "q", Header: Header{{"h", "v"}}, Caller: Caller{
		Account: "a", TokenID: "t", Subject: "s", Remote: "i", Release: "r", TraceID: "x",
		Grant: Grant{Tools: []string{"*"}, ReadOnly: true, Context: []Field{{"C", "c"}}, ContextFromURL: []string{"U"}},
	}}
	reply := Reply{Status: 200, Header: Header{{"h", "v"}}, Audit: []byte("\n"), Call: Call{"t", "o", 1, 2, 3, 4, 5, 6}}
	got := appendHead(nil, &frame{kind: frameRequest, call: 7, head: request.appendHead(nil), body: make([]byte, 2)})
	got = appendHead(got, &frame{kind: frameReply, call: 7, head: reply.appendHead(nil)})
	want := strings.Join(strings.Fields(`
		02 0000000000000007 0000005a 00000002
		000000014d 0000000171 0000000161 0000000174 0000000173 0000000169 0000000172 0000000178
		00000001 0000000168 0000000176  00000001 000000012a  00000001 0000000155  00000001 0000000143 0000000163  00000001
		04 0000000000000007 0000004d 00000000
		000000c8 00000001 0000000168 0000000176  0000000174 000000016f
		0000000000000001 0000000000000002 0000000000000003 0000000000000004 0000000000000005 0000000000000006 0a`), "")
	if diff := cmp.Diff(want, hex.EncodeToString(got)); diff != "" {
		t.Errorf("frames (-want +got):\n%s", diff)
	}
}

func TestCutHeadIsMalformed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		request := rapid.Make[Request]().Draw(t, "request")
		head := request.appendHead(nil)
		head = head[:rapid.IntRange(0, len(head)-1).Draw(t, "cut")]
		if err := new(Request).parse(&frame{head: head}); !errors.Is(err, errMalformed) {
			t.Errorf("got %v", err)
		}
	})
}

func TestConcurrentCallsGetTheirOwnReplies(t *testing.T) {
	client, hangUp := connect(t, func(_ context.Context, req *Request, reply *Reply) {
		reply.Status, reply.Body = 200, append(reply.Body, req.Body...)
	})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	var wg sync.WaitGroup
	for caller := range 2 * idleWorkers {
		wg.Go(func() {
			for n := range 20 {
				ctx, body := t.Context(), bytes.Repeat([]byte{byte(caller), byte(n)}, n*n*30)
				if n%3 == 0 {
					ctx = cancelled
				}
				own := false
				err := client.Do(ctx, &Request{Body: body}, func(reply *Reply) { own = bytes.Equal(reply.Body, body) })
				if err != nil || !own {
					t.Errorf("call %d of caller %d: own reply %v, error %v", n, caller, own, err)
				}
			}
		})
	}
	wg.Wait()
	if err := hangUp(); err != nil {
		t.Error(err)
	}
}

func TestCancelledCallStillGetsItsReply(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client, _ := connect(t, func(ctx context.Context, _ *Request, reply *Reply) {
		cancel()
		<-ctx.Done()
		reply.Status, reply.Audit = 200, append(reply.Audit, "cancelled"...)
	})
	var audit string
	if err := client.Do(ctx, &Request{}, func(reply *Reply) { audit = string(reply.Audit) }); err != nil || audit != "cancelled" {
		t.Errorf("got audit %q, error %v", audit, err)
	}
}

func TestHangUpEndsBothSides(t *testing.T) {
	running, ended := make(chan struct{}), false
	client, hangUp := connect(t, func(ctx context.Context, _ *Request, _ *Reply) {
		close(running)
		<-ctx.Done()
		ended = true
	})
	result := make(chan error)
	go func() { result <- client.Do(t.Context(), &Request{}, nil) }()
	<-running
	if err := hangUp(); err != nil || !ended {
		t.Errorf("Serve returned %v, and its call had ended: %v", err, ended)
	}
	if err := <-result; !errors.Is(err, ErrLost) {
		t.Errorf("the running call got %v", err)
	}
	<-client.Done()
	if err := client.Do(t.Context(), &Request{}, nil); !errors.Is(err, ErrClosed) {
		t.Errorf("a later call got %v", err)
	}
}

func TestStatsPassRunningCalls(t *testing.T) {
	running := make(chan struct{})
	client, hangUp := connect(t, func(ctx context.Context, _ *Request, _ *Reply) {
		close(running)
		<-ctx.Done()
	})
	go client.Do(t.Context(), &Request{}, nil) //nolint:errcheck // it is cut off
	<-running
	if got, err := client.Stats(t.Context()); err != nil || got != (PoolStats{1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("got %v, error %v", got, err)
	}
	_ = hangUp()
	<-client.Done()
	if _, err := client.Stats(t.Context()); !errors.Is(err, ErrClosed) {
		t.Errorf("after the hang-up, got %v", err)
	}
}

func TestStatsGiveUpOnHungServer(t *testing.T) {
	ours, theirs := net.Pipe()
	defer theirs.Close()                                       //nolint:errcheck // it cannot fail
	go theirs.Write(appendHead(nil, &frame{kind: frameReady})) //nolint:errcheck // NewClient would fail
	client, err := NewClient(ours)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := client.Stats(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestReplyWithoutStatusIsLost(t *testing.T) {
	client, _ := connect(t, func(context.Context, *Request, *Reply) {})
	if err := client.Do(t.Context(), &Request{}, nil); !errors.Is(err, ErrLost) {
		t.Errorf("got %v", err)
	}
}

func TestOversizeFrameIsMalformed(t *testing.T) {
	stream := bufio.NewReader(bytes.NewReader(bytes.Repeat([]byte{0xff}, prefixSize)))
	if err := readFrame(stream, new(frame)); !errors.Is(err, errMalformed) {
		t.Errorf("got %v", err)
	}
}

func TestGrantAllows(t *testing.T) {
	tests := []struct {
		name   string
		grant  Grant
		writes bool
		want   bool
	}{
		{"no patterns", Grant{}, false, false},
		{"second pattern", Grant{Tools: []string{"rooms_*", "orders_*"}}, true, true},
		{"a prefix is no pattern", Grant{Tools: []string{"orders"}}, false, false},
		{"malformed pattern", Grant{Tools: []string{"["}}, false, false},
		{"read only, reading", Grant{Tools: []string{"*"}, ReadOnly: true}, false, true},
		{"read only, writing", Grant{Tools: []string{"*"}, ReadOnly: true}, true, false},
	}
	for _, tt := range tests {
		if got := tt.grant.Allows("orders_list", tt.writes); got != tt.want {
			t.Errorf("%s: got %v", tt.name, got)
		}
	}
}

func TestOnlyMCPHeadersCross(t *testing.T) {
	want := http.Header{"Accept": {"a", "b"}, "Content-Type": {"c"}, "Last-Event-Id": {"d"}, "Mcp-Param-City": {"e"}}
	from := want.Clone()
	for _, name := range []string{"Authorization", "Cookie", "X-Mcp-Name"} {
		from.Set(name, "private")
	}
	got := http.Header{}
	Header(nil).AppendMCP(from).CopyTo(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("headers (-want +got):\n%s", diff)
	}
}
