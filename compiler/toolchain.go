package compiler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/version"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/modfile"
)

// The settings that the user's Go keeps. They say where modules come from and
// where things are cached, and cannot change what is built.
var (
	keptGoSettings = []string{"GOPROXY", "GONOPROXY", "GOSUMDB", "GONOSUMDB", "GOPRIVATE", "GOINSECURE", "GOAUTH", "GOPATH", "GOMODCACHE", "GOCACHE", "GOTMPDIR"}
	keptVariables  = []string{
		"PATH", "HOME", "TMPDIR", "NETRC", "SSL_CERT_FILE", "SSL_CERT_DIR", "XDG_CONFIG_HOME",
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
		"SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP",
	}
)

// toolchain is a go command, with everything fixed that could change its output.
type toolchain struct {
	command      string
	version      string
	host, target string // os/arch
	env          []string
	// cc is the C compiler's account of its version, if cgo is on.
	cc string
}

// findToolchain asks the go command on the PATH which toolchain it would use in a module.
// An empty target is this machine, and an empty cache is the user's own.
func findToolchain(ctx context.Context, module, target, cache string) (*toolchain, error) {
	const install = "install it from https://go.dev/dl/ and put it on the PATH"
	needed, err := neededGo(module)
	if err != nil {
		return nil, err
	}
	ask := exec.CommandContext(ctx, "go", append([]string{"env", "-json", "GOROOT", "GOVERSION", "GOHOSTOS", "GOHOSTARCH"}, keptGoSettings...)...)
	ask.Dir, ask.Env = module, append(os.Environ(), "GOFLAGS=", "GOWORK=off")
	out, err := run(ask)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("building needs the Go toolchain, %s or later, and there is no go command; %s", needed, install)
	}
	var settings map[string]string
	if err == nil {
		err = json.Unmarshal(out, &settings)
	}
	if err != nil {
		return nil, fmt.Errorf("ask the go command for its settings: %w", err)
	}
	t := &toolchain{
		command: filepath.Join(settings["GOROOT"], "bin", "go"),
		host:    settings["GOHOSTOS"] + "/" + settings["GOHOSTARCH"],
	}
	t.target, settings["GOCACHE"] = cmp.Or(target, t.host), cmp.Or(cache, settings["GOCACHE"])
	goos, goarch, _ := strings.Cut(t.target, "/")
	// The version may be followed by the user's experiments, which the build leaves off.
	t.version, _, _ = strings.Cut(settings["GOVERSION"], " ")
	if version.IsValid(t.version) && version.Compare(t.version, needed) < 0 {
		return nil, fmt.Errorf("building needs %s or later, and the go command is %s; %s", needed, t.version, install)
	}
	env := map[string]string{
		"GOENV": "off", "GOWORK": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0",
		"GOOS": goos, "GOARCH": goarch, "GOAMD64": "v1", "GOARM64": "v8.0", "GOARM": "7", "GO386": "sse2",
	}
	for _, name := range keptVariables {
		env[name] = os.Getenv(name)
	}
	for _, name := range keptGoSettings {
		env[name] = settings[name]
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if env[name] != "" {
			t.env = append(t.env, name+"="+env[name])
		}
	}
	return t, nil
}

// withCgo returns t with cgo on. Only the choice of compiler, CC, is left to the user.
func (t *toolchain) withCgo(ctx context.Context) (*toolchain, error) {
	cc := strings.TrimSpace(os.Getenv("CC"))
	if cc == "" && t.target != t.host {
		return nil, fmt.Errorf("an Oracle server's driver is written in C, and this machine's C compiler builds for %s; build on %s, or name a cross-compiler for it in CC", t.host, t.target)
	}
	cc = cmp.Or(cc, "cc")
	words := strings.Fields(cc)
	ask := exec.CommandContext(ctx, words[0], append(words[1:], "--version")...)
	ask.Env = t.env
	out, err := run(ask)
	if err != nil {
		return nil, fmt.Errorf("an Oracle server's driver is written in C, so building one needs a C compiler; install gcc or clang, or name one in CC: %w", err)
	}
	cgo := *t
	line, _, _ := strings.Cut(string(out), "\n")
	cgo.cc = strings.TrimSpace(line)
	// The last setting of a name is the one that counts.
	cgo.env = slices.Concat(t.env, []string{"CGO_ENABLED=1", "CC=" + cc, "CGO_CFLAGS=-O2", "CGO_LDFLAGS=-O2"})
	return &cgo, nil
}

func neededGo(module string) (string, error) {
	data, err := os.ReadFile(filepath.Join(module, "go.mod"))
	if err != nil {
		return "", err
	}
	file, err := modfile.ParseLax("go.mod", data, nil)
	if err != nil {
		return "", err
	}
	return "go" + file.Go.Version, nil
}

// build compiles main packages into the folder out.
func (t *toolchain) build(ctx context.Context, module, out string, packages []string) error {
	build := exec.CommandContext(ctx, t.command, "build", "-trimpath", "-buildvcs=false", "-mod=readonly", "-pgo=off",
		"-gcflags=-dwarf=false", "-ldflags=-s -w -buildid=", "-o", out+string(filepath.Separator))
	build.Args = append(build.Args, packages...)
	build.Dir, build.Env = module, t.env
	if _, err := run(build); err != nil {
		return fmt.Errorf("go build for %s: %w", t.target, err)
	}
	return nil
}

// run returns a command's output, or an error with what it said.
func run(command *exec.Cmd) ([]byte, error) {
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("%w\n%s", err, bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}
