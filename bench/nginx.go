//go:build linux

package main

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// nginxConfig never closes a connection, writes a log or spills a body to disk.
const nginxConfig = `
daemon off;
pid nginx.pid;
worker_processes %[1]d;
events { worker_connections %[2]d; }

http {
  access_log off;
  client_body_temp_path temp;
  fastcgi_temp_path temp;
  proxy_temp_path temp;
  scgi_temp_path temp;
  uwsgi_temp_path temp;

  upstream mcp {
    server %[3]s;
    keepalive %[2]d;
    keepalive_requests 1000000000;
  }

  server {
    listen %[4]s ssl reuseport;
    keepalive_requests 1000000000;
    ssl_protocols TLSv1.3;
    ssl_certificate cert.pem;
    ssl_certificate_key key.pem;

    location = /mcp {
      if ($http_authorization != "Bearer %[5]s") { return 401; }
      proxy_pass http://mcp;
      proxy_http_version 1.1;
      proxy_set_header Connection "";
      proxy_set_header Authorization "";
      proxy_buffer_size 64k;
      proxy_buffers 16 64k;
      proxy_max_temp_file_size 0;
    }
  }
}
`

// startNginx gives upstream what the gateway gives our servers: TLS and a token check.
func (t *trial) startNginx(upstream string) (endpoint, error) {
	onPath, _ := exec.LookPath("nginx")
	program := cmp.Or(onPath, "/usr/sbin/nginx") // Debian's, on root's PATH only
	version, err := command(t.ctx, program, "-v").CombinedOutput()
	if err != nil {
		return endpoint{}, fmt.Errorf(`%w; get nginx with "apt install nginx"`, err)
	}
	t.report.note("Toolbox is behind %s, whose CPU counts as the gateway's does",
		strings.TrimSpace(strings.TrimPrefix(string(version), "nginx version:")))

	address, err := freeAddress()
	if err != nil {
		return endpoint{}, err
	}
	e := endpoint{address: address, path: "/mcp", token: rand.Text(), caFile: t.path("cert.pem")}
	// A worker may get every caller, and each needs a second connection upstream.
	config := fmt.Sprintf(nginxConfig, runtime.GOMAXPROCS(0), 4*t.connections+64, upstream, address, e.token)
	if err := errors.Join(t.write("nginx.conf", config), t.writeCertificate()); err != nil {
		return endpoint{}, err
	}
	cmd := command(t.ctx, program, "-p", t.dir, "-c", "nginx.conf", "-e", "stderr")
	pid, err := t.serve(cmd, func() error { return listening(address) })
	e.pids = []int{pid}
	return e, err
}

// writeCertificate makes a self-signed cert.pem and its key.pem.
func (t *trial) writeCertificate() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{NotAfter: time.Now().AddDate(0, 0, 7), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return errors.Join(certErr, keyErr,
		t.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}))),
		t.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))))
}
