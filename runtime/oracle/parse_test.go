//go:build cgo

package oracle_test

import (
	"errors"
	"testing"

	"mcpdb/db/oracle/oracletest"
	"mcpdb/runtime/oracle"
)

func TestOnlyTheDatabaseRefuses(t *testing.T) {
	for _, err := range []error{
		nil,
		errors.New("no error of the driver's"),
		oracletest.Error{Text: "DPI-1067: call timeout of 60000 ms exceeded with ORA-3156"},
		oracletest.Error{Text: "DPI-1010: not connected"},
		oracletest.Error{Number: 3156, Text: "OCI call timed out"},
	} {
		if refusal := oracle.Refusal(err); refusal != nil {
			t.Errorf("%v is taken for the refusal %v", err, refusal)
		}
	}
	refusal := oracle.Refusal(oracletest.Error{Number: 942, Text: "table or view does not exist\nHelp: see the manual"})
	if refusal == nil || refusal.Code != "ORA-00942" || refusal.Message != "table or view does not exist" {
		t.Errorf("got %+v", refusal)
	}
}
