package postgres

import (
	"context"
	"net"
	"time"

	"mcpdb/runtime/socket"
)

// deadAfter is how long the database's host may acknowledge nothing. One that has
// lost its power or its address sends no reset, and by default the system would
// wait for minutes. A slow statement is not affected, since the host still answers.
const deadAfter = 10 * time.Second

var dialer = net.Dialer{
	KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: deadAfter / 2, Interval: deadAfter / 10, Count: 5},
	Control:         limitRetransmission,
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return socket.Direct(conn), nil
}
