package server

import (
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpdb/runtime/tool"
)

var signed = tool.Server{
	Pool:   tool.Pool{MaxSize: 10, MaxWait: 5000, MinIdle: 4, IdleTimeout: 300_000},
	Limits: tool.Limits{MaxRows: 1000, MaxRequestBytes: 4096, Timeout: 30_000, Rate: 20},
}

func setUp(definition tool.Server, port string, environ ...string) (*Setup, error) {
	return newSetup(&definition, nil, environ, port, newLog(io.Discard))
}

func TestVariablesSetLimitsAndPool(t *testing.T) {
	s, err := setUp(signed, "0", "PATH=/bin", "MCP_TIMEOUT=1", "MCP_CONTEXT_A=1", "MCP_HTTP_TOKEN=", "MCP_AUDIT_SINK= ",
		"MCP_MAX_REQUEST_BYTES=4096\r", "DAO_QUERY_TIMEOUT_SECONDS= 1.5", "MCP_RATE_LIMIT=0.25", "MCP_RATE_BURST=20",
		"DAO_POOL_MAX_SIZE=3", "DAO_POOL_MAX_WAIT_MS=30000", "DAO_POOL_IDLE_TIMEOUT_MS=0", "DAO_POOL_ON_RETURN=commit", "DAO_POOL_VALIDATE_ON_BORROW=false")
	if err != nil {
		t.Fatal(err)
	}
	want := &tool.Server{
		Pool:   tool.Pool{MaxSize: 3, MaxWait: 30_000, MinIdle: 3},
		Limits: tool.Limits{MaxRows: 1000, MaxRequestBytes: 4096, Timeout: 1500, Rate: 0.25, Burst: 20},
	}
	if diff := cmp.Diff(want, s.Definition); diff != "" {
		t.Errorf("the definition (-want +got):\n%s", diff)
	}
}

func TestBadVariablesStopStartUp(t *testing.T) {
	for variable, want := range map[string]string{
		"MCP_MAX_REQUEST_BYTES=4097":                "can only tighten the limit that this server was built with, 4096; lower it, or raise max_request_bytes",
		"DAO_QUERY_TIMEOUT_SECONDS=31":              "built with, 30; lower it, or raise timeout",
		"DAO_QUERY_TIMEOUT_SECONDS=0":               "must be a number of seconds, above 0",
		"DAO_QUERY_TIMEOUT_SECONDS=30s":             "must be a number of seconds",
		"MCP_RATE_LIMIT=20.5":                       "raise rate",
		"MCP_RATE_LIMIT=NaN":                        "must be a number of calls a second",
		"MCP_RATE_BURST=21":                         "raise rate",
		"MCP_RATE_LIMT=1":                           "The nearest is MCP_RATE_LIMIT",
		"MCP_ALLOWED_ORIGIN=hunter2":                "The nearest is MCP_ALLOWED_ORIGINS",
		"DAO_POOL_MAX_SIZE=0":                       "must be a whole number from 1 to 10000",
		"DAO_POOL_MIN_IDLE=11":                      "must be a whole number from 0 to 10;",
		"DAO_POOL_MAX_WAIT_MS=-1":                   "must be a whole number from 1",
		"DAO_POOL_ON_RETURN=ROLLBACK":               "can only be COMMIT",
		"MCP_HTTP_HOST=*":                           `authenticates no one; add "token {}" or "oauth {}"`,
		"MCP_HTTP_HOST=::":                          "authenticates no one",
		"MCP_HTTP_HOST=localhost.example.com":       "authenticates no one",
		"MCP_HTTP_HOST=127.0.0.1:8080":              "without a port",
		"MCP_ALLOW_UNAUTHENTICATED_EXPOSURE=please": "must be YES or NO",
		"MCP_ALLOWED_ORIGINS=app.example.com":       "is not an origin",
		"MCP_ALLOWED_ORIGINS=,":                     "lists nothing",
		"MCP_ALLOWED_HOSTS=https://example.com":     "without schemes or ports",
		"MCP_HTTP_TOKEN=hunter2":                    `add "token {}" to its server block`,
		"MCP_OAUTH_ISSUER=https://id.example.com":   `add "oauth {}"`,
		"MCP_TLS_KEYSTORE_PASSWORD=hunter2":         `add "tls {}"`,
		"MCP_METRICS_PORT=9464":                     `add "metrics {}"`,
		"MCP_AUDIT_LEVEL=all":                       "must be names or values",
		"MCP_AUDIT_LEVEL=values":                    "set MCP_AUDIT_FILE_DIR too",
		"MCP_AUDIT_SPLUNK_TOKEN=hunter2":            "is not supported; unset it and set MCP_AUDIT_FILE_DIR",
		"MCPDBWIZARD_MCP_PER_CALLER_BURST=5":        "is not supported; unset it and set a rate in each grant",
	} {
		name, _, _ := strings.Cut(variable, "=")
		_, err := setUp(signed, "0", variable)
		if err == nil || !strings.HasPrefix(err.Error(), name) || !strings.Contains(err.Error(), want) || strings.ContainsAny(err.Error(), "\n") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v, want one message with %q", variable, err, want)
		}
	}
	if _, err := setUp(tool.Server{}, "", "MCP_RATE_BURST=5", "DAO_POOL_MAX_SIZE=many"); err == nil || !regexp.MustCompile(`without a rate.*\nDAO_POOL_MAX_SIZE`).MatchString(err.Error()) {
		t.Errorf("two mistakes gave %v", err)
	}
}

func TestExposure(t *testing.T) {
	for _, tt := range []struct {
		parts       tool.Parts
		allow, want string
	}{
		{tool.Parts{Token: true}, "", ":80"},
		{tool.Parts{OAuth: &tool.OAuth{}}, "no", ":80"},
		{tool.Parts{}, "yes", ":80"},
		{tool.Parts{}, "1", ":80"},
		{tool.Parts{}, "false", ""},
		{tool.Parts{TLS: &tool.TLS{}}, "", ""},
	} {
		s, err := setUp(tool.Server{Parts: tt.parts}, "80", "MCP_HTTP_HOST=*", "MCP_ALLOW_UNAUTHENTICATED_EXPOSURE="+tt.allow)
		if (err != nil) != (tt.want == "") || err == nil && s.web.address != tt.want {
			t.Errorf("%+v with %q listens on %q, with the error %v", tt.parts, tt.allow, s.web.address, err)
		}
	}
}

func TestStdioIgnoresWhatIsOnlyForHTTP(t *testing.T) {
	if _, err := setUp(signed, "", "MCP_HTTP_HOST=*", "MCP_OAUTH_CALLBACK_PORT=1"); err != nil {
		t.Error(err)
	}
}

func TestNoEnvironmentLoosensALimit(t *testing.T) {
	random, accepted := rand.New(rand.NewPCG(3, 4)), 0
	texts := []string{"", "", "1", "2", "7", "20", "0", "-1", "0.0001", "1e-320", "30", "20.01", "4096", "1e9", "1e400", "Inf", "NaN", "0x10", "1_0", "none", "99999999999999999999"}
	for range 20_000 {
		var environ []string
		for _, name := range []string{"MCP_MAX_REQUEST_BYTES", "DAO_QUERY_TIMEOUT_SECONDS", "MCP_RATE_LIMIT", "MCP_RATE_BURST"} {
			environ = append(environ, name+"="+texts[random.IntN(len(texts))])
		}
		e, got, most := newEnvironment(environ), signed.Limits, signed.Limits
		if e.tighten(&got); e.err() != nil {
			continue
		}
		accepted++
		if got.MaxRequestBytes < 1 || got.MaxRequestBytes > most.MaxRequestBytes || got.Timeout < 1 || got.Timeout > most.Timeout ||
			got.Rate <= 0 || got.Rate > most.Rate || got.Bucket() < 1 || got.Bucket() > most.Bucket() {
			t.Fatalf("%q gave %+v", environ, got)
		}
	}
	if accepted < 100 {
		t.Errorf("only %d environments were accepted", accepted)
	}
}

// The variables come from the runtime's source, so that one read in any package is found.
func TestManualListsEveryVariable(t *testing.T) {
	manual, err := os.ReadFile("../../docs/servers.md")
	if err != nil {
		t.Fatal(err)
	}
	var listed string
	for _, row := range regexp.MustCompile(`(?m)^\|[^|]*`).FindAll(manual, -1) {
		listed += string(row)
	}
	read, found := regexp.MustCompile(`"((?:MCP|DAO|DB)\w*_\w+)"|(?:Getenv|LookupEnv)\("(\w+)"`), 0
	err = filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range read.FindAllStringSubmatch(string(source), -1) {
			name, end := match[1]+match[2], "`"
			if strings.HasSuffix(name, "_") || isFamilyPrefix(name) {
				end = ""
			}
			if found++; !strings.Contains(listed, "`"+name+end) {
				t.Errorf("%s reads %s, which has no row in docs/servers.md", path, name)
			}
		}
		return err
	})
	if err != nil || found < 50 {
		t.Errorf("found %d variables, and the error %v", found, err)
	}
}

func isFamilyPrefix(name string) bool {
	return slices.ContainsFunc(families, func(f family) bool { return f.prefix == name && !slices.Contains(f.names, name) })
}
