package db

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Drift is one way in which a database is no longer as its lock file says.
type Drift struct {
	Change Change `json:"change"`
	Place
	// Locked and Live describe the thing as it was, and as it is. Code that is not selected has only a digest.
	Locked string `json:"locked,omitzero"`
	Live   string `json:"live,omitzero"`
}

// Change is what has happened to a thing since it was locked.
type Change string

// The changes.
const (
	Added   Change = "added"
	Dropped Change = "dropped"
	Altered Change = "altered"
)

// Place is an object, or one part of it: Kind "table", Object "public.t", Part "column", Name "id".
type Place struct {
	Kind   string `json:"kind"`
	Object string `json:"object"`
	Part   string `json:"part,omitzero"`
	Name   string `json:"name,omitzero"`
}

func (p Place) whole() Place { return Place{Kind: p.Kind, Object: p.Object} }

func (p Place) String() string {
	object := strings.TrimSpace(cmp.Or(kindLabels[p.Kind], p.Kind) + " " + p.Object)
	if p.Part == "" {
		return object
	}
	return strings.TrimSpace(p.Part+" "+p.Name) + " of " + object
}

// The kinds of place that are not kinds of object.
const (
	kindAccount      = "account"
	kindNeeds        = "needs"
	kindCode         = "other_code"
	kindOtherRoutine = "other_routine"
	kindType         = "type"
)

var kindLabels = map[string]string{kindAccount: "the account", kindNeeds: "privileges needed for", kindCode: "code of", kindOtherRoutine: "unselected routine"}

// digested is the place whose digest covers p too, if there is one.
func (p Place) digested() Place {
	names := map[string]string{"": p.Kind, "definition": p.Kind, "trigger": "trigger " + p.Name + " on", "policy": "row security on", "row security": "row security on"}
	return Place{Kind: kindCode, Object: names[p.Part] + " " + p.Object}
}

// Compare lists the drift from locked to live, by object. There is none just if both
// would give the same lock file.
func Compare(locked, live *Catalog) (drifts []Drift) {
	before, after := locked.facts(), live.facts()
	places := slices.Collect(maps.Keys(before))
	for place := range after {
		if _, known := before[place]; !known {
			places = append(places, place)
		}
	}
	slices.SortFunc(places, func(a, b Place) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Part, b.Part), cmp.Compare(a.Name, b.Name))
	})
	// What only follows from other drift is left out, unless there is no other.
	var consequences []Drift
	for _, place := range places {
		was, existed := before[place]
		is, exists := after[place]
		_, objectExisted := before[place.whole()]
		_, objectExists := after[place.whole()]
		d := Drift{Altered, place, was, is}
		switch {
		case existed && exists && was == is, place.Part != "" && objectExisted != objectExists:
			continue
		case !existed:
			d.Change = Added
		case !exists:
			d.Change = Dropped
		}
		isOrder := strings.HasSuffix(place.Part, " order")
		reordered := isOrder && slices.Equal(slices.Sorted(strings.SplitSeq(was, ", ")), slices.Sorted(strings.SplitSeq(is, ", ")))
		if isOrder && !reordered || place.Kind == kindType && place.Part == "" && d.Change != Altered {
			consequences = append(consequences, d)
		} else {
			drifts = append(drifts, d)
		}
	}
	if drifts == nil {
		return consequences
	}
	named := map[Place]bool{}
	for _, d := range drifts {
		named[d.digested()] = true
	}
	return slices.DeleteFunc(drifts, func(d Drift) bool { return named[d.Place] })
}
