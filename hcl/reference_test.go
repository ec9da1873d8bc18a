package hcl

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// outline is a kind of block, as the decoders accept it.
type outline struct {
	labels   int
	settings map[string]bool
	inner    map[string]*outline
}

func newOutline(labels int) *outline {
	return &outline{labels, map[string]bool{}, map[string]*outline{}}
}

// config writes one of each block, with or without all of its settings.
func (o *outline) config(withSettings bool) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(o.settings)) {
		if withSettings {
			fmt.Fprintf(&text, "%s = [\"x\"]\n", name)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(o.inner)) {
		fmt.Fprintf(&text, "%s%s {\n%s}\n", kind, strings.Repeat(` "x"`, o.inner[kind].labels), o.inner[kind].config(withSettings))
	}
	return text.String()
}

// learn loads a config, and notes all that the decoders ask its blocks for.
func (o *outline) learn(t *testing.T, config string) {
	l := &loader{project: &Project{files: map[string]*hcl.File{}}}
	root := l.parseFolder(files{"main.hcl": config}.folder(t))
	outlines := map[*hclsyntax.Block]*outline{}
	var pair func(*hclsyntax.Block, *outline)
	pair = func(syntax *hclsyntax.Block, o *outline) {
		outlines[syntax] = o
		for _, child := range syntax.Body.Blocks {
			pair(child, o.inner[child.Type])
		}
	}
	pair(root.syntax, o)
	root.decoded = func(b *block) {
		o := outlines[b.syntax]
		for _, attribute := range b.schema.Attributes {
			o.settings[attribute.Name] = true
		}
		for _, header := range b.schema.Blocks {
			if o.inner[header.Type] == nil {
				o.inner[header.Type] = newOutline(len(header.LabelNames))
			}
		}
	}
	l.decodeProject(root)
}

// language grows a config from nothing, until the decoders ask for nothing new.
func language(t *testing.T) *outline {
	root := newOutline(0)
	for before := "?"; before != root.config(true); {
		before = root.config(true)
		root.learn(t, root.config(false))
		root.learn(t, root.config(true))
	}
	return root
}

var (
	// A span of code that starts with a name, such as `pool`, `table "NAME"` or `pool { max_size }`.
	codeSpan = regexp.MustCompile("`(\\w+)([^`]*)`")
	word     = regexp.MustCompile(`\w+`)
	label    = regexp.MustCompile(`"\w*"`)
)

// documented returns each "block" that a page names in code, and each "block.setting"
// that starts a row of a table. A bare setting is of the blocks that the table's heading
// or the paragraph before it names. for_each is told of in prose.
func documented(page string) map[string]bool {
	found := map[string]bool{}
	var heading, previous string
	for paragraph := range strings.SplitSeq(regexp.MustCompile("(?s)```.*?```").ReplaceAllString(page, ""), "\n\n") {
		paragraph = strings.TrimSpace(paragraph)
		for _, span := range codeSpan.FindAllStringSubmatch(paragraph, -1) {
			found[span[1]] = true
			found[span[1]+".for_each"] = found[span[1]+".for_each"] || strings.HasPrefix(paragraph, "`for_each`")
		}
		if strings.HasPrefix(paragraph, "#") {
			heading = paragraph
		}
		for _, row := range regexp.MustCompile(`(?m)^\|([^|]*)`).FindAllStringSubmatch(paragraph, -1) {
			for _, span := range codeSpan.FindAllStringSubmatch(row[1], -1) {
				names := word.FindAllString(label.ReplaceAllString(span[0], ""), -1)
				for i := 1; i < len(names); i++ {
					found[names[i]], found[names[i-1]+"."+names[i]] = true, true
				}
				for _, subject := range codeSpan.FindAllStringSubmatch(heading+"\n"+previous, -1) {
					found[subject[1]+"."+span[1]] = true
				}
			}
		}
		previous = paragraph
	}
	return found
}

// missing lists what the page lacks of a kind of block and those inside it.
func (o *outline) missing(kind string, found map[string]bool) (lacking []string) {
	if !found[kind] {
		lacking = append(lacking, kind)
	}
	for setting := range o.settings {
		if !found[kind+"."+setting] {
			lacking = append(lacking, kind+"."+setting)
		}
	}
	for inner, child := range o.inner {
		lacking = append(lacking, child.missing(inner, found)...)
	}
	slices.Sort(lacking)
	return lacking
}

func TestReferenceHasEverySetting(t *testing.T) {
	root := language(t)
	config := string(must(os.ReadFile("../docs/config.md")))
	for kind, o := range root.inner {
		name, found := "config.md", documented(config)
		if kind == "gateway" || kind == "account" {
			name = "gateway-config.md"
			shared := found
			found = documented(string(must(os.ReadFile("../docs/" + name))))
			maps.DeleteFunc(shared, func(key string, holds bool) bool { return !holds || !strings.HasSuffix(key, ".for_each") })
			maps.Copy(found, shared)
		}
		if lacking := o.missing(kind, found); lacking != nil {
			t.Errorf("docs/%s lacks %s", name, strings.Join(lacking, ", "))
		}
	}

	t.Run("a missing row is noticed", func(t *testing.T) {
		cut := regexp.MustCompile("(?m)^\\| `(enabled|limits \\{ rate \\})` .*\n").ReplaceAllString(config, "")
		equal(t, []string{"limits.rate", "tool.enabled"}, root.inner["server"].missing("server", documented(cut)))
	})
	// A decoder might ask for a setting only when another has a certain value.
	t.Run("no setting escapes the search", func(t *testing.T) {
		reached := word.FindAllString(root.config(true), -1)
		for _, file := range must(filepath.Glob("*.go")) {
			for _, asked := range regexp.MustCompile(`\.(?:optional|required|attribute)\("(\w+)"`).FindAllStringSubmatch(string(must(os.ReadFile(file))), -1) {
				if !slices.Contains(reached, asked[1]) {
					t.Errorf("%s reads %q, which the search did not reach", file, asked[1])
				}
			}
		}
	})
}
