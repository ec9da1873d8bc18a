package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mcpdb/runtime/sqlite"
)

const workflowFile = ".github/workflows/mcpdb.yml"

// repository is a project in git, and a stand-in for the machine that runs its workflow.
type repository struct {
	*workspace
	// What the last job left.
	temp, log string
}

func newRepository(t *testing.T) *repository {
	t.Helper()
	needsPrograms(t, "install git and bash", "git", "bash")
	env := append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")

	// What the workflow fetches and compiles is a program that runs the mcpdb under test.
	underTest, err := exec.LookPath("mcpdb")
	if err != nil {
		t.Fatal(err)
	}
	origin := &workspace{t, t.TempDir(), env}
	origin.write("go.mod", "module mcpdb\n")
	origin.write("main.go", `package main
		import ("os"; "syscall")
		func main() { panic(syscall.Exec(os.Getenv("UNDER_TEST"), os.Args, os.Environ())) }`)
	commit := origin.run("sh", "-ec", "git init -q; git add .; git commit -qm source; git rev-parse HEAD")

	r := &repository{workspace: &workspace{t, t.TempDir(), append(env, "UNDER_TEST="+underTest, "MCPDB_GIT_URL=file://"+origin.dir, "MCPDB_GIT_REF="+commit)}}
	r.run("sh", "-ec", "git init -q -b main; git commit -q --allow-empty -m start; git switch -qc change; mcpdb init sqlite:shop.db")
	if err := sqlite.Create(filepath.Join(r.dir, "shop.db"), "create table orders (id integer primary key, card_number text)"); err != nil {
		t.Fatal(err)
	}
	return r
}

// shellSteps returns the scripts of one job, in order.
func shellSteps(workflow, job string) (scripts []string) {
	run := regexp.MustCompile(`(?m)^ {8}run: (?:\*(\w+)|(?:&(\w+) )?\|((?:\n {10}.*)+)|(.*))`)
	anchors := map[string]string{}
	for _, step := range run.FindAllStringSubmatch(workflow, -1) {
		anchors[step[2]] = step[3]
	}
	for _, step := range run.FindAllStringSubmatch(regexp.MustCompile(`(?m)^  `+job+`:(\n {4}.*)+`).FindString(workflow), -1) {
		if step[1] != "" {
			step[3] = anchors[step[1]]
		}
		scripts = append(scripts, step[3]+step[4])
	}
	return scripts
}

// runJob runs a job's shell steps in a shallow clone of a branch, and reports whether all passed.
func (r *repository) runJob(job, branch string, env ...string) bool {
	r.t.Helper()
	r.temp, r.log = r.t.TempDir(), ""
	clone := &workspace{r.t, r.t.TempDir(), nil}
	r.run("git", "clone", "-q", "--depth=2", "--branch", branch, "file://"+r.dir, clone.dir)
	pathFile := filepath.Join(r.temp, "path")
	r.run("touch", pathFile)
	for _, script := range shellSteps(read(r.t, filepath.Join(clone.dir, workflowFile)), job) {
		clone.env = append(append(r.env, env...), "RUNNER_TEMP="+r.temp, "GITHUB_PATH="+pathFile, "GITHUB_STEP_SUMMARY="+filepath.Join(r.temp, "summary"),
			"GITHUB_SHA="+r.run("git", "rev-parse", branch), "PATH="+strings.ReplaceAll(read(r.t, pathFile), "\n", ":")+os.Getenv("PATH"))
		output, err := clone.command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script).CombinedOutput()
		if r.log += string(output); err != nil {
			return false
		}
	}
	return true
}

// propose commits the folder, and merges it as GitHub does for a pull request.
func (r *repository) propose() {
	r.run("sh", "-ec", "git add -A; git commit -qm change; git switch -qC merge main; git merge -q --no-ff -m merge change; git switch -q change")
}

func (r *repository) review(want string) {
	r.t.Helper()
	r.propose()
	if !r.runJob("review", "merge") {
		r.t.Fatalf("the review failed:\n%s", r.log)
	}
	if summary := read(r.t, filepath.Join(r.temp, "summary")); !strings.Contains(summary, want) {
		r.t.Errorf("want %q in the job's summary:\n%s", want, summary)
	}
	read(r.t, filepath.Join(r.temp, "site", "index.html"))
	r.run("git", "branch", "-f", "main", "change")
}

func (r *repository) expose(table string) {
	r.write("shop.hcl", `database "shop" { url = "sqlite:shop.db" }
		server "shop" {
		  database = database.shop
		  table "orders" { `+table+` }
		}`)
	r.run("sh", "-ec", "mcpdb fmt; mcpdb lock")
}

func TestWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	needsPrograms(t, "install actionlint from conda-forge", "actionlint")
	r := newRepository(t)
	r.run("actionlint", workflowFile)

	workflow := read(t, filepath.Join(r.dir, workflowFile))
	for _, job := range []string{"review", "release", "drift"} {
		if scripts := shellSteps(workflow, job); len(scripts) < 3 || strings.Contains(strings.Join(scripts, ""), "${{") {
			t.Errorf("want the steps of %s, with no expression pasted into a shell: %q", job, scripts)
		}
	}
	if upToRelease, _, _ := strings.Cut(workflow, "\n  release:"); strings.Contains(upToRelease, "secrets.") {
		t.Error("a pull request gets a secret")
	}
}

func TestWorkflowRuns(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.expose(`hide = ["card_number"]`)
	r.run("mcpdb", "keygen", "release")
	r.review("The server is new")

	if r.runJob("review", "merge", "MCPDB_GIT_URL=") || !strings.Contains(r.log, "Set the repository variables MCPDB_GIT_URL and MCPDB_GIT_REF") {
		t.Errorf("without its variables, want the job to ask for them:\n%s", r.log)
	}

	r.expose("")
	r.review("now show the column `card_number`")

	// A change that lacks its lock file fails. If it is merged all the same, the one that mends it passes.
	r.run("git", "rm", "-q", "shop.lock.json")
	if r.propose(); r.runJob("review", "merge") || !strings.Contains(r.log, "There is no shop.lock.json") {
		t.Errorf("want the review to miss the lock file:\n%s", r.log)
	}
	r.run("git", "branch", "-f", "main", "change")
	r.expose("")
	r.review("everything counts as new")

	if !r.runJob("release", "main", "MCPDB_SIGNING_KEY="+read(t, filepath.Join(r.dir, "release.key"))) {
		t.Fatalf("the release failed:\n%s", r.log)
	}
	r.run("tar", "-xzf", filepath.Join(r.temp, "dist.tar.gz"))
	if !strings.Contains(read(t, filepath.Join(r.dir, "dist", "manifest.json")), r.run("git", "rev-parse", "main")) {
		t.Error("the release does not name its commit")
	}

	// The manual's commands, with that release as the one before.
	r.run("sh", "-ec", "cp -R dist previous\n"+strings.Join(blocks(t, "docs/review.md", "sh"), ""))

	database := "MCPDB_DATABASE_URL=sqlite:" + filepath.Join(r.dir, "shop.db")
	if !r.runJob("drift", "main", database) {
		t.Errorf("drift where there is none:\n%s", r.log)
	}
	drifted := filepath.Join(t.TempDir(), "drifted.db")
	if err := sqlite.Create(drifted, "create table orders (id integer primary key, card_number text, iban text)"); err != nil {
		t.Fatal(err)
	}
	if r.runJob("drift", "main", "MCPDB_DATABASE_URL=sqlite:"+drifted) || !strings.Contains(r.log, "iban") {
		t.Errorf("want the new column as drift:\n%s", r.log)
	}
}
