package main

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcpdb/db/postgres/pgtest"
)

func needsPrograms(t *testing.T, howToGet string, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			pgtest.Missing(t, program, howToGet)
		}
	}
}

func loopbackAddress(t *testing.T) string {
	t.Helper()
	port, err := pgtest.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint("127.0.0.1:", port)
}

// startAPIServer runs Kubernetes' API server, with no nodes, and points the workspace's kubectl at it.
func startAPIServer(t *testing.T, w *workspace) {
	etcd, peer, api, token := "http://"+loopbackAddress(t), "http://"+loopbackAddress(t), loopbackAddress(t), rand.Text()
	w.run("mcpdb", "keygen", "accounts")
	w.write("tokens.csv", token+",admin,admin,system:masters\n")
	for _, line := range []string{
		"etcd --unsafe-no-fsync --listen-client-urls " + etcd + " --advertise-client-urls " + etcd + " --listen-peer-urls " + peer,
		"kube-apiserver --etcd-servers " + etcd + " --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none" +
			" --secure-port " + strings.TrimPrefix(api, "127.0.0.1:") + " --cert-dir certs --token-auth-file tokens.csv --service-cluster-ip-range 10.0.0.0/24" +
			" --service-account-issuer test --service-account-key-file accounts.pub --service-account-signing-key-file accounts.key",
	} {
		words := strings.Fields(line)
		command := w.command(words[0], words[1:]...)
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			_ = command.Process.Kill()
			_ = command.Wait()
		})
	}
	w.write("kubeconfig", `{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"clusters": [{"name": "test", "cluster": {"server": "https://`+api+`", "certificate-authority": "certs/apiserver.crt"}}],
		"users": [{"name": "test", "user": {"token": "`+token+`"}}],
		"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}`)
	w.env = append(w.env, "KUBECONFIG=kubeconfig", "KUBECACHEDIR=cache")
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(500 * time.Millisecond) {
		if output, err := w.command("kubectl", "get", "--raw", "/readyz").CombinedOutput(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the API server never became ready: %s", output)
		}
	}
}

func TestKubernetesAcceptsTheManifests(t *testing.T) {
	t.Parallel()
	needsPrograms(t, "install conda-forge's kubernetes-server, kubernetes-client and etcd", "kube-apiserver", "kubectl", "etcd")
	w := &workspace{t, t.TempDir(), os.Environ()}
	if err := os.CopyFS(filepath.Join(w.dir, "deploy"), os.DirFS("deploy")); err != nil {
		t.Fatal(err)
	}
	startAPIServer(t, w)
	w.run("mcpdb", "keygen", "release")
	w.write("password.txt", "any")
	script, found := strings.CutSuffix(blocks(t, "docs/deploy.md", "sh")[1], "kubectl apply -k deploy\n")
	if !found {
		t.Fatal("the manual's commands no longer end with kubectl apply")
	}
	w.write("tls.crt", read(t, filepath.Join(w.dir, "certs/apiserver.crt")))
	w.write("tls.key", read(t, filepath.Join(w.dir, "certs/apiserver.key")))
	w.run("sh", "-ec", script)

	// A pod that broke the namespace's "restricted" standard would be a warning.
	dryRun := []string{"apply", "-k", "deploy", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-o", "name"}
	want := []string{
		"namespace/mcpdb", "configmap/mcpdb-config", "service/mcpdb", "deployment.apps/mcpdb", "poddisruptionbudget.policy/mcpdb",
		"horizontalpodautoscaler.autoscaling/mcpdb", "networkpolicy.networking.k8s.io/mcpdb",
	}
	if diff := cmp.Diff(want, strings.Fields(w.run("kubectl", dryRun...))); diff != "" {
		t.Errorf("objects (-want +got):\n%s", diff)
	}
	for mistake, complaint := range map[string]string{"runAsNonRoot: false": "PodSecurity", "runAsNonRot: true": "unknown field"} {
		w.write("deploy/deployment.yaml", strings.Replace(read(t, "deploy/deployment.yaml"), "runAsNonRoot: true", mistake, 1))
		if output, err := w.command("kubectl", dryRun...).CombinedOutput(); err == nil || !strings.Contains(string(output), complaint) {
			t.Errorf("with %s, the dry run gave %v:\n%s", mistake, err, output)
		}
	}
}

// The pod's config, arguments, variables and probes, with its mounts as folders.
func TestGatewayRunsAsThePodWould(t *testing.T) {
	t.Parallel()
	w, d := newWorkspace(t, "create table orders (id int primary key); insert into orders values (1)")
	w.write("shop.hcl", `
		database "shop" { url = "postgres://app@localhost/shop" }
		server "shop" {
		  database = database.shop
		  table "orders" {}
		}`)
	w.run("sh", "-ec", "mcpdb lock; mcpdb keygen release; mcpdb build --key release.key; mkdir config tls database; cp release.pub config")

	listen, admin := loopbackAddress(t), loopbackAddress(t)
	here := strings.NewReplacer("/etc/mcpdb", w.dir, "/project", w.dir, ":9090", admin, ":8443", listen, "=/data", "="+filepath.Join(w.dir, "data"))
	find := func(file, pattern string) string {
		return here.Replace(regexp.MustCompile(pattern).FindStringSubmatch(read(t, file))[1])
	}
	borrowed := httptest.NewTLSServer(nil) // for its certificate, which covers *.example.com
	borrowed.Close()
	key, err := x509.MarshalPKCS8PrivateKey(borrowed.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	w.write("tls/tls.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: borrowed.Certificate().Raw})))
	w.write("tls/tls.key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	w.write("database/password", d.Password)
	w.write("config/gateway.hcl", here.Replace(read(t, "deploy/gateway.hcl")))
	token := w.run("mcpdb", "-C", "config", "token", "new", "support")

	w.env = append(strings.Fields(find("Dockerfile", `ENV (.*)`)), "PATH="+os.Getenv("PATH"), "MCPDB_DATABASE_URL="+d.URL,
		"DB_PASS_FILE="+find("deploy/deployment.yaml", `DB_PASS_FILE\s+value: (.*)`))
	w.serve(`(https://mcp.example.com/mcp/shop)`, "mcpdb", strings.Split(find("deploy/deployment.yaml", `args: \[(.*)\]`), ", ")...)
	w.run("env", strings.Split(find("deploy/deployment.yaml", `command: \[(.*)\]`), ", ")...)

	roots := x509.NewCertPool()
	roots.AddCert(borrowed.Certificate())
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "mcp.example.com"}}}
	defer client.CloseIdleConnections()
	for _, probe := range regexp.MustCompile(`path: (\S+),`).FindAllStringSubmatch(read(t, "deploy/deployment.yaml"), -1) {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+admin+probe[1], nil)
		request.Host = "10.1.2.3:9090"
		if response, err := client.Do(request); err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
			t.Errorf("the probe of %s got %v, %v", probe[1], response, err)
		}
	}
	reply := overHTTP(client, "https://"+listen+"/mcp/shop", token, modern, "")(t.Context(), "orders_get_by_pk", `{"id":1}`)
	if !strings.Contains(reply, `{\"id\":1}`) {
		t.Errorf("the call gave %s", reply)
	}
}

func TestComposeAcceptsWhatInitWrites(t *testing.T) {
	t.Parallel()
	needsPrograms(t, "install conda-forge's docker-compose", "docker-compose")
	for url, want := range map[string]string{
		"postgres://app@db.example.com/shop": "DB_PASS_FILE: /run/secrets/db_password",
		"oracle://app@db.example.com/shop":   "DB_PASS_FILE: /run/secrets/db_password",
		"sqlite:shop.db":                     "MCPDB_DATABASE_URL: sqlite:/db/shop.db",
	} {
		w := &workspace{t, t.TempDir(), append(os.Environ(), "DB_PASS=not-for-the-file", "DB_DIR=./db", "DB_FILE=shop.db")}
		w.write("shop.db", "")
		w.run("mcpdb", "init", "--docker", url)
		if got := w.run("docker-compose", "config"); !strings.Contains(got, want) || strings.Contains(got, "not-for-the-file") {
			t.Errorf("for %s, want %s and no password in:\n%s", url, want, got)
		}
	}
}
