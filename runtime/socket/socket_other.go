//go:build !linux || race

package socket

import "net"

// Direct returns conn as it is. The race detector needs to see the ordinary calls.
func Direct(conn net.Conn) net.Conn { return conn }
