package site

import (
	"slices"
	"strings"

	"golang.org/x/text/width"

	"mcpdb/compiler/plan"
	"mcpdb/site/diagram"
)

// schema is a server's tables and views, as a graph of their foreign keys.
type schema struct {
	tables     []*object
	index      map[*object]int
	graph      diagram.Graph
	neighbours [][]int
}

// The measures of a table's box, in pixels, which follow the type sizes in site.css.
const (
	headHeight   = 42
	rowHeight    = 18
	boxPadding   = 10
	tagWidth     = 24
	nameAdvance  = 7.25
	rowAdvance   = 6.65
	minBoxWidth  = 168
	maxBoxWidth  = 256
	loneBoxWidth = 224 // so that tables with no line stand in a grid
)

// drawing is a picture with the contents of its boxes.
type drawing struct {
	diagram.Picture
	schema *schema
	rows   map[int][]boxRow
}

// boxRow is one line of a table's box.
type boxRow struct{ tag, text, class string }

func newSchema(s *server) schema {
	sc := schema{tables: s.those((*object).isTable), index: map[*object]int{}}
	for i, t := range sc.tables {
		sc.index[t] = i
	}
	sc.graph = make(diagram.Graph, len(sc.tables))
	for i, t := range sc.tables {
		for _, key := range t.ForeignKeys {
			parent, exposed := sc.index[s.objectByName[key.Parent]]
			if !exposed {
				parent = -1
			}
			sc.graph[i] = append(sc.graph[i], parent)
		}
	}
	sc.neighbours = sc.graph.Neighbours()
	return sc
}

// whole draws every table once.
func (sc *schema) whole() (drawings []drawing) {
	for _, group := range diagram.Split(sc.graph) {
		drawings = append(drawings, sc.draw(group))
	}
	return drawings
}

// around draws a table among its neighbours, and lists those that did not fit.
func (sc *schema) around(o *object) (d drawing, others []*object) {
	at := sc.index[o]
	group := diagram.Around(sc.graph, at, sc.neighbours[at])
	for _, neighbour := range sc.neighbours[at] {
		if !slices.Contains(group, neighbour) {
			others = append(others, sc.tables[neighbour])
		}
	}
	return sc.draw(group), others
}

func (sc *schema) isJoined(o *object) bool { return o.isTable() && len(sc.neighbours[sc.index[o]]) > 0 }

func (sc *schema) draw(group []int) drawing {
	d := drawing{schema: sc, rows: map[int][]boxRow{}}
	d.Picture = diagram.Draw(sc.graph, group, func(table int, drawn []bool) diagram.Shape {
		t := sc.tables[table]
		rows, keyRows := boxRows(t, drawn)
		d.rows[table] = rows
		shape := diagram.Shape{Width: minBoxWidth, Height: rowTop(len(rows)) + boxPadding/2, Head: headHeight / 2}
		for _, row := range keyRows {
			shape.Keys = append(shape.Keys, rowTop(row)+rowHeight/2)
		}
		if len(group) > 1 {
			widest := nameAdvance * float64(cells(revealed(t.title)))
			for _, row := range rows {
				widest = max(widest, tagWidth+rowAdvance*float64(cells(revealed(row.text))))
			}
			shape.Width = min(max(shape.Width, int(widest)+1+2*boxPadding), maxBoxWidth)
		} else {
			shape.Width = loneBoxWidth
		}
		return shape
	})
	return d
}

func rowTop(row int) int { return headHeight + boxPadding/2 + row*rowHeight }

// boxRows lists a table's keys and pins, and says on which row each foreign key is.
func boxRows(t *object, drawn []bool) (rows []boxRow, keyRows []int) {
	if len(t.PrimaryKey) > 0 {
		rows = append(rows, boxRow{"PK", strings.Join(t.PrimaryKey, ", "), ""})
	}
	for _, c := range t.Columns {
		if c.Pin != "" {
			rows = append(rows, boxRow{"PIN", c.Name, pinned})
		}
	}
	for i, key := range t.ForeignKeys {
		keyRows, rows = append(keyRows, len(rows)), append(rows, boxRow{"FK", strings.Join(key.Columns, ", "), keyTone(key)})
		if !drawn[i] {
			rows = append(rows, boxRow{"", "→ " + t.server.unqualified(key.Parent), "aside"})
		}
	}
	summary := count(len(t.Columns), "column", "columns")
	if hidden := hiddenColumns(t.Object); hidden > 0 {
		summary = number(hidden) + " of " + number(len(t.Columns)) + " hidden"
	}
	return append(rows, boxRow{"", summary, "aside"}), keyRows
}

func keyTone(key plan.ForeignKey) string {
	if key.PinThrough {
		return pinned
	}
	return ""
}

// cells measures text in a monospaced font.
func cells(text string) (n int) {
	for _, r := range text {
		if n++; width.LookupRune(r).Kind() == width.EastAsianWide || width.LookupRune(r).Kind() == width.EastAsianFullwidth {
			n++
		}
	}
	return n
}

// fit shortens text to some pixels. It takes from the middle, since long names tend to differ at their ends.
func fit(text string, pixels int, advance float64) string {
	text = revealed(text)
	room, runes := int(float64(pixels)/advance), []rune(text)
	for keep := min(room-1, len(runes)); cells(text) > room; keep-- {
		text = string(runes[:keep-keep/2]) + "…" + string(runes[len(runes)-keep/2:])
	}
	return text
}
