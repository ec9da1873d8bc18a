package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcpdb/compiler"
	"mcpdb/compiler/release"
)

func (a *app) verify() *cobra.Command {
	var trust []string
	var rebuild, asJSON bool
	command := &cobra.Command{
		Use:   "verify DIR",
		Short: "Check a release's signatures and the digest of every file",
		Long: "Verify checks that a trusted key signed the release, and names each file that is changed, missing or extra.\n" +
			"With --rebuild it also proves that the release is what this project compiles to. That needs Go, and no key.",
		Example: "  mcpdb verify dist --trust release.pub\n  mcpdb verify dist --trust release.pub --rebuild",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			verified, err := verifyRelease(args[0], trust)
			if err == nil && rebuild {
				err = a.rebuild(ctx, verified)
			}
			return a.reportVerified(verified, err, rebuild, asJSON)
		}),
	}
	command.Flags().StringArrayVar(&trust, "trust", nil, "accept releases signed by the public key in `FILE`; may be repeated")
	command.Flags().BoolVar(&rebuild, "rebuild", false, "compile the project afresh, and compare the bytes")
	command.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	cobra.CheckErr(command.MarkFlagRequired("trust"))
	return command
}

func (a *app) runVerify(dir string, trust []string, asJSON bool) error {
	verified, err := verifyRelease(dir, trust)
	return a.reportVerified(verified, err, false, asJSON)
}

func verifyRelease(dir string, trust []string) (*release.Release, error) {
	keys, err := release.ReadPublicKeys(trust)
	if err != nil {
		return nil, err
	}
	return release.Verify(dir, keys)
}

// rebuild compiles the project as r says it was compiled, and compares the two.
func (a *app) rebuild(ctx context.Context, r *release.Release) error {
	_, plans, err := a.loadPlans()
	if errors.Is(err, errReported) {
		return errors.New("--rebuild needs the release's project, locked and valid, in this folder or in the one that -C names")
	} else if err != nil {
		return err
	}
	scratch, err := release.NewScratch(os.TempDir(), "mcpdb-rebuild-")
	if err != nil {
		return err
	}
	defer scratch.Remove() //nolint:errcheck // what stays, the next rebuild removes

	then := r.Manifest.Build
	a.progress("Compiling %s with an empty cache, which takes a minute or so.", count(len(plans), "server"))
	done := a.working("Compiling")
	manifest, err := a.assemble(ctx, plans, r.Signer, scratch.Dir, buildOptions{compiler.BuildOptions{Target: then.Target, Reproduce: &then}, then.Revision})
	if done(); err != nil {
		return err
	}
	differences, err := r.CompareRebuilt(scratch.Dir, manifest)
	if err != nil || differences == nil {
		return err
	}
	advice := "see that the project is as it was when the release was built"
	if then.Revision != "" {
		advice = fmt.Sprintf("see that the project is at revision %q", then.Revision)
	}
	if now := manifest.Build.Mcpdb; now != then.Mcpdb {
		advice += fmt.Sprintf(", and verify with mcpdb %q, which made it, for this is %s", then.Mcpdb, now)
	}
	return fmt.Errorf("release %s is signed, but is not what this project compiles to; %s:%w", r.Dir, advice, differences)
}

// reportVerified prints the outcome, which is r unless there is a fault, and returns the fault.
func (a *app) reportVerified(r *release.Release, fault error, rebuilt, asJSON bool) error {
	var report struct {
		Verified    bool                `json:"verified"`
		Rebuilt     bool                `json:"rebuilt,omitzero"`
		Error       string              `json:"error,omitzero"`
		Differences release.Differences `json:"differences,omitempty"`
		Digest      string              `json:"digest,omitzero"`
		Revision    string              `json:"revision,omitzero"`
		Servers     []string            `json:"servers,omitempty"`
	}
	if fault != nil {
		report.Error = fault.Error()
		report.Differences, _ = errors.AsType[release.Differences](fault)
	} else {
		report.Verified, report.Rebuilt = true, rebuilt
		report.Digest, report.Revision, report.Servers = r.Digest, r.Manifest.Build.Revision, serverNames(r)
	}
	if asJSON {
		return errors.Join(fault, printJSON(a.stdout, report))
	}
	if fault != nil {
		return fault
	}
	text := fmt.Sprintf("Verified %s: %s, %s, manifest sha256:%s\n", r.Dir, strings.Join(report.Servers, ", "), count(len(r.Manifest.Files), "file"), r.Digest)
	if report.Revision != "" {
		text += fmt.Sprintf("It was built from revision %q.\n", report.Revision)
	}
	if rebuilt {
		text += "This project compiles to the same bytes.\n"
	}
	_, err := fmt.Fprint(a.stdout, text)
	return err
}

func serverNames(r *release.Release) (names []string) {
	for _, server := range r.Manifest.Servers {
		names = append(names, server.Name)
	}
	return names
}
