package cmd

import _ "embed"

//go:embed workflow.yml
var workflow []byte

// workflowFiles returns the CI of a new project, by path. docs/review.md describes it.
func workflowFiles() map[string][]byte {
	return map[string][]byte{".github/workflows/mcpdb.yml": workflow}
}
