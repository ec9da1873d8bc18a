//go:build linux

package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

const databaseHCL = `
database "bench" {
  url = %q
  pool { max_size = %d }
}

database "file" {
  url     = "sqlite:bench.db"
  url_env = "BENCH_FILE_URL"
}
`

const gatewayHCL = `
gateway {
  listen = %q
  release "main" {
    path  = "dist"
    trust = ["release.pub"]
  }
}

account "bench" {
%s
}
%s
`

var buildArgs = []string{"build", "--key", "release.key"}

// project is the trial's folder, driven through mcpdb's command line as a user would.
type project struct {
	*trial
	program string
	// gateway leads to the first server, once the gateway runs.
	gateway endpoint
}

// newProject writes a project with these server blocks, locks it and makes its key.
func (t *trial) newProject(servers string) (*project, error) {
	program, err := t.mcpdb()
	if err != nil {
		return nil, err
	}
	p := &project{trial: t, program: program}
	if err := p.setServers(servers); err != nil {
		return nil, err
	}
	if err := p.run("lock"); err != nil {
		return nil, err
	}
	return p, p.run("keygen", "release")
}

func (p *project) setServers(servers string) error {
	return p.write("servers.hcl", fmt.Sprintf(databaseHCL, p.db.URL, poolSize)+servers)
}

func (p *project) run(args ...string) error {
	_, err := output(p.command(args...))
	return err
}

func (p *project) command(args ...string) *exec.Cmd {
	return p.programCommand(p.program, args...)
}

// serverCommand runs a built server.
func (p *project) serverCommand(name string, args ...string) *exec.Cmd {
	return p.programCommand(p.path("dist/"+name+"/"+name), args...)
}

func (p *project) programCommand(program string, args ...string) *exec.Cmd {
	cmd := command(p.ctx, program, args...)
	cmd.Dir = p.dir
	// The user's own settings could send the load to a real database.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "MCPDB") || strings.HasPrefix(setting, "DB_PASS")
	})
	cmd.Env = append(cmd.Env, "DB_PASS="+p.db.Password)
	return cmd
}

// server is one server of a project, all of whose tools are granted.
type server struct {
	name     string
	database string // "" for PostgreSQL, or "file" for SQLite
	body     string // of its block
	grant    string // further lines of its grant
}

// serverOf offers the queries and nothing else.
func serverOf(queries ...query) server {
	var body strings.Builder
	for _, q := range queries {
		body.WriteString(q.hcl())
	}
	return server{name: "shop", body: body.String()}
}

func (s server) hcl() string {
	return fmt.Sprintf("server %q {\ndatabase = database.%s\n%s\n}\n", s.name, cmp.Or(s.database, "bench"), s.body)
}

// build makes a release of the servers, and a gateway's config with a token and any further accounts.
func (t *trial) build(accounts string, servers ...server) (*project, error) {
	var blocks, grants strings.Builder
	for _, s := range servers {
		blocks.WriteString(s.hcl())
		fmt.Fprintf(&grants, "grant %q {\ntools = [\"*\"]\n%s\n}\n", s.name, s.grant)
	}
	p, err := t.newProject(blocks.String())
	if err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err := cmp.Or(err, p.run(buildArgs...), p.write("gateway.hcl", fmt.Sprintf(gatewayHCL, address, &grants, accounts))); err != nil {
		return nil, err
	}
	token, err := output(p.command("token", "new", "bench"))
	p.gateway = endpoint{address: address, path: "/mcp/" + servers[0].name, token: token, caFile: p.path(".mcpdb/ca.pem"), dialect: mcpdbDialect}
	return p, err
}

// in returns the project as part of another trial, with which its processes end.
func (p project) in(t *trial) *project {
	p.trial = t
	return &p
}

func (p *project) startGateway() (endpoint, error) {
	pid, err := p.serve(p.command("gateway"), func() error { return p.gateway.probe(p.ctx) })
	p.gateway.pids = []int{pid}
	return p.gateway, err
}

// startAlone serves one server over plain HTTP, with no gateway.
func (p *project) startAlone(name string) (endpoint, error) {
	address, err := freeAddress()
	if err != nil {
		return endpoint{}, err
	}
	_, port, _ := strings.Cut(address, ":")
	pid, err := p.serve(p.serverCommand(name, "http", port), func() error { return listening(address) })
	return endpoint{address: address, path: "/mcp", pids: []int{pid}, dialect: mcpdbDialect}, err
}

func (t *trial) buildAndServe(servers ...server) (endpoint, error) {
	p, err := t.build("", servers...)
	if err != nil {
		return endpoint{}, err
	}
	return p.startGateway()
}

// at returns the way to another server of the same gateway.
func (e endpoint) at(server string) endpoint {
	e.path = "/mcp/" + server
	return e
}
