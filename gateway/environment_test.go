//go:build unix

package gateway

import (
	"fmt"
	"slices"
	"testing"

	"mcpdb/compiler/release"
	"mcpdb/hcl"
)

func TestOnlyOracleServersFindItsClient(t *testing.T) {
	t.Setenv("LD_LIBRARY_PATH", "/opt/instantclient")
	for engine, want := range map[string]bool{"oracle": true, "postgres": false} {
		env, _ := environment(&release.Server{Engine: engine}, new(hcl.Release))
		wantEqual(t, engine+" gets the path", want, slices.Contains(env, "LD_LIBRARY_PATH=/opt/instantclient"))
	}
}

func TestApplyEnvironment(t *testing.T) {
	t.Setenv("MCPDB_LISTEN", ":9443")
	t.Setenv("MCPDB_STATE_DIR", "/data")
	var config hcl.Gateway
	check(t, ApplyEnvironment(&config))
	wantEqual(t, "config", hcl.Gateway{Listen: ":9443", StateDir: "/data"}, config)
	wantText(t, fmt.Sprint(ApplyEnvironment(&hcl.Gateway{TLS: hcl.TLS{Off: true}})), "MCPDB_LISTEN: Without TLS")
	t.Setenv("MCPDBWIZARD_MCP_PER_CALLER_RATE_LIMIT", "5")
	wantText(t, fmt.Sprint(ApplyEnvironment(&config)), "MCPDBWIZARD_MCP_PER_CALLER_RATE_LIMIT is not supported", `"rate"`)
}
