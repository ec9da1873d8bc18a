package main

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"mcpdb/db/postgres/pgtest"
)

// The steps of docs/moving.md, then a client of MCPDBWizard's with its old URL, token and names.
func TestMovingFromMCPDBWizard(t *testing.T) {
	t.Parallel()
	const page, fixtures, token = "docs/moving.md", "hcl/wizard/testdata", "desk7.an-old-secret-from-the-console"
	w, _ := newWorkspace(t, read(t, fixtures+"/schema.sql"))
	for _, name := range []string{"library.pb2", "branch_loans.sql"} {
		w.write(name, read(t, filepath.Join(fixtures, name)))
	}
	steps := blocks(t, page, "sh")
	if report := w.run("sh", "-ec", steps[0]); !strings.Contains(report, "5 tables, 2 routines, 3 queries and 1 sequence") || !strings.Contains(report, `line 20: table "books"`) {
		t.Errorf("the report is:\n%s", report)
	}

	_, listing, _ := strings.Cut(w.run("sh", "-ec", "mcpdb fmt --check\n"+steps[1]), "{")
	var listed struct {
		Tools []struct {
			Name        string `json:"name"`
			InputSchema struct {
				Required []string `json:"required"`
			} `json:"inputSchema"`
		} `json:"tools"`
	}
	if err := json.Unmarshal([]byte("{"+listing), &listed); err != nil {
		t.Fatal(err, listing)
	}
	arguments := map[string]string{}
	for _, tool := range listed.Tools {
		arguments[tool.Name] = strings.Join(tool.InputSchema.Required, " ")
	}
	if diff := cmp.Diff(map[string]string{
		"books_get_by_pk": "id", "books_books_isbn_key": "isbn", "books_books_author": "author", "books_loans_book_fk": "id",
		"loans_get_by_pk": "id", "loans_insert": "row", "loans_update": "row", "loans_delete": "id",
		"book_tags_get_by_pk": "book_id tag", "archive___old_books___get_by_pk": "id",
		"library_desk_late_fee": "p_days", "loans_delete_2": "p_before", "card_no_nextval": "",
		"booksby": "ParamAuthor ParamSince", "_2_weeks_more": "ParamLoan ParamParam2", "branch_loans": "ParamIsbn",
	}, arguments); diff != "" {
		t.Errorf("the tools and their arguments (-want +got):\n%s", diff)
	}

	warnings := w.run("sh", "-ec", "mcpdb lock 2>&1")
	for _, want := range []string{"visits is keyed_only and has no primary key", "book_tags has no column to change", `books has no tool "books_dropped_long_ago"`} {
		if !strings.Contains(warnings, want) {
			t.Errorf("want %q in:\n%s", want, warnings)
		}
	}

	port, err := pgtest.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	w.write("gateway.hcl", strings.Replace(blocks(t, page, "hcl")[0], "8443", strconv.Itoa(port), 1))
	w.write("token.txt", token+"\n")
	w.run("sh", "-ec", strings.TrimSuffix(steps[2], "mcpdb gateway\n"))
	w.serve(`Clients must trust (.*)`, "mcpdb", "gateway")
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(read(t, filepath.Join(w.dir, ".mcpdb/ca.pem"))))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	defer client.CloseIdleConnections()
	path := regexp.MustCompile(`https://HOST:8443(\S+)` + "`").FindStringSubmatch(read(t, page))[1]
	call := overHTTP(client, "https://localhost:"+strconv.Itoa(port)+path, token, legacy, "")

	for _, c := range [][3]string{
		{"books_books_isbn_key", `{"isbn":"111"}`, `{"id":1,"isbn":"111","title":"Emma","author":"Austen","year":1815}`},
		{"archive___old_books___get_by_pk", `{"id":9}`, `{"id":9,"title":"Beowulf"}`},
		{"booksby", `{"ParamAuthor":"Austen","ParamSince":1800}`, `[{"title":"Emma","note":"sure?"},{"title":"A Life of Austen","note":"sure?"}]`},
		{"loans_insert", `{"row":{"book_id":1,"due":"2026-07-01"}}`, `{"id":1,"book_id":1,"branch":"north","due":"2026-07-01"}`},
		{"_2_weeks_more", `{"ParamLoan":"1","ParamParam2":"2026-08-01"}`, `{"executed":true,"rowCount":1}`},
		{"books_loans_book_fk", `{"id":1}`, `[{"id":1,"book_id":1,"branch":"north","due":"2026-07-15"}]`},
		{"branch_loans", `{"ParamIsbn":"111"}`, `[{"n":1}]`},
		{"library_desk_late_fee", `{"p_days":6}`, `{"result":1.50}`},
		{"card_no_nextval", `{}`, `{"nextval":500}`},
		{"loans_delete_2", `{"p_before":"2027-01-01"}`, `{}`},
		{"loans_get_by_pk", `{"id":1}`, `{"found":false}`},
	} {
		if got := texts(call(t.Context(), c[0], c[1])); got != c[2] {
			t.Errorf("%s gave %s, want %s", c[0], got, c[2])
		}
	}
	if strings.Contains(read(t, filepath.Join(w.dir, "library.hcl")), "correct-horse") {
		t.Error("the password was copied")
	}
}
