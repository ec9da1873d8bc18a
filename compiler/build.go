package compiler

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/compiler/plan"
	"mcpdb/compiler/release"
	"mcpdb/runtime/link"
)

// BuildOptions are the choices in a build. The zero value builds for this machine.
type BuildOptions struct {
	Target string // os/arch
	// Reproduce is an earlier build, to be made again with an empty cache. It is an
	// error if the tools at hand are not those that made it.
	Reproduce *release.Build
}

// Build writes each plan's binary, source and JSON under dir, and returns the
// manifest to seal them with. runtime holds go.mod, go.sum and runtime/.
func Build(ctx context.Context, runtime fs.FS, plans []*plan.Plan, dir string, options BuildOptions) (release.Manifest, error) {
	scratch, err := release.NewScratch(os.TempDir(), "mcpdb-build-")
	if err != nil {
		return release.Manifest{}, err
	}
	defer scratch.Remove() //nolint:errcheck // what stays, the next build removes
	module := filepath.Join(scratch.Dir, "module")
	digest, err := extract(runtime, module)
	if err != nil {
		return release.Manifest{}, fmt.Errorf("unpack the runtime: %w", err)
	}
	var cache string
	if options.Reproduce != nil {
		cache = filepath.Join(scratch.Dir, "cache")
	}
	static, err := findToolchain(ctx, module, options.Target, cache)
	if err != nil {
		return release.Manifest{}, err
	}
	manifest := release.Manifest{Build: release.Build{Runtime: digest, Go: static.version, Target: static.target, Link: link.Version}}

	// Oracle's driver needs cgo. The other servers stay static, whatever is built beside them.
	var pure, oracle []string
	for _, p := range plans {
		if err := writeSource(p, module, dir); err != nil {
			return release.Manifest{}, err
		}
		if folder := "./servers/" + packageName(p); p.Engine == "oracle" {
			oracle = append(oracle, folder)
		} else {
			pure = append(pure, folder)
		}
	}
	var cgo *toolchain
	if oracle != nil {
		if cgo, err = static.withCgo(ctx); err != nil {
			return release.Manifest{}, err
		}
		manifest.Build.CC = cgo.cc
	}
	if options.Reproduce != nil {
		if err := sameTools(*options.Reproduce, manifest.Build); err != nil {
			return release.Manifest{}, err
		}
	}

	// Beside the release, so that a rename can move the binaries into it.
	built := filepath.Join(dir, ".built")
	if oracle != nil {
		err = cgo.build(ctx, module, built, oracle)
	}
	if pure != nil && err == nil {
		err = static.build(ctx, module, built, pure)
	}
	if err != nil {
		return release.Manifest{}, err
	}
	var suffix string
	if strings.HasPrefix(static.target, "windows/") {
		suffix = ".exe"
	}
	for _, p := range plans {
		entry := manifestEntry(p, suffix)
		if err := os.Rename(filepath.Join(built, packageName(p)+suffix), filepath.Join(dir, entry.Binary)); err != nil {
			return release.Manifest{}, err
		}
		manifest.Servers = append(manifest.Servers, entry)
	}
	return manifest, os.Remove(built)
}

// sameTools explains why the tools of now cannot give the bytes of then, if they cannot.
func sameTools(then, now release.Build) error {
	var reasons string
	if then.Runtime != now.Runtime {
		reasons += fmt.Sprintf("\n  another mcpdb made it, version %q, whose runtime is not this one's; verify with that mcpdb", then.Mcpdb)
	}
	if then.Go != now.Go {
		reasons += fmt.Sprintf("\n  it was compiled with %q, and the go command here is %s; put that Go on the PATH, or name it in GOTOOLCHAIN", then.Go, now.Go)
	}
	if then.CC != now.CC && then.CC != "" && now.CC != "" {
		reasons += fmt.Sprintf("\n  its C compiler was %q, and the one here is %q; name that compiler in CC", then.CC, now.CC)
	}
	if reasons == "" {
		return nil
	}
	return errors.New("the tools here cannot give the release's bytes, which says nothing against the release:" + reasons)
}

// packageName is a folder name to which the go command gives no meaning.
func packageName(p *plan.Plan) string { return "mcp-" + strings.ReplaceAll(p.Server.Name, ".", "-") }

func planFile(p *plan.Plan) string { return path.Join(p.Server.Name, p.Server.Name+".plan.json") }

func manifestEntry(p *plan.Plan, suffix string) release.Server {
	s := p.Server
	entry := release.Server{
		Name: s.Name, Owner: p.Owner, Engine: p.Engine,
		Binary: path.Join(s.Name, s.Name+suffix), Plan: planFile(p),
		Env: s.Database.Variables(), Contexts: s.Contexts, MaxRequestBytes: s.Limits.MaxRequestBytes,
		Targets: p.Targets(),
	}
	for _, t := range s.Tools {
		entry.Tools = append(entry.Tools, t.Name)
	}
	return entry
}

// writeSource puts a server's source in the module, and a copy and its plan in the release.
func writeSource(p *plan.Plan, module, dir string) error {
	files, err := Generate(p)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(p, jsontext.WithIndent("\t"))
	if err != nil {
		return err
	}
	for _, folder := range []string{filepath.Join(module, "servers", packageName(p)), filepath.Join(dir, p.Server.Name, "src")} {
		if err := WriteFiles(folder, files); err != nil {
			return err
		}
	}
	return WriteFiles(dir, map[string][]byte{planFile(p): append(encoded, '\n')})
}

// WriteFiles writes files, named by their paths with forward slashes, under dir.
func WriteFiles(dir string, files map[string][]byte) error {
	for name, data := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// extract copies the runtime, less its tests, and returns a digest of it.
func extract(runtime fs.FS, module string) (string, error) {
	digest, files := sha256.New(), map[string][]byte{}
	for _, root := range []string{"go.mod", "go.sum", "runtime"} {
		err := fs.WalkDir(runtime, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
				return err
			}
			files[name], err = fs.ReadFile(runtime, name)
			fmt.Fprintf(digest, "%x  %s\n", sha256.Sum256(files[name]), name)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)), WriteFiles(module, files)
}
