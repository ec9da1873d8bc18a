//go:build linux

package faults

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"mcpdb/db/postgres/pgtest"
)

const gatewayHCL = `
gateway {
  listen       = %q
  admin_listen = %q
  drain { delay = "0s" }
  audit { max_file_bytes = %d }
  release "main" {
    path  = "edition%d"
    trust = ["release.pub"]
  }
}`

const accountsHCL = `
account "office" {
  grant "office" { tools = ["*"] }
}
account "url" {
  grant "portal" {
    tools            = ["*"]
    context_from_url = ["CUSTOMER"]
  }
}
account "jwt" {
  jwt {
    issuer          = "https://id.example.com"
    audience        = "mcpdb"
    public_key_file = "issuer.pem"
  }
  grant "portal" {
    tools               = ["*"]
    context_from_claims = { CUSTOMER = "sub" }
  }
}`

const ownAccountHCL = `
account %[1]q {
  grant "portal" {
    tools   = ["*"]
    context = { CUSTOMER = %[1]q }
  }
}`

const (
	customers    = 60 // as many as there are wallets
	passwordFile = "password"
	trailFiles   = ".mcpdb/audit/*.jsonl"
	maxFileBytes = 4 << 20
	// serversBackends ends a query about the servers' sessions.
	serversBackends = " from pg_stat_activity where application_name in ('mcpdb portal', 'mcpdb office')"
)

// caller is one way in, for one customer.
type caller struct {
	customer, path, token string
	wallet                int
}

// lab is a built project, its gateway, and a cluster behind a proxy.
type lab struct {
	t       *testing.T
	doing   string // for the message of a failure
	dir     string
	program string
	env     []string

	cluster *pgtest.Cluster
	db      *pgtest.Database
	proxy   *proxy

	address, admin string
	edition        int
	gateway        *gateway
	office         caller
	callers        []caller
}

func newLab(t *testing.T) *lab {
	l := &lab{t: t, doing: "starting", dir: t.TempDir(), program: filepath.Join(t.TempDir(), "mcpdb"), cluster: pgtest.NewCluster(t)}
	l.output(exec.CommandContext(t.Context(), "go", "build", "-o", l.program, "mcpdb"))
	l.must(os.CopyFS(l.dir, os.DirFS("testdata")))

	var err error
	l.db, err = l.cluster.CreateDatabase(t.Context())
	l.must(err)
	l.must(l.db.Exec(t.Context(), l.read("schema.sql")))
	address, err := url.Parse(l.db.URL)
	l.must(err)
	l.proxy = startProxy(t, address.Host)
	address.Host, address.RawQuery = l.proxy.listener.Addr().String(), "sslmode=disable&connect_timeout=2"
	l.write(passwordFile, l.db.Password)
	// The user's own settings could send the load to a real database.
	l.env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "MCPDB") || strings.HasPrefix(setting, "DB_PASS")
	})
	l.env = append(l.env, "MCPDB_DATABASE_URL="+address.String(), "DB_PASS_FILE="+l.path(passwordFile))

	l.run("lock")
	l.run("keygen", "release")
	l.run("build", "--key", "release.key", "--out", "edition0")
	l.write("servers.hcl", strings.Replace(l.read("servers.hcl"), "Edition 1", "Edition 2", 1))
	l.run("build", "--key", "release.key", "--out", "edition1")
	l.address, l.admin = l.freeAddress(), l.freeAddress()
	l.configure()
	l.enrol()
	l.startGateway()
	return l
}

func (l *lab) configure() {
	l.write("gateway.hcl", fmt.Sprintf(gatewayHCL, l.address, l.admin, maxFileBytes, l.edition))
}

// enrol makes the callers. A few have a token of their own, and the rest are named in the URL or by a JWT.
func (l *lab) enrol() {
	const withOwnToken = 6
	public, private, err := ed25519.GenerateKey(nil)
	l.must(err)
	der, err := x509.MarshalPKIXPublicKey(public)
	l.must(err)
	l.write("issuer.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})))
	issuer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: private}, nil)
	l.must(err)

	l.write("accounts.hcl", accountsHCL)
	l.office = caller{customer: "office", path: "/mcp/office", token: l.run("token", "new", "office")}
	shared := l.run("token", "new", "url")
	for i := range customers {
		c := caller{customer: fmt.Sprint("customer-", i), path: "/mcp/portal", wallet: i}
		switch {
		case i < withOwnToken:
			l.write(c.customer+".hcl", fmt.Sprintf(ownAccountHCL, c.customer))
			c.token = l.run("token", "new", c.customer)
		case i%2 == 0:
			c.path, c.token = c.path+"?CUSTOMER="+c.customer, shared
		default:
			expires := time.Now().Add(*length + time.Hour).Unix()
			signed, err := issuer.Sign(fmt.Appendf(nil, `{"iss":"https://id.example.com","aud":"mcpdb","sub":%q,"exp":%d}`, c.customer, expires))
			l.must(err)
			c.token, err = signed.CompactSerialize()
			l.must(err)
		}
		l.callers = append(l.callers, c)
	}
}

func (l *lab) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(l.t.Context(), l.program, args...)
	cmd.Dir, cmd.Env = l.dir, l.env
	return cmd
}

func (l *lab) run(args ...string) string { return l.output(l.command(args...)) }

func (l *lab) output(cmd *exec.Cmd) string {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		l.t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

// value returns the one value of a query. It waits for a database that is recovering.
func (l *lab) value(sql string) (found string) {
	l.t.Helper()
	l.await("the database answers "+sql, func() bool {
		rows, err := l.db.Query(l.t.Context(), sql)
		if len(rows) > 0 {
			found = rows[0][0]
		}
		return err == nil && len(rows) > 0
	})
	return found
}

func (l *lab) exec(sql string) {
	l.t.Helper()
	l.must(l.db.ExecAdmin(l.t.Context(), sql))
}

func (l *lab) await(what string, happened func() bool) {
	l.t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			log := l.read(logFile)
			l.t.Fatalf("%s: waited in vain until %s. The gateway's log ends:\n%s", l.doing, what, log[max(0, len(log)-4000):])
		}
	}
}

func (l *lab) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatalf("%s: %v", l.doing, err)
	}
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

func (l *lab) read(name string) string {
	text, err := os.ReadFile(l.path(name))
	l.must(err)
	return string(text)
}

// write replaces a file in one step, as a secret store does.
func (l *lab) write(name, text string) {
	l.must(os.WriteFile(l.path("new"), []byte(text), 0o600))
	l.must(os.Rename(l.path("new"), l.path(name)))
}

func (l *lab) freeAddress() string {
	port, err := pgtest.FreePort()
	l.must(err)
	return fmt.Sprint("127.0.0.1:", port)
}
