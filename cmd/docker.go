package cmd

import (
	"bytes"
	"embed"
	"text/template"
)

//go:embed docker/*.tmpl
var dockerTemplates embed.FS

// dockerFiles returns what "init --docker" adds to a project on that engine, by file name.
func dockerFiles(engine string) map[string][]byte {
	templates := template.Must(template.ParseFS(dockerTemplates, "docker/*.tmpl"))
	files := map[string][]byte{}
	for file, name := range map[string]string{"Dockerfile": "Dockerfile.tmpl", ".dockerignore": "dockerignore.tmpl", "compose.yaml": "compose.yaml.tmpl"} {
		var text bytes.Buffer
		if err := templates.ExecuteTemplate(&text, name, engine); err != nil {
			panic(err) // the templates are fixed, and tested
		}
		files[file] = text.Bytes()
	}
	return files
}
