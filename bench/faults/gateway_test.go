//go:build linux

package faults

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

const logFile = "gateway.log"

// gateway is one run of "mcpdb gateway".
type gateway struct {
	*exec.Cmd
	log *os.File
}

func (l *lab) startGateway() {
	log, err := os.OpenFile(l.path(logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	l.must(err)
	g := &gateway{l.command("gateway"), log}
	g.Stderr = struct{ io.Writer }{log} // through a pipe, which a limit on the size of files does not stop
	g.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	l.must(g.Start())
	l.t.Cleanup(func() { _ = g.Wait() }) // the test's context has killed it, if it still ran
	l.gateway = g
	l.await("the gateway is ready", func() bool { return l.probe("/readyz") == "ok\n" })
}

// endGateway returns how the gateway exited, once its servers have gone too.
func (l *lab) endGateway(signal syscall.Signal) error {
	servers := []int{l.server("portal"), l.server("office")}
	l.must(l.gateway.Process.Signal(signal))
	err := l.gateway.Wait()
	l.must(l.gateway.log.Close())
	for _, pid := range servers {
		l.await("the gateway's servers have ended", func() bool { return !running(pid) })
	}
	return err
}

func (l *lab) stopGateway() { l.must(l.endGateway(syscall.SIGTERM)) }

// server waits until the gateway has just one child of that name, and returns its process id.
func (l *lab) server(name string) int {
	var found []int
	l.await("one process serves "+name, func() bool {
		found = nil
		processes, _ := filepath.Glob("/proc/[0-9]*") // fails only on a malformed pattern
		for _, dir := range processes {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			if s := status(pid); s["PPid"] == strconv.Itoa(l.gateway.Process.Pid) && s["Name"] == name {
				found = append(found, pid)
			}
		}
		return len(found) == 1
	})
	return found[0]
}

// status returns the first word of each field of proc_pid_status(5), and nothing for a process that has gone.
func status(pid int) map[string]string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	fields := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 1 {
			fields[strings.TrimSuffix(words[0], ":")] = words[1]
		}
	}
	return fields
}

func running(pid int) bool {
	state := status(pid)["State"]
	return state != "" && state != "Z"
}

// probe returns a page of the admin port, or why it cannot.
func (l *lab) probe(path string) string {
	response, err := http.Get("http://" + l.admin + path)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

// metric adds up the series whose name and labels hold all the parts.
func (l *lab) metric(parts ...string) (sum float64) {
series:
	for line := range strings.Lines(l.probe("/metrics")) {
		for _, part := range parts {
			if line[0] == '#' || !strings.Contains(line, part) {
				continue series
			}
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
		l.must(err)
		sum += value
	}
	return sum
}

// raises does something, and waits until a metric has risen.
func (l *lab) raises(do func(), parts ...string) {
	before := l.metric(parts...)
	do()
	l.await(fmt.Sprint(parts, " rises"), func() bool { return l.metric(parts...) > before })
}

func (l *lab) tlsConfig() *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(l.read(".mcpdb/ca.pem")))
	return &tls.Config{RootCAs: roots}
}
