package compiler_test

import (
	"net"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// vanish has the system drop every packet of the open connections, as if the
// database's host had lost its power. New connections work, as after a failover.
func (w *wiretap) vanish(t *testing.T) {
	t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	dropAll := unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K}}
	for _, client := range w.clients {
		socket := client.(*net.TCPConn)
		_ = socket.SetKeepAlive(false) // it fails, like the rest, for one that is closed
		raw, _ := socket.SyscallConn()
		_ = raw.Control(func(fd uintptr) {
			if err := unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &dropAll); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestDatabaseHostVanishes(t *testing.T) {
	t.Parallel()
	d, tap := tapped(t, newPostgres(t, journal))
	reader := d.serve(journalTools + `query "nap" { sql = "select pg_sleep(60)::text from journal" }`)
	writer, napper := start(t, reader.plan), start(t, reader.plan)
	writer.gives("journal_insert", `{"row":{}}`, `{"id":1,"entry":null}`)
	reader.gives("journal_list", `{}`, `[{"id":1,"entry":null}]`)
	nap := napper.launch("nap", `{}`)
	d.comesToHold(`select count(*) `+sleepingBackends, "1")
	time.Sleep(1100 * time.Millisecond) // after which a write tries its connection first

	tap.vanish(t)
	d.exec(`delete from journal`) // so that a second nap is short
	// One call waits for an answer, one sends a request, and one finds its idle connection gone.
	read := reader.launch("journal_get_by_pk", `{"id":0}`)
	nap.ends("ok", "[]")
	read.ends("not-found")
	writer.gives("journal_insert", `{"row":{}}`, `{"id":2,"entry":null}`)
}
