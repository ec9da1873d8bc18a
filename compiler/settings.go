package compiler

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"mcpdb/compiler/plan"
	"mcpdb/hcl"
)

// settingsOf lists every field of a config's block that is not zero, at any depth.
// Strings go through asWritten, since any of them may be a path.
func settingsOf[Block any](block Block, asWritten func(string) string) plan.Settings {
	settings := plan.Settings{}
	var add func(name string, v reflect.Value)
	add = func(name string, v reflect.Value) {
		switch _, prints := reflect.TypeAssert[fmt.Stringer](v); {
		case v.Type() == reflect.TypeFor[hcl.Range]():
		case v.Kind() == reflect.String:
			settings[name] = asWritten(v.String())
		case v.Kind() == reflect.Pointer && !v.IsNil():
			add(name, v.Elem())
		case v.Kind() == reflect.Struct && !prints:
			for field, value := range v.Fields() {
				if field.IsExported() && !value.IsZero() {
					add(settingName(name, field.Name), value)
				}
			}
		case v.Kind() == reflect.Slice:
			for i, item := range v.Seq2() {
				add(fmt.Sprintf("%s[%v]", name, i), item)
			}
		case v.Kind() == reflect.Map:
			for key, item := range v.Seq2() {
				add(fmt.Sprintf("%s[%v]", name, key), item)
			}
		default:
			settings[name] = fmt.Sprint(v)
		}
	}
	add("", reflect.ValueOf(block))
	return settings
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)

// settingName spells a field as a config does: CARoot in tls.acme is tls.acme.ca_root.
func settingName(block, field string) string {
	if field == "Value" { // of an [hcl.Located]
		return block
	}
	return strings.TrimPrefix(block+"."+strings.ToLower(wordStart.ReplaceAllString(field, "$1${3}_$2$4")), ".")
}
