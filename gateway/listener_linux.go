package gateway

import (
	"net"

	"golang.org/x/sys/unix"
)

// ignoreNewConnections has the system drop the first packet of each new
// connection, and reports whether it does. Handshakes under way still finish.
func ignoreNewConnections(l *net.TCPListener) (ok bool) {
	const flagsOffset, syn = 13, 0x02 // in the TCP header
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: flagsOffset},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: syn, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
		{Code: unix.BPF_RET | unix.BPF_K, K: ^uint32(0)},
	}
	raw, err := l.SyscallConn()
	return err == nil && raw.Control(func(fd uintptr) {
		program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		ok = unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &program) == nil
	}) == nil && ok
}
