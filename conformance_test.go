package main

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"mcpdb/db/postgres/pgtest"
)

// conformanceExclusions are the suite's checks that cannot apply, as patterns for "scenario:check".
var conformanceExclusions = map[string][]string{
	"mcpdb serves tools, and no prompts, resources or completions": {
		"prompts-*:*", "resources-*:*", "sep-2164-resource-not-found:*", "completion-complete:*",
		"caching:*-prompts-*", "caching:*-resources-*", "caching:*-resource-*",
	},
	"a result is JSON text, never an image, a sound or a resource": {
		"tools-call-image:*", "tools-call-audio:*", "tools-call-embedded-resource:*", "tools-call-mixed-content:*",
	},
	"a call is one statement, which asks the client nothing and sends nothing before its result": {
		"elicitation-*:*", "input-required-result-*:*", "tools-call-elicitation:*", "tools-call-sampling:*",
		"tools-call-with-logging:*", "tools-call-with-progress:*", "logging-set-level:*",
		"server-stateless:sep-2575-server-rejects-undeclared-capability", "server-stateless:sep-2575-missing-capability-http-400",
		"server-stateless:sep-2575-http-server-no-independent-requests-on-stream", "server-stateless:sep-2575-server-no-log-without-loglevel",
	},
	"a binary's tools never change": {"server-stateless:sep-2575-server-sends-*-list-changed-on-subscription"},
	"there are no sessions, so that replicas need no affinity": {
		"server-sse-multiple-streams:server-sse-multiple-streams-session", "server-sse-polling:server-sse-polling-session",
	},
	"schemas keep to the subset that every client takes, without $defs or x-mcp-header": {
		"json-schema-2020-12:*", "http-custom-header-server-validation:*",
	},
}

var conformanceScenarios = map[string][]string{
	"2025-06-18": {"server-initialize", "ping", "tools-list", "tools-call-simple-text", "tools-call-error"},
	"2025-11-25": {"server-initialize", "ping", "tools-list", "tools-call-simple-text", "tools-call-error", "dns-rebinding-protection"},
	"2026-07-28": {
		"server-stateless", "tools-list", "tools-call-simple-text", "tools-call-error", "dns-rebinding-protection",
		"http-header-validation", "server-sse-multiple-streams", "caching",
	},
}

// nodeScript returns the path of a file of testdata/client, if there is a Node that can run it.
func nodeScript(t *testing.T, name string, leastNode int) string {
	t.Helper()
	version, _ := exec.CommandContext(t.Context(), "node", "-p", "parseInt(process.versions.node)").Output()
	if major, _ := strconv.Atoi(strings.TrimSpace(string(version))); major < leastNode {
		pgtest.Missing(t, "Node "+strconv.Itoa(leastNode)+" or later", "install it from conda-forge or nodejs.org")
	}
	if _, err := os.Stat("testdata/client/node_modules"); err != nil {
		pgtest.Missing(t, "the TypeScript SDK", `run "npm ci --prefix testdata/client"`)
	}
	script, err := filepath.Abs(filepath.Join("testdata/client", name))
	if err != nil {
		t.Fatal(err)
	}
	return script
}

func TestConformance(t *testing.T) {
	t.Parallel()
	suite := nodeScript(t, "node_modules/.bin/conformance", 22)
	w, _ := newWorkspace(t, "")
	w.write("main.hcl", `
		database "d" { url = "postgres://app@localhost/d" }
		server "suite" {
		  database = database.d
		  query "test_simple_text" { sql = "select 'simple' as text" }
		  query "test_error_handling" { sql = "select 1 / (n - 1) as n from generate_series(1, 1) n" }
		}
		gateway {
		  listen = "127.0.0.1:0"
		  release "main" {
		    path  = "dist"
		    trust = ["release.pub"]
		  }
		}
		account "suite" {
		  grant "suite" { tools = ["*"] }
		}`)
	w.run("sh", "-ec", "mcpdb lock; mcpdb keygen release; mcpdb build --key release.key")
	token := w.run("mcpdb", "token", "new", "suite")
	for name, endpoint := range map[string]string{
		"server":  w.serve(`url=(http\S+).*`, "dist/suite/suite", "http", "0"),
		"gateway": withToken(w, w.serve(`Serving (https\S+)`, "mcpdb", "gateway"), token),
	} {
		for revision, scenarios := range conformanceScenarios {
			t.Run(name+"/"+revision, func(t *testing.T) {
				results := t.TempDir()
				// It exits 1 for the scenarios that are excluded.
				output, _ := w.command("node", suite, "server", "--url", endpoint, "--suite", "all", "--spec-version", revision, "-o", results).CombinedOutput()
				passed := judgeConformance(t, results)
				for _, scenario := range scenarios {
					if passed[scenario] == 0 {
						t.Errorf("nothing passed in %s:\n%.2000s", scenario, output)
					}
				}
			})
		}
	}
}

// withToken adds the header that the suite has no way to send, and passes on all else as it is.
func withToken(w *workspace, endpoint, token string) string {
	target, err := url.Parse(endpoint)
	if err != nil {
		w.t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(read(w.t, filepath.Join(w.dir, ".mcpdb/ca.pem"))))
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL = target
			r.Out.Header.Set("Authorization", "Bearer "+token)
		},
	})
	w.t.Cleanup(proxy.Close)
	return proxy.URL + target.Path
}

// judgeConformance fails every check that neither passed nor is excluded, and counts each scenario's passes.
func judgeConformance(t *testing.T, results string) map[string]int {
	t.Helper()
	passed := map[string]int{}
	files, _ := filepath.Glob(filepath.Join(results, "*", "checks.json"))
	for _, file := range files {
		var checks []struct {
			ID     string `json:"id"`
			Status string `json:"status"`
			Error  string `json:"errorMessage"`
		}
		if err := json.Unmarshal([]byte(read(t, file)), &checks); err != nil {
			t.Fatal(err)
		}
		scenario := regexp.MustCompile(`^server-|-\d{4}-.{19}$`).ReplaceAllString(filepath.Base(filepath.Dir(file)), "")
		for _, check := range checks {
			switch name := scenario + ":" + check.ID; {
			case check.Status == "SUCCESS":
				passed[scenario]++
			case check.Status != "INFO" && !excluded(name):
				t.Errorf("%s %s: %s", check.Status, name, check.Error)
			}
		}
	}
	return passed
}

func excluded(check string) bool {
	for _, patterns := range conformanceExclusions {
		if slices.ContainsFunc(patterns, func(pattern string) bool { matched, _ := path.Match(pattern, check); return matched }) {
			return true
		}
	}
	return false
}
