package wizard

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// bind declares the next bind's param, if it is new, and returns the SQL for it.
// What the hint does not say comes from the saved settings.
func (t *translator) bind(hint []string) (string, error) {
	position := strconv.Itoa(len(t.binds))
	name := cmp.Or(t.saved["PARAM_NAME_"+position].value, fmt.Sprint("Param", len(t.binds)+1))
	typeWords := strings.Fields(t.saved["PARAM_DATATYPE_"+position].value)
	if len(hint) > 0 {
		name = hint[0]
	}
	if len(hint) > 1 {
		typeWords = hint[1:]
	}
	name = "Param" + name

	p, isKnown := t.byOldName[name]
	sqlType := typeNamed(typeWords)
	if !isKnown {
		typ, err := t.paramType(name, sqlType)
		if err != nil {
			return "", err
		}
		p = param{t.paramName(name), typ}
		t.params, t.byOldName[name] = append(t.params, p), p
	}
	t.binds = append(t.binds, p.name)
	if cast := casts[t.syntax][paramTypes[sqlType]]; cast != "" {
		return fmt.Sprintf(cast, ":"+p.name), nil
	}
	return ":" + p.name, nil
}

var unfitForParamName = regexp.MustCompile(`\W`)

// paramName returns the old name if clients and HCL can take it.
func (t *translator) paramName(old string) string {
	stem := unfitForParamName.ReplaceAllString(old, "_")
	name := stem
	for n := 2; t.taken[strings.ToLower(name)] || len(name) > longestToolName; n++ {
		name = numbered(stem[:min(len(stem), longestToolName-len("_1000000"))], n)
	}
	if name != old {
		t.notes = append(t.notes, fmt.Sprintf("the argument %q is now %s, since a name has up to %d letters, digits and _, and is unique in any case", old, name, longestToolName))
	}
	t.taken[strings.ToLower(name)] = true
	return name
}
