//go:build !linux

package postgres

import "syscall"

// Elsewhere, a request that is never acknowledged ends at its call's timeout.
func limitRetransmission(string, string, syscall.RawConn) error { return nil }
