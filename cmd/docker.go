package cmd

import (
	_ "embed"
	"strings"
)

var (
	//go:embed docker/Dockerfile
	dockerfile string
	//go:embed docker/dockerignore
	dockerignore []byte
	//go:embed docker/compose.yaml
	compose []byte
	//go:embed docker/compose.sqlite.yaml
	composeForSQLite []byte
)

var forOracle = strings.NewReplacer("-t mcpdb", "--target oracle -t mcpdb:oracle", "IMAGE=mcpdb", "IMAGE=mcpdb:oracle")

// dockerFiles returns what "init --docker" adds to a project on that engine, by file name.
func dockerFiles(engine string) map[string][]byte {
	files := map[string][]byte{"Dockerfile": []byte(dockerfile), ".dockerignore": dockerignore, "compose.yaml": compose}
	switch engine {
	case "oracle":
		files["Dockerfile"] = []byte(forOracle.Replace(dockerfile))
	case "sqlite":
		files["compose.yaml"] = composeForSQLite
	}
	return files
}
