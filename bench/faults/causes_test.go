//go:build linux

package faults

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sys/unix"
)

// fault is one way to go wrong. Its cause returns once that is seen to have
// happened and has been taken away, and does nothing to help the product recover.
type fault struct {
	name  string
	cause func(*trial)
	// replaces says that it ends the gateway or a server, and slow that a short run leaves it out.
	replaces, slow bool
}

var faults = []fault{
	{name: "A backend is killed", cause: (*trial).killBackend},
	{name: "PostgreSQL stops at once", cause: (*trial).crashDatabase},
	{name: "The database is read-only for a while", cause: (*trial).demoteDatabase},
	{name: "Connections are cut before the commit", cause: func(tr *trial) { tr.cutWrites(false) }},
	{name: "Connections are cut after the commit", cause: func(tr *trial) { tr.cutWrites(true) }},
	{name: "Open connections go silent", cause: (*trial).silenceConnections},
	{name: "New connections go silent too", cause: (*trial).partition, slow: true},
	{name: "The pool is exhausted", cause: (*trial).exhaustPool},
	{name: "The password is rotated", cause: (*trial).rotatePassword},
	{name: "A server is killed", cause: func(tr *trial) { tr.signalServer(syscall.SIGKILL) }, replaces: true},
	{name: "A server hangs", cause: func(tr *trial) { tr.signalServer(syscall.SIGSTOP) }, replaces: true, slow: true},
	{name: "The gateway is killed", cause: (*trial).killGateway, replaces: true},
	{name: "The gateway is restarted", cause: (*trial).restartGateway, replaces: true},
	{name: "The config is reloaded", cause: (*trial).reloadConfig},
	{name: "A new release is loaded", cause: (*trial).changeRelease, replaces: true},
	{name: "The audit trail cannot grow", cause: (*trial).fillDisk},
	{name: "Clients hang up", cause: (*trial).hangUp},
	{name: "Slow clients stay open", cause: (*trial).holdSlowClients},
	{name: "Large calls come in a burst", cause: (*trial).sendLargeCalls},
}

func (tr *trial) killBackend() {
	tr.crashes(func() {
		pid, err := strconv.Atoi(tr.value("select pid" + serversBackends + " order by backend_start desc"))
		tr.must(err)
		tr.must(syscall.Kill(pid, syscall.SIGKILL))
	})
}

func (tr *trial) crashDatabase() {
	tr.crashes(func() {
		tr.load.sees(func() { tr.must(tr.cluster.Crash()) }, "database-error")
		tr.must(tr.cluster.Resume())
	})
}

// crashes does something, and waits until PostgreSQL has been through crash recovery.
func (tr *trial) crashes(do func()) {
	tr.exec("insert into canary default values")
	do()
	tr.await("PostgreSQL has recovered", func() bool { return tr.value("select count(*) from canary") == "0" })
}

func (tr *trial) endSessions() { tr.exec("select pg_terminate_backend(pid)" + serversBackends) }

// demoteDatabase is a failover in which the name leads to a standby at first. The
// connections made meanwhile stay open, and stay read-only.
func (tr *trial) demoteDatabase() {
	tr.exec("alter role " + tr.db.Role + " set default_transaction_read_only = on")
	tr.load.sees(tr.endSessions, readOnly)
	tr.exec("alter role " + tr.db.Role + " reset default_transaction_read_only")
}

// cutWrites cuts an insert that Sync commits, and then a write that COMMIT does.
func (tr *trial) cutWrites(afterCommit bool) {
	for _, customer := range []string{"office", `customer-\d+`} {
		tr.await("a write of "+customer+" is cut", func() bool {
			trap := &trap{regexp.MustCompile(customer + `/\w+/[\d.]+/`), afterCommit, make(chan string, 1)}
			tr.proxy.trap.Store(trap)
			tr.await("a write comes by", func() bool { return len(trap.caught) > 0 })
			ref := <-trap.caught
			if told := tr.load.verdictOn(ref); told[inDoubt] != 1 {
				tr.t.Errorf("%s: the caller of %s was not told that its outcome is unknown", tr.doing, ref)
			}
			// On a busy machine a write can time out first, and then another is cut.
			return afterCommit == (tr.value("select count(*) from entries where ref = '"+ref+"'") != "0") || tr.t.Failed()
		})
	}
}

// silenceConnections is a failover that sends no reset.
func (tr *trial) silenceConnections() {
	before := tr.proxy.swallowed.Load()
	tr.proxy.silentUpTo.Store(tr.proxy.opened.Load())
	tr.await("a request is swallowed", func() bool { return tr.proxy.swallowed.Load() > before })
}

func (tr *trial) partition() {
	tr.proxy.partitioned.Store(true)
	defer tr.proxy.partitioned.Store(false)
	tr.raises(tr.silenceConnections, "pool_create_failed_total")
}

func (tr *trial) exhaustPool() {
	config, err := pgconn.ParseConfig(tr.db.URL)
	tr.must(err)
	config.Password = tr.db.Password
	conn, err := pgconn.ConnectConfig(tr.t.Context(), config)
	tr.must(err)
	tr.load.sees(func() { tr.must(conn.Exec(tr.t.Context(), "begin; lock table entries").Close()) }, "pool-exhausted")
	tr.must(conn.Close(tr.t.Context()))
}

func (tr *trial) rotatePassword() {
	tr.db.Password = rand.Text()
	tr.exec(fmt.Sprintf("alter role %s password '%s'", tr.db.Role, tr.db.Password))
	tr.load.sees(tr.endSessions, wrongPassword)
	tr.write(passwordFile, tr.db.Password+"\n")
}

func (tr *trial) signalServer(signal syscall.Signal) {
	name := []string{"portal", "office"}[tr.random.IntN(2)]
	pid := tr.server(name)
	tr.raises(func() { tr.must(syscall.Kill(pid, signal)) }, "server_restarts_total", name)
	tr.await("the server has gone", func() bool { return !running(pid) })
}

func (tr *trial) killGateway() {
	tr.load.sees(func() { _ = tr.endGateway(syscall.SIGKILL) }, notConnected) // the error tells of the kill
	tr.startGateway()
}

func (tr *trial) restartGateway() {
	tr.load.sees(tr.stopGateway, notConnected)
	tr.startGateway()
}

func (tr *trial) reloadConfig() {
	tr.reloads(func() { tr.must(tr.gateway.Process.Signal(syscall.SIGHUP)) })
}

func (tr *trial) changeRelease() {
	old := tr.server("office")
	tr.reloads(func() {
		tr.edition = 1 - tr.edition
		tr.configure()
		tr.await("the old server has gone", func() bool { return !running(old) })
	})
}

// reloads does something that causes a reload, which no caller may notice.
func (tr *trial) reloads(do func()) {
	noticed := func() int { return tr.load.count(noAnswer, notConnected, "not-running", "bad-token", "forbidden") }
	before := noticed()
	tr.raises(do, "reloads_total", `"ok"`)
	if tr.load.awaitService(); noticed() > before {
		tr.t.Errorf("%s: %d calls failed", tr.doing, noticed()-before)
	}
}

// fillDisk limits the size of the gateway's files. As on a full disk, one write
// stops halfway through a record and the later ones fail.
func (tr *trial) fillDisk() {
	files, err := filepath.Glob(tr.path(trailFiles))
	tr.must(err)
	latest, err := os.Stat(files[len(files)-1])
	tr.must(err)
	pid := tr.gateway.Process.Pid
	var usual unix.Rlimit
	tr.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &usual))
	full := unix.Rlimit{Cur: min(uint64(latest.Size())+10_000, maxFileBytes-10_000), Max: usual.Max}
	tr.load.sees(func() { tr.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &full, nil)) }, "audit-unavailable")
	tr.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &usual, nil))
}

func (tr *trial) hangUp() {
	tr.load.impatient.Store(true)
	defer tr.load.impatient.Store(false)
	for range 5 {
		tr.raises(func() {}, "calls_total", `"cancelled"`)
	}
}

// holdSlowClients opens connections that stop at each stage of a call, and sees that others are served meanwhile.
func (tr *trial) holdSlowClients() {
	large := tr.largeCall(0)
	var whole strings.Builder
	tr.must(tr.load.request(tr.t.Context(), &large, 0).Write(&whole))
	config := tr.tlsConfig()
	config.ServerName = "127.0.0.1"
	var held []net.Conn
	finish := tr.stallReply()
	for range 4 {
		for _, sent := range []int{0, 40, 1000, whole.Len()} { // nothing, some headers, some of the body, and all
			conn, err := net.Dial("tcp", tr.address)
			tr.must(err)
			held = append(held, conn)
			if sent == whole.Len() {
				tr.load.note(&large, noAnswer)
			}
			if sent > 0 {
				_, err = io.WriteString(tls.Client(conn, config), whole.String()[:sent])
				tr.must(err)
			}
		}
	}
	tr.load.awaitService()
	finish()
	if *length > 0 {
		tr.must(held[1].SetReadDeadline(time.Now().Add(patience)))
		if _, err := io.Copy(io.Discard, held[1]); os.IsTimeout(err) {
			tr.t.Error("the gateway waits for ever for a request's headers")
		}
	}
	for _, conn := range held {
		tr.must(conn.Close())
	}
}

// stallReply has HTTP/2's flow control hold up a large reply, while other calls
// reuse the gateway's buffers. finish reads the rest of it.
func (tr *trial) stallReply() (finish func()) {
	transport := &http.Transport{
		TLSClientConfig: tr.tlsConfig(), ForceAttemptHTTP2: true, HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: 64 << 10},
	}
	large, id := tr.largeCall(1), tr.load.ids.Add(1)
	response, err := transport.RoundTrip(tr.load.request(tr.t.Context(), &large, id)) //nolint:bodyclose // finish closes it
	tr.must(err)
	return func() {
		defer transport.CloseIdleConnections()
		body, err := io.ReadAll(response.Body)
		tr.must(errors.Join(err, response.Body.Close()))
		tr.load.note(&large, tr.load.judge(&large, id, body))
	}
}

func (tr *trial) largeCall(customer int) call {
	who := tr.callers[customer]
	text := who.customer + strings.Repeat("x", 900_000)
	return call{who, "echo", "", `{"body":"` + text + `"}`, text}
}

func (tr *trial) sendLargeCalls() {
	tr.await("a large call is acknowledged", func() bool {
		var burst sync.WaitGroup
		var outcomes [16]string
		for i := range outcomes {
			burst.Go(func() { outcomes[i] = tr.load.do(tr.load.clients[i%2], tr.largeCall(i)) })
		}
		burst.Wait()
		return slices.Contains(outcomes[:], "ok")
	})
}
