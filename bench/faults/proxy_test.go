//go:build linux

package faults

import (
	"bytes"
	"encoding/binary"
	"net"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
)

// proxy stands between the servers and PostgreSQL, and can break what passes.
type proxy struct {
	listener net.Listener
	database string
	trap     atomic.Pointer[trap]
	// A connection is silent for good if its number is at most silentUpTo, which
	// follows opened for as long as there is a partition.
	opened, silentUpTo atomic.Int64
	partitioned        atomic.Bool
	swallowed          atomic.Int64 // bytes
}

// trap cuts the connection of the next write whose reference matches.
type trap struct {
	refs        *regexp.Regexp
	afterCommit bool
	caught      chan string
}

func startProxy(t *testing.T, database string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	p := &proxy{listener: listener, database: database}
	go func() {
		for {
			server, err := listener.Accept()
			if err != nil {
				return
			}
			number := p.opened.Add(1)
			if p.partitioned.Load() {
				p.silentUpTo.Store(number)
			}
			go p.carry(server, number)
		}
	}()
	return p
}

func (p *proxy) carry(server net.Conn, number int64) {
	defer server.Close() //nolint:errcheck // either end may have gone
	database, err := net.Dial("tcp", p.database)
	if err != nil {
		return
	}
	silent := func() bool { return number <= p.silentUpTo.Load() }
	var awaitingCommit atomic.Bool
	var replies sync.WaitGroup
	defer replies.Wait()
	defer database.Close() //nolint:errcheck // either end may have gone

	replies.Go(func() {
		eachRead(database, func(data []byte) bool {
			if awaitingCommit.Load() {
				return !bytes.HasSuffix(data, []byte(readyForQuery))
			}
			return silent() || send(server, data)
		})
		if !silent() {
			_ = server.Close()
		}
	})
	eachRead(server, func(data []byte) bool {
		if silent() {
			p.swallowed.Add(int64(len(data)))
			return true
		}
		trap := p.trap.Load()
		if trap == nil {
			return send(database, data)
		}
		ref := trap.refs.Find(data)
		if ref == nil || !p.trap.CompareAndSwap(trap, nil) {
			return send(database, data)
		}
		trap.caught <- string(ref)
		if trap.afterCommit {
			awaitingCommit.Store(true)
			return send(database, data)
		}
		send(database, throughExecute(data, bytes.Index(data, ref)))
		return false
	})
}

// readyForQuery is PostgreSQL's last message once a transaction has ended.
const readyForQuery = "Z\x00\x00\x00\x05I"

// throughExecute returns the messages up to the first Execute after offset. The
// write then runs, and neither COMMIT nor Sync follows.
func throughExecute(messages []byte, offset int) []byte {
	for start := 0; ; {
		end := start + 1 + int(binary.BigEndian.Uint32(messages[start+1:]))
		if messages[start] == 'E' && start > offset {
			return messages[:end]
		}
		start = end
	}
}

// eachRead goes on until the connection ends or use returns false.
func eachRead(conn net.Conn, use func([]byte) bool) {
	buffer := make([]byte, 64<<10)
	for {
		if n, err := conn.Read(buffer); err != nil || !use(buffer[:n]) {
			return
		}
	}
}

func send(conn net.Conn, data []byte) bool {
	_, err := conn.Write(data)
	return err == nil
}
