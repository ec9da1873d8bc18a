//go:build !linux

package gateway

import "net"

func ignoreNewConnections(*net.TCPListener) bool { return false }
