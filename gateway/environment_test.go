//go:build unix

package gateway

import (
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
