package compiler_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpdb/compiler"
	"mcpdb/compiler/plan"
	"mcpdb/db"
	"mcpdb/db/oracle/exporttest"
	"mcpdb/db/plsqltest"
	"mcpdb/hcl"
)

// planFromExport locks the project in dir from an export, and resolves it.
func planFromExport(t *testing.T, dir, export string) []*plan.Plan {
	t.Helper()
	project, diags := hcl.Load(dir)
	if !diags.HasErrors() {
		_, diags = compiler.Lock(t.Context(), project, export)
	}
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	plans, diags := compiler.Resolve(project)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return plans
}

// planBlocks plans a server of APP's that has the given blocks.
func planBlocks(t *testing.T, e *exporttest.Export, blocks string) *plan.Plan {
	t.Helper()
	dir := t.TempDir()
	config := "database \"d\" { url = \"oracle://app@db:1521/FREEPDB1\" }\nserver \"s\" {\ndatabase = database.d\n" + blocks + "\n}\n"
	if err := os.WriteFile(filepath.Join(dir, "main.hcl"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return planFromExport(t, dir, e.Write(t))[0]
}

func TestOracleLabelsReachTheirTools(t *testing.T) {
	e := exporttest.New("HR")
	e.Routine("PAY.RUN")
	e.Routine("PAY.STOP")
	e.Routine("HIRE")
	e.Sequence("BADGE")
	e.Owner = "APP"
	e.Routine("QUOTE")
	e.Routine("SHOP.QUOTE", "A IN DATE")["OVERLOAD"] = "1"
	e.Routine("SHOP.QUOTE", "A IN NUMBER")["OVERLOAD"] = "2"
	e.Synonym("APP", "PAYROLL", "HR.PAY")
	e.Synonym("PUBLIC", "TICKET", "HR.BADGE")
	var names []string
	for _, tool := range planBlocks(t, e, `
		routine "app.quote" {}
		routine "shop.quote" { overload = 1 }
		routine "app.shop.quote" { overload = 2 }
		routine "hr.pay.run" {}
		routine "payroll.stop" {}
		routine "hr.hire" {}
		sequence "ticket" {}`).Server.Tools {
		names = append(names, tool.Name)
	}
	if got, want := strings.Join(names, " "), "hr_hire hr_pay_run payroll_stop quote shop_quote_overload1 shop_quote_overload2 ticket_nextval"; got != want {
		t.Errorf("got the tools %s, want %s", got, want)
	}
}

func TestOracleOwnSchemaHiddenByAnObject(t *testing.T) {
	e := exporttest.New("APP")
	e.Routine("APP.RUN")
	e.Collection("SHOP.IDS", "TABLE", "NUMBER")
	e.Routine("SHOP.QUOTE", "A IN APP.SHOP.IDS")
	tools := planBlocks(t, e, `
		routine "app.run" {}
		routine "shop.quote" {}`).Server.Tools
	contains(t, tools[0].SQL.String(), ` "APP"."RUN"()`)
	contains(t, tools[1].SQL.String(), ` "SHOP"."QUOTE"(`, `l_1 "SHOP"."IDS";`, `:= "SHOP"."IDS"()`)
}

func TestOracleViewInsertNeedsAColumn(t *testing.T) {
	e := exporttest.New("APP")
	e.View("LONG_TEXT", "select a from t", "A CLOB")
	e.View("SHORT_TEXT", "select a from t", "A VARCHAR2(9)")
	var statements []plsqltest.Statement
	for _, tool := range planBlocks(t, e, `
		table "long_text" { operations = ["create"] }
		table "short_text" { operations = ["create"] }`).Server.Tools {
		most, least := tool.SQL.String(), string(tool.SQL.Append(nil, omitting{}))
		if !strings.Contains(most, "insert into") || strings.Contains(most, "raise_") || strings.Contains(least, "insert into") {
			t.Errorf("%s runs\n%s\nand with no column\n%s", tool.Name, most, least)
		}
		contains(t, least, "Give at least one column")
		statements = append(statements, plsqltest.Statements(tool)...)
	}
	plsqltest.Check(t, statements...)
}

func TestOracleUnseenTextIsFlagged(t *testing.T) {
	e := exporttest.New("HR")
	e.Routine("PAY.RUN")
	e.Routine("HIRE")
	e.Routine("OPEN.RUN")
	e.Routine("SHOWN")
	e.Source("OPEN", "PACKAGE BODY", "package body open")
	e.Source("SHOWN", "PROCEDURE", "procedure shown")
	warnings := planBlocks(t, e, `
		routine "hr.pay.run" {}
		routine "hr.hire" {}
		routine "hr.open.run" {}
		routine "hr.shown" {}`).Warnings
	if len(warnings) != 2 || !strings.Contains(warnings[0], "package body HR.PAY,") || !strings.Contains(warnings[1], "HR.HIRE,") {
		t.Errorf("got the warnings %q", warnings)
	}
}

func TestOraclePackageOf5000Arguments(t *testing.T) {
	const routines, each = 250, 20
	e, blocks := exporttest.BigPackage(routines, each)
	crossing := map[string]bool{}
	for _, tool := range planBlocks(t, e, blocks).Server.Tools {
		for _, field := range tool.Params {
			crossing[tool.Name+"."+field.Name] = true
		}
		for _, column := range tool.Columns {
			crossing[tool.Name+"."+column.Name] = true
		}
		delete(crossing, tool.Name+".clear")
	}
	if len(crossing) != routines*each {
		t.Errorf("%d arguments cross, want %d", len(crossing), routines*each)
	}
}

func TestOracleHotelExample(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../examples/hotel/oracle")); err != nil {
		t.Fatal(err)
	}
	var statements []plsqltest.Statement
	for _, p := range planFromExport(t, dir, filepath.Join(dir, "dictionary")) {
		for _, tool := range p.Server.Tools {
			statements = append(statements, plsqltest.Statements(tool)...)
		}
	}
	plsqltest.Check(t, statements...)

	schema, err := os.ReadFile(filepath.Join(dir, "schema.sql"))
	if err != nil {
		t.Fatal(err)
	}
	catalog, err := db.Read(filepath.Join(dir, db.LockFile("hotel_customer")))
	if err != nil || len(catalog.Packages) != 2 {
		t.Fatal(catalog, err)
	}
	for _, p := range catalog.Packages {
		if !strings.Contains(string(schema), fmt.Sprintf("create %s\n/\n\ncreate %s\n/\n", p.Specification, p.Body)) {
			t.Errorf("the dictionary and schema.sql differ in the package %s", p.Name)
		}
	}
}
