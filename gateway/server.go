package gateway

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"mcpdb/compiler/release"
	"mcpdb/hcl"
	"mcpdb/runtime/link"
	"mcpdb/runtime/metrics"
)

const routePrefix = "/mcp/"

// server is one server of a verified release. Its process may have served an earlier one.
type server struct {
	*release.Server
	release   *release.Release
	auditArgs []string
	process   *process
	metrics   *metrics.Server
}

// path returns the fullest URL path at which s answers.
func (s *server) path() string {
	if s.Owner == "" {
		return routePrefix + s.Name
	}
	return routePrefix + s.Owner + "/" + s.Name
}

// splitRoute takes apart /mcp/SERVER and /mcp/OWNER/SERVER.
func splitRoute(path string) (owner, name string) {
	route := strings.TrimPrefix(path, routePrefix)
	if owner, name, found := strings.Cut(route, "/"); found && owner != "" {
		return owner, name
	}
	return "", route
}

func findServer(servers []*server, name string) *server {
	if i := slices.IndexFunc(servers, func(s *server) bool { return s.Name == name }); i >= 0 {
		return servers[i]
	}
	return nil
}

// verifyRelease checks a release, and that it is one that its block allows and this gateway can run.
func verifyRelease(config *hcl.Release) (*release.Release, error) {
	if len(config.Trust) == 0 { // see [hcl.Project.Narrow]
		return nil, errors.New("its block has been edited, so no key is trusted until the config loads")
	}
	trust, err := release.ReadPublicKeys(config.Trust)
	if err != nil {
		return nil, err
	}
	r, err := release.Verify(config.Path, trust)
	if err != nil {
		return nil, err
	}
	const here = runtime.GOOS + "/" + runtime.GOARCH
	switch build := r.Manifest.Build; {
	case config.Digest != "" && config.Digest != r.Digest:
		return nil, fmt.Errorf(`the manifest in %s has the digest %s, and "digest" allows only %s`, r.Dir, r.Digest, config.Digest)
	case build.Target != here:
		return nil, fmt.Errorf("%s is built for %s; build it for %s, where this gateway runs", r.Dir, build.Target, here)
	case build.Link > link.Version:
		return nil, fmt.Errorf("%s speaks link version %d, and this gateway %d; upgrade mcpdb", r.Dir, build.Link, link.Version)
	case build.Link < link.Version:
		return nil, fmt.Errorf("%s speaks link version %d, and this gateway %d; build it again with this mcpdb", r.Dir, build.Link, link.Version)
	}
	return r, nil
}

func (g *Gateway) newServer(r *release.Release, s *release.Server) (*server, error) {
	text, err := r.ReadFile(s.Plan)
	if err != nil {
		return nil, err
	}
	var plan struct { // the rest, with every schema and statement, is not needed
		Server struct {
			AuditArgs []string `json:"audit_args"`
		} `json:"server"`
	}
	if err := json.Unmarshal(text, &plan); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Plan, err)
	}
	var tools []metrics.Tool
	for _, target := range s.Targets {
		tools = append(tools, metrics.Tool{Name: target.Tool, Object: target.Object, Type: target.Type})
	}
	return &server{Server: s, release: r, auditArgs: plan.Server.AuditArgs, metrics: g.telemetry.Server(s.Name, tools)}, nil
}
