package postgres

import (
	"net"
	"time"
)

// deadAfter is how long the database's host may acknowledge nothing. One that has
// lost its power or its address sends no reset, and by default the system would
// wait for minutes. A slow statement is not affected, since the host still answers.
const deadAfter = 10 * time.Second

var dialer = net.Dialer{
	KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: deadAfter / 2, Interval: deadAfter / 10, Count: 5},
	Control:         limitRetransmission,
}
