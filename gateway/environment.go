package gateway

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"mcpdb/compiler/release"
	"mcpdb/hcl"
)

// ApplyEnvironment lets MCPDB_LISTEN and MCPDB_STATE_DIR replace those settings,
// so that one project serves on a laptop and in a container. config may be nil.
func ApplyEnvironment(config *hcl.Gateway) error {
	if config == nil {
		return nil
	}
	if dir := os.Getenv("MCPDB_STATE_DIR"); dir != "" {
		var err error
		if config.StateDir, err = filepath.Abs(dir); err != nil {
			return fmt.Errorf("MCPDB_STATE_DIR: %w", err)
		}
	}
	if address := os.Getenv("MCPDB_LISTEN"); address != "" {
		if err := config.SetListen(address); err != nil {
			return fmt.Errorf("MCPDB_LISTEN: %w", err)
		}
	}
	// To ignore one of these would be to drop a limit that the operator believes in.
	for _, v := range [][2]string{{"MCPDBWIZARD_MCP_PER_CALLER_RATE_LIMIT", "rate"}, {"MCPDBWIZARD_MCP_PER_CALLER_BURST", "burst"}} {
		if os.Getenv(v[0]) != "" {
			return fmt.Errorf("%s is not supported; unset it, and give each grant block a %q", v[0], v[1])
		}
	}
	return nil
}

// commonVariables go to every server. None of them holds a secret.
var commonVariables = []string{"GOGC", "GOMAXPROCS", "GOMEMLIMIT", "SSL_CERT_DIR", "SSL_CERT_FILE", "TMPDIR", "TZ"}

// clientVariables go to the servers of one engine, to find its client library and
// that library's settings. They hold no secret either.
var clientVariables = map[string][]string{"oracle": {"DYLD_LIBRARY_PATH", "LD_LIBRARY_PATH", "ORACLE_HOME", "TNS_ADMIN"}}

// environment returns all that s may see of the gateway's environment, and the
// names of the variables that it asks for and its release block withholds.
func environment(s *release.Server, config *hcl.Release) (env, withheld []string) {
	env = []string{} // nil would pass on everything
	harmless := slices.Concat(commonVariables, clientVariables[s.Engine])
	for _, name := range slices.Concat(harmless, s.Env) {
		switch value, set := os.LookupEnv(name); {
		case !set:
		case slices.Contains(harmless, name) || listed(config.Env, name):
			env = append(env, name+"="+value)
		default:
			withheld = append(withheld, name)
		}
	}
	return env, withheld
}

// listed reports whether a list allows name. One that was not given allows all.
func listed(list *hcl.Located[[]string], name string) bool {
	return list == nil || slices.Contains(list.Value, name)
}
