package wizard_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcpdb/hcl"
)

func TestAddresses(t *testing.T) {
	const jdbc = "DAO_CONNECTION_NAME=jdbc:"
	for settings, want := range map[string]string{
		"":                                       "oracle://app@db:1521/PDB",
		"ORACLE_SID=ORCL\nPORT=1600":             "oracle://app@db:1600?sid=ORCL",
		"HOSTNAME=::1":                           "oracle://app@[::1]:1521/PDB",
		"DB_PRODUCT=POSTGRESQL\nORACLE_SID=a b":  "postgres://app@db:5432/a%20b",
		jdbc + "oracle:thin:RUN/p@//h:1/svc.x":   "oracle://RUN@h:1/svc.x",
		jdbc + "oracle:thin:RUN/p@h:1:ORCL":      "oracle://RUN@h:1?sid=ORCL",
		jdbc + "oracle:thin:@tcps://h:2484/svc":  "oracle://app@h:2484/svc?protocol=tcps",
		jdbc + "oracle:oci:C##RUN/p@PROD":        "oracle://C%23%23RUN@PROD",
		jdbc + "postgresql://h/d":                "postgres://app@h/d",
		jdbc + "postgresql://h:1/d?ssl=true":     "postgres://app@h:1/d?sslmode=verify-full",
		jdbc + "postgresql://h/d?user=a%40b&x=1": "postgres://a%40b@h/d",
		jdbc + "postgresql://h/d?currentSchema=s&sslmode=require&ssl=true": "postgres://app@h/d?search_path=s&sslmode=require",
	} {
		server, _ := importOne(t, oracleLogin+settings+"\n")
		equal(t, want, server.Database.URL.Value)
	}
}

func TestNoPasswordGetsOut(t *testing.T) {
	const jdbc = "DAO_CONNECTION_NAME=jdbc:"
	for _, password := range []string{"SECRET1", "SECRET@SECRET", "1/SECRET:2", "SECRET&SECRET=SECRET", "SECRET?a=SECRET", `"SECRET @"`, "%SECRET", `SECRET\u00`} {
		for _, template := range []string{
			"PASS=PW", "=PW", "PW", "USER=app/PW", "HOSTNAME=app:PW@db", "ORACLE_SID=app/PW@ORCL", "DAO_CONNECTION_NAME=PW", "DB_PASSWORD=PW",
			"PASS=PW\nMCP_INSTRUCTIONS=Log on with PW.", "PASS=PW\nSQL_FILENAME_0=q.sql\nSQL_TEXT_0=select link('PW') from dual",
			jdbc + "oracle:thin:app/PW@//h:1/s", jdbc + "oracle:thin:app/PW@(DESCRIPTION=(HOST=h))", jdbc + "oracle:thin:app/PW@",
			jdbc + "oracle:thin:@//h/s?user=app&password=PW", jdbc + "oracle:thin:app/x@//h/s?wallet_password=PW",
			jdbc + "postgresql://h/d?user=app&password=PW", jdbc + "postgresql://h/d?password=PW&user=app", jdbc + "postgresql://app:PW@h/d",
			jdbc + "postgresql://h/d?sslpassword=PW", jdbc + "postgresql://h/d?user=app;password=PW", jdbc + "postgresql://h/d;password=PW",
			jdbc + "mysql://h/d?password=PW",
		} {
			if template == "PW" && strings.ContainsAny(password, "=:") {
				continue // that is a key with a value
			}
			f := newFolders(t)
			line := strings.ReplaceAll(template, "PW", password)
			report, err := f.try("s.pb2", oracleLogin+line+"\n")
			output := fmt.Sprint(report, err)
			if err == nil {
				output += read(t, f.project, "s.hcl")
			}
			if strings.Contains(strings.ToUpper(output), "SECRET") {
				t.Errorf("%s gave:\n%s", line, output)
			}
		}
	}
	for _, json := range []string{`{"pass": SECRET}`, `{"pass": "SECRET`, `{"pass": "a\SECRET"}`, `{"pass": ["SECRET"]}`, `"SECRET"`} {
		if _, err := newFolders(t).try("s.json", json); err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s gave %v", json, err)
		}
	}
}

func TestEqualDatabasesAreShared(t *testing.T) {
	blocks := func(project *hcl.Project) (lines []string) {
		for _, s := range project.Servers {
			lines = append(lines, strings.TrimSpace(fmt.Sprintln(s.Name.Value, s.Database.Name.Value, s.Database.URLEnv, s.Database.PasswordEnv)))
		}
		return lines
	}
	f := newFolders(t)
	f.imported("a.pb2", postgresLogin, "b.pb2", postgresLogin+"DAO_POOL_MAX_SIZE=10\n")
	project, _ := f.imported("c.pb2", postgresLogin, "d.pb2", postgresLogin+"DAO_POOL_MAX_SIZE=2\n", "e.pb2", oracleLogin)
	equal(t, []string{"a shop", "b shop", "c shop", "d shop_2 SHOP_2_DATABASE_URL SHOP_2_DB_PASS", "e app APP_DATABASE_URL APP_DB_PASS"}, blocks(project))

	f = newFolders(t)
	write(t, f.project, "main.hcl", `database "the shop" {
  url          = "postgresql://app@db/shop"
  password_env = "APP_DB_PASS"
  pool {
    max_size = 10
    max_wait = "30s"
  }
}
`)
	project, _ = f.imported("a.pb2", postgresLogin, "b.pb2", oracleLogin)
	equal(t, []string{"a the shop  APP_DB_PASS", "b app_2 APP_2_DATABASE_URL APP_2_DB_PASS"}, blocks(project))
}

func TestServerSettings(t *testing.T) {
	server, report := importOne(t, oracleLogin+`DAO_POOL_MAX_SIZE=3
DAO_POOL_MIN_IDLE=5
DAO_POOL_MAX_WAIT_MS=-1
DAO_POOL_IDLE_TIMEOUT_MS=1500
MCP_OAUTH=YES
MCP_HTTPS=YES
PROMETHEUS_SERVER=YES
METRICS_PORT=9100
`)
	equal(t, hcl.Pool{MaxSize: 3, MinIdle: 3, MaxWait: 30 * time.Second, IdleTimeout: 1500 * time.Millisecond}, server.Database.Pool)
	equal(t, hcl.Parts{OAuth: &hcl.OAuthPart{}, TLS: &hcl.TLSPart{}, Metrics: &hcl.MetricsPart{Port: 9100}}, server.Parts)
	equal(t, hcl.Limits{MaxRows: 10_000}, server.Limits)
	contains(t, fmt.Sprint(report.Changed), "line 8: DAO_POOL_MAX_WAIT_MS is not above 0")
}
