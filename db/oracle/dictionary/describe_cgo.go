//go:build cgo

package dictionary

import (
	"context"

	"github.com/godror/godror"

	"mcpdb/runtime/oracle"
)

// Describe implements [Describer].
func (l *Live) Describe(ctx context.Context, query string) ([]QueryColumn, error) {
	described, err := godror.DescribeQuery(ctx, l.conn, query)
	if refusal := oracle.Refusal(err); refusal != nil {
		return nil, Refusal(refusal.Code + ": " + refusal.Message)
	}
	columns := make([]QueryColumn, len(described))
	for i, c := range described {
		columns[i] = QueryColumn{Name: c.Name, Type: c.Type, Length: c.Length, Precision: c.Precision, Scale: c.Scale}
	}
	return columns, err
}
