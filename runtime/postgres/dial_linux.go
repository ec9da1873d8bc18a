package postgres

import (
	"cmp"
	"syscall"

	"golang.org/x/sys/unix"
)

// limitRetransmission covers the time that data is on its way, when no keep-alive is sent.
func limitRetransmission(network, _ string, socket syscall.RawConn) error {
	if network == "unix" {
		return nil
	}
	var refused error
	err := socket.Control(func(fd uintptr) {
		refused = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(deadAfter.Milliseconds()))
	})
	return cmp.Or(err, refused)
}
