//go:build !unix

package gateway

import (
	"errors"
	"net"
	"os"
	"syscall"
)

var errPlatform = errors.New("the gateway needs Unix socket pairs; run it on Linux or macOS, or under WSL")

func socketPair() (ours net.Conn, theirs *os.File, err error) { return nil, nil, errPlatform }

func ownProcessGroup() *syscall.SysProcAttr { return nil }

func maxOpenFiles() int { return 0 }
