package hcl

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// notingFiles has file() keep what it reads, or nil if it fails, beside the config files.
func (l *loader) notingFiles(functions map[string]function.Function) map[string]function.Function {
	file := functions["file"]
	functions["file"] = function.New(&function.Spec{
		Params: file.Params(),
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			text, err := file.Call(args)
			if name := args[0].AsString(); err == nil {
				l.project.files[name] = &hcl.File{Bytes: []byte(text.AsString())}
			} else if checkIncludable(name) == nil {
				l.project.files[name] = nil
			}
			return text, err
		},
	})
	return functions
}

func isConfig(name string) bool { return hasExtension(name, ".hcl") }

// inputs names the config files that the folder has now, and every file that p was read from.
func (p *Project) inputs() []string {
	names, _ := configFiles(p.Dir)
	names = slices.AppendSeq(names, maps.Keys(p.files))
	slices.Sort(names)
	return slices.Compact(names)
}

// Files returns the paths of the files in which a change would change the project.
func (p *Project) Files() []string {
	paths := p.inputs()
	for i, name := range paths {
		paths[i] = filepath.Join(p.Dir, name)
	}
	return paths
}

// Changed reports whether the project's files are no longer what was loaded.
func (p *Project) Changed() bool {
	return slices.ContainsFunc(p.inputs(), func(name string) bool {
		loaded, known := p.files[name]
		text, err := p.readInput(name)
		return !known || (err != nil) != (loaded == nil) || loaded != nil && !bytes.Equal(text, loaded.Bytes)
	})
}

func (p *Project) readInput(name string) ([]byte, error) {
	if isConfig(name) {
		src, err := readConfig(filepath.Join(p.Dir, name))
		return plainText(src.raw), err
	}
	text, err := readIncluded(p.Dir, name)
	return []byte(cty.NormalizeString(string(text))), err
}
