package gateway

import (
	"errors"
	"net"
	"testing"
	"time"
)

func TestBacklogIsServedWhileNewConnectionsAreIgnored(t *testing.T) {
	l, err := listen(t.Context(), "127.0.0.1:0", 10)
	check(t, err)
	defer l.Close() //nolint:errcheck // only a test's
	waiting, err := net.Dial("tcp", l.Addr().String())
	check(t, err)
	wantEqual(t, "the filter is set", true, ignoreNewConnections(l.TCPListener))

	_, err = (&net.Dialer{Timeout: 100 * time.Millisecond}).DialContext(t.Context(), "tcp", l.Addr().String())
	wantEqual(t, "a new connection fails", true, err != nil)

	accepted, err := l.Accept()
	check(t, err)
	_, err = waiting.Write([]byte{1})
	check(t, err)
	_, err = accepted.Read(make([]byte, 1))
	check(t, errors.Join(err, accepted.Close(), waiting.Close()))
}
