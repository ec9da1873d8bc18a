package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// statusFile, in a gateway's private folder, holds the secret loopback URL of its
	// status. A Unix socket would not do: its path cannot be as long as a state folder's.
	statusFile    = "status.url"
	statusTimeout = 5 * time.Second
)

// Status is what a gateway serves, and what is wrong with it.
type Status struct {
	PID               int             `json:"pid"`
	URL               string          `json:"url"`
	Started           time.Time       `json:"started"`
	CertificateExpiry time.Time       `json:"certificate_expiry,omitzero"`
	Releases          []ReleaseStatus `json:"releases"`
	// Stale lists how what is in force differs from the config and releases on disk.
	Stale []string `json:"stale"`
	// Faults lists what else keeps calls from being served.
	Faults []string `json:"faults"`
}

// ReleaseStatus is what runs for one release block.
type ReleaseStatus struct {
	Name     string         `json:"name"`
	Digest   string         `json:"digest,omitzero"` // of the manifest; empty if none is served
	Revision string         `json:"revision,omitzero"`
	Servers  []ServerStatus `json:"servers"`
}

// ServerStatus is how one server stands.
type ServerStatus struct {
	Name     string `json:"name"`
	URL      string `json:"url"`
	Tools    int    `json:"tools"`
	PID      int    `json:"pid,omitzero"` // zero while it is down
	Restarts int    `json:"restarts"`
}

// Healthy reports whether nothing is stale or at fault.
func (s *Status) Healthy() bool { return len(s.Stale) == 0 && len(s.Faults) == 0 }

// Status describes the gateway as it is now.
func (g *Gateway) Status() Status {
	status := Status{
		PID: os.Getpid(), URL: g.URL(), Started: g.started.UTC().Truncate(time.Second),
		CertificateExpiry: g.certificateExpiry(), Stale: g.unseenChanges(), Faults: g.table.Load().keyFileFaults(g.life),
	}
	for _, err := range g.stale() {
		status.Stale = append(status.Stale, err.Error())
	}
	for _, err := range g.serversDown() {
		status.Faults = append(status.Faults, err.Error())
	}
	if why := g.whyNotReady(); why != "" {
		status.Faults = append(status.Faults, why)
	}
	if g.certs != nil && status.CertificateExpiry.IsZero() {
		status.Faults = append(status.Faults, "no certificate has been issued yet; the gateway's log says why")
	} else if g.certs != nil && status.CertificateExpiry.Before(time.Now()) {
		status.Faults = append(status.Faults, "the certificate has expired")
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	for _, config := range g.config.Releases {
		r, d := ReleaseStatus{Name: config.Name.Value}, g.deployments[config.Name.Value]
		if d.serving != nil {
			r.Digest, r.Revision = d.serving.release.Digest, d.serving.release.Manifest.Build.Revision
		}
		for _, s := range d.servers() {
			health := s.process.currentHealth()
			r.Servers = append(r.Servers, ServerStatus{s.Name, status.URL + s.path(), len(s.Tools), health.pid, health.restarts})
		}
		status.Releases = append(status.Releases, r)
	}
	return status
}

func (g *Gateway) publishStatusURL() error {
	path, mux := "/"+rand.Text(), http.NewServeMux()
	mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
		_ = json.MarshalWrite(w, g.Status(), jsontext.AllowInvalidUTF8(true)) // a client that has gone needs no answer
	})
	g.reporter.http.Handler = mux
	return os.WriteFile(filepath.Join(g.private.Dir, statusFile), []byte(g.reporter.url()+path), 0o600)
}

// Statuses asks each gateway on this machine that runs with that state folder.
func Statuses(ctx context.Context, stateDir string) (all []Status, err error) {
	entries, err := os.ReadDir(stateDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), runPrefix) {
			continue
		}
		switch status, err := askStatus(ctx, filepath.Join(stateDir, entry.Name(), statusFile)); {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED):
			// It is still starting, or was killed, or runs on another machine.
		case err != nil:
			return nil, fmt.Errorf("a gateway does not answer: %w", err)
		default:
			all = append(all, status)
		}
	}
	return all, nil
}

func askStatus(ctx context.Context, file string) (status Status, err error) {
	url, err := os.ReadFile(file)
	if err != nil {
		return status, err
	}
	if !strings.HasPrefix(string(url), "http://127.0.0.1:") {
		return status, fs.ErrNotExist // it is being written
	}
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, string(url), nil)
	if err != nil {
		return status, err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return status, err
	}
	defer response.Body.Close() //nolint:errcheck // only read
	if response.StatusCode != http.StatusOK {
		return status, fs.ErrNotExist // another program has that port now
	}
	err = json.UnmarshalRead(response.Body, &status)
	return status, err
}
