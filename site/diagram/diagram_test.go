package diagram

import (
	"image"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func shapeOf(table int, drawn []bool) Shape {
	return Shape{Width: 150 + table%3*20, Height: 40 + 18*len(drawn), Head: 14, Keys: make([]int, len(drawn))}
}

func TestSmallSchemaIsOnePicture(t *testing.T) {
	const hotels, rooms, customers, bookings, payments, log = 0, 1, 2, 3, 4, 5
	g := Graph{hotels: nil, rooms: {hotels}, customers: nil, bookings: {customers, rooms, bookings}, payments: {bookings, -1}, log: nil}
	groups := Split(g)
	if diff := cmp.Diff([][]int{{hotels, rooms, customers, bookings, payments}, {log}}, groups); diff != "" {
		t.Fatalf("Split() mismatch (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff([]int{0, 1, 1, 2, 3}, g.layers(groups[0])); diff != "" {
		t.Errorf("layers() mismatch (-want +got):\n%s", diff)
	}
	if lines := Draw(g, groups[0], shapeOf).Lines; len(lines) != 4 {
		t.Errorf("Draw() has the lines %v, want one for each of the 4 keys between two of its tables", lines)
	}
}

func TestAnySchemaIsLegible(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 80).Draw(t, "tables")
		g := Graph(rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(-1, n-1), 0, 4), n, n).Draw(t, "keys"))
		groups := Split(g)
		if all := slices.Sorted(slices.Values(slices.Concat(groups...))); len(all) != n || len(slices.Compact(all)) != n {
			t.Fatalf("the groups %v do not hold each of %d tables once", groups, n)
		}
		for _, group := range append(groups, Around(g, 0, g.Neighbours()[0])) {
			promised := 0
			p := Draw(g, group, func(table int, drawn []bool) Shape {
				promised += len(slices.DeleteFunc(slices.Clone(drawn), func(has bool) bool { return !has }))
				return shapeOf(table, drawn)
			})
			if len(p.Boxes) != len(group) || len(p.Lines) != promised || len(group) > maxTables || p.Width > maxLayers*(190+columnGap) {
				t.Fatalf("the group %v, with %d keys to draw, gives %+v", group, promised, p)
			}
			places := map[int]image.Rectangle{}
			for _, box := range p.Boxes {
				place := image.Rect(box.X, box.Y, box.X+box.Width, box.Y+box.Height)
				for _, other := range places {
					if place.Overlaps(other) {
						t.Fatalf("%v covers %v", place, other)
					}
				}
				if places[box.Table] = place; !place.In(image.Rect(0, 0, p.Width, p.Height)) {
					t.Fatalf("%v is outside the picture %+v", place, p)
				}
			}
			for _, line := range p.Lines {
				if places[g[line.Table][line.Key]].Max.X >= places[line.Table].Min.X {
					t.Fatalf("the line %+v does not lead to the left", line)
				}
			}
		}
	})
}
