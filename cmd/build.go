package cmd

import (
	"context"
	"crypto/ecdsa"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"mcpdb/compiler"
	"mcpdb/compiler/plan"
	"mcpdb/compiler/release"
	"mcpdb/hcl"
	"mcpdb/site"
)

const (
	signingKeyEnv = "MCPDB_SIGNING_KEY"
	defaultOut    = "dist"
)

// buildOptions are the choices in a build. The zero value builds for this machine.
type buildOptions struct {
	compiler.BuildOptions
	revision string
}

var (
	targetForm   = regexp.MustCompile(`^([a-z0-9]+/[a-z0-9]+)?$`)
	revisionForm = regexp.MustCompile(`^[!-~]*$`)
)

func (a *app) build() *cobra.Command {
	var keyFile, out string
	var options buildOptions
	command := &cobra.Command{
		Use:   "build",
		Short: "Compile and sign every server, and write the review site",
		Long: "Build compiles each server from its config and lock file, with no database. The same project, key and tools\n" +
			"give the same bytes anywhere. The earlier release stays whole until the new one is complete.",
		Example: "  mcpdb build --key release.key\n  mcpdb build --key release.key --target linux/arm64 --revision 4f2a9c1",
		Args:    cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			switch {
			case !targetForm.MatchString(options.Target):
				return usageError{fmt.Errorf("--target takes os/arch, such as linux/arm64, and %q is not that", options.Target)}
			case len(options.revision) > 200 || !revisionForm.MatchString(options.revision):
				return usageError{errors.New("--revision takes a commit or tag: up to 200 ASCII characters, with no space")}
			}
			return a.runBuild(ctx, keyFile, out, options)
		}),
	}
	command.Flags().StringVar(&keyFile, "key", "", "sign with the key in `FILE`, not the one in $"+signingKeyEnv)
	command.Flags().StringVar(&out, "out", defaultOut, "write the release to `DIR`")
	command.Flags().StringVar(&options.Target, "target", "", "compile for `OS/ARCH`, not for this machine")
	command.Flags().StringVar(&options.revision, "revision", "", "record `COMMIT` in the manifest, the signatures and the site")
	completeFlag(command, "target", listWords("linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"))
	return command
}

func signingKey(file string) (*ecdsa.PrivateKey, error) {
	from, text := signingKeyEnv, []byte(os.Getenv(signingKeyEnv))
	switch {
	case strings.Contains(file, "PRIVATE KEY"): // which no message may repeat
		return nil, usageError{fmt.Errorf("--key takes the name of a file; a key's text goes in %s", signingKeyEnv)}
	case file != "":
		var err error
		if text, err = os.ReadFile(file); err != nil {
			return nil, fmt.Errorf(`read the signing key: %w; "mcpdb keygen NAME" makes one`, err)
		}
		from = file
	case len(text) == 0:
		return nil, usageError{fmt.Errorf(`a release must be signed: give --key FILE, or put the key's text in %s; "mcpdb keygen NAME" makes one`, signingKeyEnv)}
	}
	key, err := release.ParsePrivateKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	return key, nil
}

// loadPlans resolves the project in the working directory, and reports its mistakes.
func (a *app) loadPlans() (*hcl.Project, []*plan.Plan, error) {
	project, err := a.loadServers()
	if err != nil {
		return nil, nil, err
	}
	plans, diags := compiler.Resolve(project)
	return project, plans, a.report(project, diags)
}

func (a *app) runBuild(ctx context.Context, keyFile, out string, options buildOptions) error {
	// Mistakes in the project come first, since they can be mended without the key.
	_, plans, err := a.loadPlans()
	if err != nil {
		return err
	}
	key, err := signingKey(keyFile)
	if err != nil {
		return err
	}
	a.progress("Compiling %s. The first build on a machine takes a minute or so.", count(len(plans), "server"))
	done := a.working("Compiling")
	manifest, err := a.buildRelease(ctx, plans, key, out, options)
	if done(); err != nil {
		return err
	}
	for _, server := range manifest.Servers {
		fmt.Fprintf(a.stdout, "Built %s, with %s\n", filepath.Join(out, server.Binary), count(len(server.Tools), "tool"))
	}
	_, err = fmt.Fprintln(a.stdout, "Review it at", filepath.Join(out, release.SiteDir, "index.html"))
	return err
}

// buildRelease puts a signed release in the place of out, in one step. It prints nothing.
func (a *app) buildRelease(ctx context.Context, plans []*plan.Plan, key *ecdsa.PrivateKey, out string, options buildOptions) (*release.Manifest, error) {
	staging, err := release.Stage(out)
	if err != nil {
		return nil, err
	}
	defer staging.Discard()
	manifest, err := a.assemble(ctx, plans, &key.PublicKey, staging.Dir, options)
	if err != nil {
		return nil, err
	}
	sealed, err := release.Seal(staging.Dir, manifest, key)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	return &sealed.Manifest, staging.Commit()
}

// assemble writes all of a release that needs no private key: binaries, plans, source and site.
func (a *app) assemble(ctx context.Context, plans []*plan.Plan, signer *ecdsa.PublicKey, dir string, options buildOptions) (release.Manifest, error) {
	manifest, err := compiler.Build(ctx, a.source, plans, dir, options.BuildOptions)
	if err != nil {
		return manifest, err
	}
	manifest.Build.Mcpdb, manifest.Build.Revision = currentVersion().Version, options.revision
	provenance, err := provenanceOf(manifest, signer, dir)
	if err != nil {
		return manifest, err
	}
	pages, err := site.Review{Plans: plans, Provenance: provenance}.Render()
	if err != nil {
		return manifest, err
	}
	return manifest, compiler.WriteFiles(filepath.Join(dir, release.SiteDir), pages)
}

func provenanceOf(manifest release.Manifest, signer *ecdsa.PublicKey, dir string) (*site.Provenance, error) {
	fingerprint, err := release.Fingerprint(signer)
	if err != nil {
		return nil, err
	}
	b := manifest.Build
	provenance := &site.Provenance{Go: b.Go, CC: b.CC, Target: b.Target, Runtime: b.Runtime, Revision: b.Revision, Key: hex.EncodeToString(fingerprint)}
	for _, server := range manifest.Servers {
		binary, err := release.Describe(dir, server.Binary)
		if err != nil {
			return nil, err
		}
		provenance.Binaries = append(provenance.Binaries, site.Binary{Server: server.Name, Path: binary.Path, SHA256: binary.SHA256})
	}
	return provenance, nil
}
