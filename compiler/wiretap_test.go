package compiler_test

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// wiretap is a TCP proxy in front of a test database. It counts round trips and
// cuts connections.
type wiretap struct {
	// trips counts the times that a client spoke after the database had.
	trips atomic.Int64
	// marked counts the requests that hold tapMark.
	marked atomic.Int64
	// cut is what happens to the next of those.
	cut atomic.Int32

	mu      sync.Mutex
	clients []net.Conn
}

// tapMark is an argument that tells a request from the others on the wire.
const tapMark = "tap-mark"

const (
	cutNothing      int32 = iota
	cutRequest            // the database hears none of it
	cutBeforeCommit       // it hears the statement, but not the commit
	cutReply              // it hears all, and its answer is lost
)

// tapped returns d as it is reached through a new wiretap.
func tapped(t *testing.T, d *database) (*database, *wiretap) {
	t.Helper()
	address, err := url.Parse(d.url)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	tap, target := new(wiretap), address.Host
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go tap.relay(client, target)
		}
	}()
	address.Host, address.RawQuery = listener.Addr().String(), "sslmode=disable"
	through := *d
	through.url = address.String()
	return &through, tap
}

func (w *wiretap) relay(client net.Conn, target string) {
	defer func() { _ = client.Close() }()
	backend, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	w.mu.Lock()
	w.clients = append(w.clients, client)
	w.mu.Unlock()

	var answered, deaf atomic.Bool
	go func() {
		defer func() { _ = backend.Close() }()
		eachRead(client, func(request []byte) bool {
			if answered.Swap(false) {
				w.trips.Add(1)
			}
			cut := cutNothing
			if bytes.Contains(request, []byte(tapMark)) {
				w.marked.Add(1)
				cut = w.cut.Swap(cutNothing)
			}
			switch cut {
			case cutRequest:
				return false
			case cutBeforeCommit:
				const syncMessage = "S\x00\x00\x00\x04" // which commits a statement that has no block
				request, _, _ = bytes.Cut(bytes.TrimSuffix(request, []byte(syncMessage)), []byte("commit"))
			}
			deaf.Store(cut != cutNothing)
			_, err := backend.Write(request)
			return err == nil && cut != cutBeforeCommit
		})
	}()
	eachRead(backend, func(reply []byte) bool {
		if deaf.Load() {
			return false
		}
		answered.Store(true)
		_, err := client.Write(reply)
		return err == nil
	})
}

func eachRead(conn net.Conn, handle func([]byte) (more bool)) {
	buffer := make([]byte, 64<<10)
	for {
		if n, err := conn.Read(buffer); err != nil || !handle(buffer[:n]) {
			return
		}
	}
}

// hangUp closes every connection without a word from the database, as a firewall might.
func (w *wiretap) hangUp() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, client := range w.clients {
		_ = client.Close()
	}
}
