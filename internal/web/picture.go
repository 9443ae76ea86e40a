package web

import (
	"fmt"
	"slices"
	"strings"

	"github.com/contractbot/contractbot/internal/consumers"
	"github.com/contractbot/contractbot/internal/report"
)

// The measures of a picture, in pixels, and how much fits in one.
const (
	boxWidth, boxHeight = 208, 48
	columnGap, rowGap   = 56, 12
	mostBoxes           = 30
	mostColumns         = 5
	nameRunes           = 24
	captionRunes        = 30
)

// picture is what lies downstream of a contract, as a tree that grows to the right.
type picture struct {
	Width, Height int
	Boxes         []*box
	// Edges are SVG paths.
	Edges []string
	// More counts the consumers that didn't fit.
	More int
}

type box struct {
	X, Y, Width, Height int
	// Title is the whole of Name, which may be cut.
	Name, Caption, Title string

	fed []*box
}

func newBox(name, caption string) *box {
	return &box{Width: boxWidth, Height: boxHeight, Name: shorten(name, nameRunes), Caption: shorten(caption, captionRunes), Title: name}
}

// draw lays out consumers, which come nearest first. One that is reached by two routes is drawn on each.
func draw(contract string, readers []report.ConsumerResult) picture {
	root := newBox(contract, "this contract")
	p := picture{Boxes: []*box{root}}
	route := func(names ...string) string { return strings.Join(names, "\x00") }
	byRoute, met := map[string]*box{"": root}, map[string]bool{}
	for _, c := range readers {
		own, parent := route(append(slices.Clone(c.Via), c.Name)...), byRoute[route(c.Via...)]
		if met[route(own, c.Repository)] {
			continue
		}
		met[route(own, c.Repository)] = true
		if parent == nil || len(p.Boxes) > mostBoxes || len(c.Via)+2 > mostColumns {
			p.More++
			continue
		}
		b := newBox(c.Name, origin(c))
		byRoute[own], parent.fed, p.Boxes = b, append(parent.fed, b), append(p.Boxes, b)
	}
	p.place(root, 1)
	p.Height -= rowGap - 2
	return p
}

// place gives each leaf the next row, and puts a box level with the middle of those that it feeds.
func (p *picture) place(b *box, x int) {
	b.X, p.Width = x, max(p.Width, x+boxWidth+1)
	if len(b.fed) == 0 {
		b.Y, p.Height = p.Height+1, p.Height+boxHeight+rowGap
		return
	}
	for _, next := range b.fed {
		p.place(next, x+boxWidth+columnGap)
	}
	b.Y = (b.fed[0].Y + b.fed[len(b.fed)-1].Y) / 2
	for _, next := range b.fed {
		from, middle := x+boxWidth, x+boxWidth+columnGap/2
		p.Edges = append(p.Edges, fmt.Sprintf("M%d %dC%d %[2]d %[3]d %d %d %[4]d", from, b.Y+boxHeight/2, middle, next.Y+boxHeight/2, next.X-7))
	}
}

// origin says in a few words where a consumer is known from.
func origin(c report.ConsumerResult) string {
	switch consumers.Kind(c.Source) {
	case consumers.OpenLineage:
		return "OpenLineage job"
	case consumers.Listed:
		return "listed in the contract"
	case consumers.DBT:
		return "dbt · " + c.Repository
	case consumers.Copy:
		return "keeps a copy"
	default:
		return c.Repository
	}
}

// shorten cuts out the middle, since names often differ only at an end.
func shorten(text string, most int) string {
	runes := []rune(text)
	if len(runes) <= most {
		return text
	}
	return string(runes[:most/2]) + "…" + string(runes[len(runes)-(most-1)/2:])
}
