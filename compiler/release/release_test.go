package release

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func newKey(t *testing.T, curve elliptic.Curve) *ecdsa.PrivateKey {
	t.Helper()
	key, err := ecdsa.GenerateKey(curve, rand.Reader)
	check(t, err)
	return key
}

func put(t *testing.T, dir, path, content string) {
	t.Helper()
	path = filepath.Join(dir, path)
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(content), 0o600))
}

// tree returns the content of each file under dir.
func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files, fsys := map[string]string{}, os.DirFS(dir)
	check(t, fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(fsys, path)
		files[path] = string(content)
		return err
	}))
	return files
}

func shopManifest() Manifest {
	return Manifest{
		Build: Build{Runtime: strings.Repeat("ab", 32), Go: "go1.26.0", Target: "linux/amd64", Link: 1},
		Servers: []Server{{
			Name: "shop", Engine: "sqlite", Binary: "shop/shop", Plan: "shop/plan.json",
			Env: []string{"DB_PASS"}, Tools: []string{"orders_list"}, MaxRequestBytes: 1024,
		}},
	}
}

func sealShop(t *testing.T, dir, binary string, key *ecdsa.PrivateKey) *Release {
	t.Helper()
	put(t, dir, "shop/shop", binary)
	check(t, os.Chmod(filepath.Join(dir, "shop/shop"), 0o700))
	put(t, dir, "shop/plan.json", "{}")
	put(t, dir, "shop/src/main.go", "package main")
	put(t, dir, "site/index.html", "<html>")
	r, err := Seal(dir, shopManifest(), key)
	check(t, err)
	return r
}

// editManifest changes the manifest's text as someone who holds the key could.
func editManifest(t *testing.T, dir string, key *ecdsa.PrivateKey, from, to string) {
	t.Helper()
	text := strings.Replace(tree(t, dir)[ManifestFile], from, to, 1)
	signature, err := sign(provenance(describe(ManifestFile, []byte(text)), Build{}, nil, nil), key)
	check(t, err)
	put(t, dir, ManifestFile, text)
	put(t, dir, manifestBundle, string(signature))
}

func TestSealedReleaseVerifies(t *testing.T) {
	key, other := newKey(t, elliptic.P256()), newKey(t, elliptic.P256())
	sealed := sealShop(t, t.TempDir(), "binary", key)

	verified, err := Verify(sealed.Dir, []*ecdsa.PublicKey{&other.PublicKey, &key.PublicKey})
	check(t, err)
	opened, err := Open(sealed.Dir)
	check(t, err)
	opened.Signer = &key.PublicKey // which only a signature can tell
	if diff := cmp.Diff([]*Release{sealed, sealed}, []*Release{verified, opened}); diff != "" {
		t.Errorf("Verify and Open (-sealed +read):\n%s", diff)
	}
	var paths []string
	for _, file := range verified.Manifest.Files {
		paths = append(paths, file.Path)
	}
	want := []string{"shop/plan.json", "shop/shop", "shop/shop.sigstore.json", "shop/src/main.go", "site/index.html"}
	if diff := cmp.Diff(want, paths); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
	if verified.Server("shop") == nil || verified.Server("bank") != nil {
		t.Error("Server does not find exactly the manifest's servers")
	}
}

func TestSealIsDeterministic(t *testing.T) {
	key := newKey(t, elliptic.P256())
	first, second := sealShop(t, t.TempDir(), "binary", key), sealShop(t, t.TempDir(), "binary", key)
	if diff := cmp.Diff(tree(t, first.Dir), tree(t, second.Dir)); diff != "" {
		t.Errorf("two seals differ:\n%s", diff)
	}
}

func TestSealNeedsTheBinary(t *testing.T) {
	_, err := Seal(t.TempDir(), shopManifest(), newKey(t, elliptic.P256()))
	wantError(t, err, `server "shop" needs "shop/shop"`)
}

func TestVerifyRefuses(t *testing.T) {
	key := newKey(t, elliptic.P256())
	tests := []struct {
		name   string
		change func(t *testing.T, dir string)
		want   []string
	}{
		{"every difference at once", func(t *testing.T, dir string) {
			put(t, dir, "shop/shop", "BINARY")
			put(t, dir, "site/notes.txt", "")
			check(t, os.Remove(filepath.Join(dir, "site/index.html")))
		}, []string{`changed: "shop/shop"`, `missing: "site/index.html"`, `extra: "site/notes.txt"`, "mcpdb build"}},
		{"no release", func(t *testing.T, dir string) {
			check(t, os.RemoveAll(dir))
		}, []string{"there is no manifest.json", "mcpdb build"}},
		{"another key", func(t *testing.T, dir string) {
			check(t, os.RemoveAll(dir))
			sealShop(t, dir, "binary", newKey(t, elliptic.P256()))
		}, []string{"manifest.json is not signed by a trusted key", ".pub"}},
		{"changed manifest, before it is believed", func(t *testing.T, dir string) {
			put(t, dir, ManifestFile, `{"format":2}`)
		}, []string{"manifest.json changed after it was signed"}},
		{"no signature", func(t *testing.T, dir string) {
			check(t, os.Remove(filepath.Join(dir, manifestBundle)))
		}, []string{"manifest.sigstore.json is missing"}},
		{"garbled signature", func(t *testing.T, dir string) {
			put(t, dir, manifestBundle, "{")
		}, []string{"manifest.sigstore.json is not a signature"}},
		{"another file's signature", func(t *testing.T, dir string) {
			put(t, dir, manifestBundle, tree(t, dir)["shop/shop.sigstore.json"])
		}, []string{"manifest.json changed after it was signed"}},
		{"binary signed by another key", func(t *testing.T, dir string) {
			other := tree(t, sealShop(t, t.TempDir(), "binary", newKey(t, elliptic.P256())).Dir)
			put(t, dir, "shop/shop.sigstore.json", other["shop/shop.sigstore.json"])
			put(t, dir, ManifestFile, other[ManifestFile])
			editManifest(t, dir, key, "", "")
		}, []string{"shop/shop is not signed by a trusted key"}},
		{"link to equal bytes", func(t *testing.T, dir string) {
			outside := filepath.Join(t.TempDir(), "shop")
			check(t, os.Rename(filepath.Join(dir, "shop/shop"), outside))
			check(t, os.Symlink(outside, filepath.Join(dir, "shop/shop")))
		}, []string{`"shop/shop" is a link or special file`}},
		{"link to a folder", func(t *testing.T, dir string) {
			outside := filepath.Join(t.TempDir(), "site")
			check(t, os.Rename(filepath.Join(dir, "site"), outside))
			check(t, os.Symlink(outside, filepath.Join(dir, "site")))
		}, []string{`"site" is a link or special file`}},
		{"newer format", func(t *testing.T, dir string) {
			editManifest(t, dir, key, `"format": 1`, `"format": 2`)
		}, []string{"format 2", "upgrade mcpdb"}},
		{"path that leaves", func(t *testing.T, dir string) {
			editManifest(t, dir, key, `"site/index.html"`, `"../index.html"`)
		}, []string{`"../index.html", which is not a path inside the release`}},
		{"binary that is not listed", func(t *testing.T, dir string) {
			editManifest(t, dir, key, `"binary": "shop/shop"`, `"binary": "../shop"`)
		}, []string{`needs "../shop"`}},
		{"server name that is a path", func(t *testing.T, dir string) {
			editManifest(t, dir, key, `"name": "shop"`, `"name": "../shop"`)
		}, []string{"not a plain name"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			dir := sealShop(t, t.TempDir(), "binary", key).Dir
			tt.change(t, dir)
			_, err := Verify(dir, []*ecdsa.PublicKey{&key.PublicKey})
			wantError(t, err, tt.want...)
		})
	}
}

func TestVerifyNamesEveryFileBesideALink(t *testing.T) {
	key := newKey(t, elliptic.P256())
	dir := sealShop(t, t.TempDir(), "binary", key).Dir
	check(t, os.Symlink("../../outside", filepath.Join(dir, "shop/a")))
	put(t, dir, "shop/shop", "BINARY")
	put(t, dir, "z\nverified", "")
	_, err := Verify(dir, []*ecdsa.PublicKey{&key.PublicKey})
	got, _ := errors.AsType[Differences](err)
	if diff := cmp.Diff(Differences{{"changed", "shop/shop"}, {"link", "shop/a"}, {"extra", "z\nverified"}}, got); diff != "" {
		t.Errorf("differences (-want +got):\n%s", diff)
	}
	wantError(t, err, `extra: "z\nverified"`)
}

func TestCompareRebuilt(t *testing.T) {
	r, rebuilt := sealShop(t, t.TempDir(), "binary", newKey(t, elliptic.P256())), t.TempDir()
	for path, content := range tree(t, r.Dir) {
		if path != ManifestFile && !strings.HasSuffix(path, BundleSuffix) {
			put(t, rebuilt, path, content)
		}
	}
	if got, err := r.CompareRebuilt(rebuilt, shopManifest()); got != nil || err != nil {
		t.Errorf("equal builds differ: %v %v", got, err)
	}
	put(t, rebuilt, "shop/shop", "BINARY")
	put(t, rebuilt, "site/more.html", "")
	check(t, os.Remove(filepath.Join(rebuilt, "site/index.html")))
	m := shopManifest()
	m.Servers[0].Env = nil
	got, err := r.CompareRebuilt(rebuilt, m)
	check(t, err)
	want := Differences{{"changed", "shop/shop"}, {"missing", "site/more.html"}, {"extra", "site/index.html"}, {"changed", ManifestFile}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("differences (-want +got):\n%s", diff)
	}
}

func TestCopyBinary(t *testing.T) {
	r := sealShop(t, t.TempDir(), "binary", newKey(t, elliptic.P256()))
	private := t.TempDir()
	check(t, r.CopyBinary(r.Server("shop"), filepath.Join(private, "first")))

	put(t, r.Dir, "shop/shop", "BINARY")
	wantError(t, r.CopyBinary(r.Server("shop"), filepath.Join(private, "second")), "shop/shop differs from the manifest")
	if diff := cmp.Diff(map[string]string{"first": "binary"}, tree(t, private)); diff != "" {
		t.Errorf("copies (-want +got):\n%s", diff)
	}
}
