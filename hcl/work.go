package hcl

import (
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zclconf/go-cty/cty"
)

// This file estimates work, from above, in the units of a [meter].

// About what cty needs to hold an element, and a map or object.
const elementBytes, mapBytes = 32, 256

// size counts a part of v as often as it occurs, and stops once it is past limit.
func size(v cty.Value, limit float64) (total float64) {
	switch t := v.Type(); {
	case !v.IsKnown(), v.IsNull(), t.IsCollectionType() && v.LengthInt() == 0:
		return typeSize(t, limit)
	case t == cty.String:
		// Wherever it goes, a long run of digits may be read as a number.
		text := v.AsString()
		total = float64(len(text)) + workOfDigits(float64(len(text)-len(strings.TrimLeft(text, "+-.0123456789"))))
	case t == cty.Number:
		total = workOfDigits(float64(v.AsBigFloat().MantExp(nil)) / 3)
	case v.CanIterateElements():
		if isMap(v) {
			total = mapBytes
		}
		for key, element := range v.Elements() {
			if total += float64(len(textOf(key))) + size(element, limit-total); total > limit {
				break
			}
		}
	}
	return elementBytes + total
}

// typeSize is for a value that holds nothing, whose type can still be vast.
func typeSize(t cty.Type, limit float64) (total float64) {
	var parts []cty.Type
	switch {
	case t.IsCollectionType():
		parts = []cty.Type{t.ElementType()}
	case t.IsTupleType():
		parts = t.TupleElementTypes()
	case t.IsObjectType():
		for _, part := range t.AttributeTypes() {
			parts = append(parts, part)
		}
	}
	for _, part := range parts {
		if total += typeSize(part, limit-total); total > limit {
			break
		}
	}
	return elementBytes + total
}

// textOf returns "" for anything but a string.
func textOf(v cty.Value) string {
	if v.IsKnown() && isString(v) {
		return v.AsString()
	}
	return ""
}

// count returns 1 for anything but a collection.
func count(v cty.Value) float64 {
	if v.IsKnown() && !v.IsNull() && v.CanIterateElements() {
		return float64(v.LengthInt())
	}
	return 1
}

// workOfDigits is what it takes to read or write a number that long.
func workOfDigits(digits float64) float64 { return digits * digits / 16 }

var numeral = regexp.MustCompile(`^[+-]?([\d.]+)(?:[eEpP][+-]?(\d+))?$`)

// workAsNumber is for a string that may be converted, such as "1e99999999".
func workAsNumber(v cty.Value) float64 {
	parts := numeral.FindStringSubmatch(textOf(v))
	if parts == nil {
		return 0
	}
	exponent, _ := strconv.ParseFloat(parts[2], 64) // zero if absent
	return workOfDigits(float64(len(parts[1])) + exponent)
}

// workToUnify is for finding one type for a value's elements: cty compares each pair.
func workToUnify(v cty.Value) (total float64) {
	if !v.IsKnown() || v.IsNull() || !v.Type().IsTupleType() && !v.Type().IsObjectType() {
		return 0
	}
	widest := 0.0
	for _, element := range v.Elements() {
		total, widest = total+workToUnify(element), max(widest, count(element))
	}
	return total + count(v)*count(v)*widest/8
}

// workToMakeSet allows for numbers that start alike, which cty hashes alike.
func workToMakeSet(v cty.Value) float64 {
	numbers := 0.0
	for _, part := range cty.DeepValues(v) {
		if part.Type() == cty.Number {
			numbers++
		}
	}
	return workToUnify(v) + numbers*numbers*elementBytes
}

// argumentWork is for the functions whose arguments are converted, which HCL may do before the call.
var argumentWork = map[string]func(cty.Value) float64{
	"toset": workToMakeSet, "setunion": workToMakeSet, "setintersection": workToMakeSet, "setsubtract": workToMakeSet,
	"tolist": workToUnify, "tomap": workToUnify, "coalesce": workToUnify, "setproduct": workToUnify, "chunklist": workToUnify,
	"compact": workToUnify, "distinct": workToUnify, "join": workToUnify, "sort": workToUnify, "zipmap": workToUnify,
}

// functionWork is for the functions that can do far more than read their arguments.
var functionWork = map[string]func(args []cty.Value) float64{
	"format":     workToFormat,
	"formatlist": workToFormat,
	"indent": func(args []cty.Value) float64 {
		spaces, _ := args[0].AsBigFloat().Float64()
		return max(0, spaces) * float64(1+strings.Count(textOf(args[1]), "\n"))
	},
	"join": func(args []cty.Value) float64 { return float64(len(textOf(args[0]))) * sum(args[1:], count) },
	"replace": func(args []cty.Value) float64 {
		return float64(strings.Count(textOf(args[0]), textOf(args[1])) * len(textOf(args[2])))
	},
	"split": func(args []cty.Value) float64 {
		return float64(strings.Count(textOf(args[1]), textOf(args[0])) * elementBytes)
	},
	"regex":    func(args []cty.Value) float64 { return workToMatch(args[0], args[1]) },
	"regexall": func(args []cty.Value) float64 { return elementBytes * workToMatch(args[0], args[1]) },
	"regexreplace": func(args []cty.Value) float64 {
		return workToMatch(args[1], args[0]) + float64(len(textOf(args[0]))*len(textOf(args[2])))
	},

	"concat":   func(args []cty.Value) float64 { return float64(len(args) * len(args)) },
	"distinct": func(args []cty.Value) float64 { return count(args[0]) * size(args[0], maxWork) / 4 },
	"setproduct": func(args []cty.Value) float64 {
		tuples, each := 1.0, 0.0
		for _, arg := range args {
			tuples, each = min(tuples*count(arg), maxWork), each+size(arg, maxWork)/max(1, count(arg))
		}
		return tuples * each
	},

	"tonumber": func(args []cty.Value) float64 { return workAsNumber(args[0]) },
	"parseint": func(args []cty.Value) float64 { return workOfDigits(float64(len(textOf(args[0])))) },
	"abs":      workOfArguments, "ceil": workOfArguments, "floor": workOfArguments, "range": workOfArguments,

	"csvdecode":  func(args []cty.Value) float64 { return float64(len(textOf(args[0])) * elementBytes) },
	"jsondecode": func(args []cty.Value) float64 { return workToDecode(textOf(args[0])) },
}

func sum(values []cty.Value, of func(cty.Value) float64) (total float64) {
	for _, v := range values {
		total += of(v)
	}
	return total
}

// workOfArguments is for a function of numbers, which may have been given as strings.
func workOfArguments(args []cty.Value) float64 { return size(cty.TupleVal(args), maxWork) }

// A verb's width and precision, and its letter.
var formatVerb = regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d*))?(?:\[\d+\])?(.)`)

func workToFormat(args []cty.Value) (total float64) {
	format, results, text, digits := textOf(args[0]), 1.0, 0.0, 0.0
	for _, arg := range args[1:] {
		results, text = max(results, count(arg)), max(text, size(arg, maxWork))
		for _, v := range cty.DeepValues(arg) {
			digits += workAsNumber(v)
		}
	}
	for _, verb := range formatVerb.FindAllStringSubmatch(format, -1) {
		width, _ := strconv.ParseFloat(verb[1], 64) // zero if absent
		precision, _ := strconv.ParseFloat(verb[2], 64)
		if total += results*(width+precision) + text; !strings.ContainsAny(verb[3], "svq%") {
			total += digits
		}
	}
	for _, arg := range args { // formatlist repeats whatever is not a list
		total += results * float64(len(textOf(arg))*max(1, strings.Count(format, "[")))
	}
	return total
}

func workToMatch(pattern, text cty.Value) float64 {
	const longestRepeat = 1000
	if work := float64(len(textOf(pattern))) * longestRepeat; work > maxWork { // even to compile it
		return work
	}
	parsed, err := syntax.Parse(textOf(pattern), syntax.Perl)
	if err != nil {
		return 0 // the function says what is wrong
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return 0
	}
	return float64(len(program.Inst) * (elementBytes + len(textOf(text))))
}

// workToDecode is for JSON, which cty reads once for each level.
func workToDecode(text string) (total float64) {
	d := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for d.StackDepth() <= maxNesting {
		token, err := d.ReadToken()
		if err != nil {
			return total
		}
		total += float64((elementBytes + len(token.String())) * (1 + d.StackDepth()))
	}
	return maxWork
}
