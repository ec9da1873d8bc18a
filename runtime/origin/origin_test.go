package origin

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNewHosts(t *testing.T) {
	got := NewHosts("MCP.Example.com", "[2001:DB8:0::1]", "::ffff:10.0.0.1", "mcp.example.com", "10.0.0.1")
	if diff := cmp.Diff(Hosts{"mcp.example.com", "2001:db8::1", "10.0.0.1"}, got); diff != "" {
		t.Errorf("NewHosts() mismatch (-want +got):\n%s", diff)
	}
}

func TestHosts(t *testing.T) {
	hosts := NewHosts("mcp.example.com", "2001:db8::1")
	for host, want := range map[string]bool{
		"mcp.example.com": true, "MCP.example.com:8443": true, "[2001:db8:0::1]:1": true,
		"localhost:8080": true, "LOCALHOST": true, "127.0.0.2": true, "[::1]:80": true,
		"": false, "example.com": false, "mcp.example.com.evil.test": false, "localhost.evil.test": false, "127.0.0.1.evil.test": false, "0.0.0.0": false,
	} {
		if got := hosts.Allow(host); got != want {
			t.Errorf("Allow(%q) = %v, want %v", host, got, want)
		}
		if got := hosts.AllowPages([]string{"https://" + host}); got != want {
			t.Errorf("AllowPages(https://%s) = %v, want %v", host, got, want)
		}
	}
	for _, header := range [][]string{{"null"}, {""}, {"file://localhost"}, {"http://localhost@evil.test"}, {"http://localhost", "http://evil.test"}} {
		if hosts.AllowPages(header) {
			t.Errorf("AllowPages(%q) = true", header)
		}
	}
	if !hosts.AllowPages(nil) || !NewHosts(Any).Allow("example.com") {
		t.Error("a request without an Origin, or any host where all are allowed, was refused")
	}
}

func TestOrigins(t *testing.T) {
	origins, err := ParseOrigins([]string{"https://App.example.com/", "http://localhost:3000", "vscode-webview://abc"})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"https://app.example.com": true, "HTTPS://app.example.com:443": true, "http://localhost:3000": true, "vscode-webview://abc": true,
		"http://app.example.com": false, "https://app.example.com:8443": false, "http://localhost": false, "null": false, "": false,
		"https://app.example.com.evil.test": false, "https://app.example.com@evil.test": false,
	} {
		if got := origins.Allow([]string{text}); got != want {
			t.Errorf("Allow(%q) = %v, want %v", text, got, want)
		}
	}
	if all, err := ParseOrigins([]string{Any}); err != nil || !all.Allow([]string{"null"}) || !origins.Allow(nil) {
		t.Errorf("* or an absent Origin was refused (%v)", err)
	}
	for _, text := range []string{"app.example.com", "localhost:3000", "null", "https://*.example.com", "https://app.example.com/chat", "https://"} {
		if _, err := ParseOrigins([]string{text}); err == nil {
			t.Errorf("ParseOrigins(%q) succeeded", text)
		}
	}
}
