package regalloc

import (
	"cmp"
	"slices"

	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// A web is a set of variables that phis, ties or copies connect and that are never live at
// once. Its members share a spill slot, and a register where they can.

// span is an inclusive range of points.
type span struct{ from, to point }

type listedSpan struct {
	span
	next int32
}

// run is a sorted list of spans. A web has a stack of runs of halving lengths, so that adding
// a small web to a large one takes little time.
type run struct {
	extent // in webs.sorted
	below  int32
}

type affinity struct {
	def, use mir.Var
	freq     float32
}

type webs struct {
	spans      []listedSpan
	sorted     []span
	runs       []run
	topRun     []int32 // by a web's root
	affinities []affinity
}

// addSpan adds a span that comes before all the others of v.
func (a *Allocator) addSpan(v *variable, from, to point) {
	if first := &a.spans[v.spans]; v.spans != 0 && first.from == to+1 {
		first.from = from
		return
	}
	a.spans = append(a.spans, listedSpan{span{from, to}, v.spans})
	v.spans = int32(len(a.spans) - 1)
}

func (a *Allocator) findWeb(v mir.Var) mir.Var {
	for a.vars[v].web != v {
		a.vars[v].web = a.vars[a.vars[v].web].web
		v = a.vars[v].web
	}
	return v
}

// buildWebs joins phis with their operands, hottest first, and then follows ties and copies.
func (a *Allocator) buildWebs() {
	a.sorted, a.runs = a.sorted[:0], append(a.runs[:0], run{})
	a.topRun = dense.Zeroed(a.topRun, len(a.vars))
	a.affinities = a.affinities[:0]
	for _, b := range a.flow.Order {
		phis := a.phisOf(b)
		for i := range phis {
			a.addAffinities(&phis[i], a.inEdges(b))
		}
	}
	slices.SortFunc(a.affinities, func(x, y affinity) int {
		if x.freq != y.freq {
			return cmp.Compare(y.freq, x.freq)
		}
		return cmp.Or(cmp.Compare(x.def, y.def), cmp.Compare(x.use, y.use))
	})
	for _, pair := range a.affinities {
		a.joinWebs(pair.def, pair.use)
	}
	for i := len(a.flow.Order) - 1; i >= 0 && !a.opts.Fast; i-- {
		body := a.bodyOf(a.flow.Order[i])
		for j := len(body) - 1; j >= 0; j-- {
			a.followTies(&body[j])
		}
	}
	for v := range a.vars {
		a.vars[v].web = a.findWeb(mir.Var(v))
	}
}

// addAffinities lists each variable that a phi reads once, with its hottest edge.
func (a *Allocator) addAffinities(phi *mir.Inst, edges []edge) {
	def, stamp := a.phiDef(phi), a.nextStamp()
	for i := range edges {
		use := a.phiUse(phi, &edges[i])
		switch v := &a.vars[use]; {
		case v.mark == stamp:
			a.affinities[v.scratch].freq = max(a.affinities[v.scratch].freq, edges[i].freq)
		case a.f.Vars[def].Bytes == a.f.Vars[use].Bytes:
			v.mark, v.scratch = stamp, int32(len(a.affinities))
			a.affinities = append(a.affinities, affinity{def, use, edges[i].freq})
		}
	}
}

// followTies joins each def that matters to the colorer with the use that it overwrites.
func (a *Allocator) followTies(inst *mir.Inst) {
	ops := a.f.OperandsOf(inst)
	for i := range ops {
		tie := tiedUse(inst, &ops[i])
		if tie < 0 || !a.vars[a.findWeb(ops[i].Var)].global {
			continue
		}
		def, first, second := ops[i].Var, ops[tie].Var, mir.Var(0)
		if commutes(inst, ops, tie) {
			second = ops[tie+1].Var
		}
		if second != 0 && a.findWeb(second) == a.findWeb(def) {
			continue
		}
		if !a.joinWebs(def, first) {
			a.joinWebs(def, second)
		}
	}
}

// tiedUse is the index of the use whose register def should take, or -1.
func tiedUse(inst *mir.Inst, def *mir.Operand) int {
	if inst.Op == mir.Copy && def.Role == mir.Def {
		return 1
	}
	return int(def.Tie) - 1
}

// commutes reports whether the tied use may change places with the next operand.
func commutes(inst *mir.Inst, ops []mir.Operand, tie int) bool {
	if inst.Flags&mir.Commutes == 0 || tie+1 >= len(ops) {
		return false
	}
	x, y := &ops[tie], &ops[tie+1]
	return y.Role == mir.Use && x.Var != 0 && y.Var != 0 && x.Reg == 0 && y.Reg == 0 && x.Class == y.Class
}

// joinWebs reports whether x and y are now in one web.
func (a *Allocator) joinWebs(x, y mir.Var) bool {
	if x == 0 || y == 0 {
		return false
	}
	vx, vy := &a.vars[x], &a.vars[y]
	cx, cy := &a.m.classes[vx.class], &a.m.classes[vy.class]
	if vx.remat || vy.remat || vx.lacksSpans() || vy.lacksSpans() || vx.revived || vy.revived ||
		cx.size != cy.size || !cx.units.overlaps(cy.units) {
		return false
	}
	large, small := a.findWeb(x), a.findWeb(y)
	if large == small {
		return true
	}
	if a.webSize(large) < a.webSize(small) {
		large, small = small, large
	}
	if a.interfere(large, small) || a.chance(4) {
		return false
	}
	for r := a.topRun[small]; r != 0; r = a.runs[r].below {
		a.pushRun(large, a.runs[r].extent)
	}
	a.vars[small].web = large
	a.vars[large].global = true
	return true
}

// webSize counts a web's spans, and gives it its first run if it has none.
func (a *Allocator) webSize(root mir.Var) (size int32) {
	if a.topRun[root] == 0 {
		from := int32(len(a.sorted))
		for s := a.vars[root].spans; s != 0; s = a.spans[s].next {
			a.sorted = append(a.sorted, a.spans[s].span)
		}
		a.pushRun(root, extent{from, int32(len(a.sorted))})
	}
	for r := a.topRun[root]; r != 0; r = a.runs[r].below {
		size += a.runs[r].len()
	}
	return size
}

func (a *Allocator) pushRun(root mir.Var, top extent) {
	below := a.topRun[root]
	for ; below != 0 && a.runs[below].len() < 2*top.len(); below = a.runs[below].below {
		x, y := a.sorted[top.from:top.to], a.sorted[a.runs[below].from:a.runs[below].to]
		top.from = int32(len(a.sorted))
		for len(x) > 0 && len(y) > 0 {
			if y[0].from < x[0].from {
				x, y = y, x
			}
			a.sorted, x = append(a.sorted, x[0]), x[1:]
		}
		a.sorted = append(append(a.sorted, x...), y...)
		top.to = int32(len(a.sorted))
	}
	a.topRun[root] = int32(len(a.runs))
	a.runs = append(a.runs, run{top, below})
}

func (a *Allocator) interfere(large, small mir.Var) bool {
	for r := a.topRun[small]; r != 0; r = a.runs[r].below {
		for _, s := range a.sorted[a.runs[r].from:a.runs[r].to] {
			for q := a.topRun[large]; q != 0; q = a.runs[q].below {
				if overlapsAny(a.sorted[a.runs[q].from:a.runs[q].to], s) {
					return true
				}
			}
		}
	}
	return false
}

func overlapsAny(sorted []span, s span) bool {
	low, high := 0, len(sorted)
	for low < high {
		if middle := (low + high) / 2; sorted[middle].to < s.from {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low < len(sorted) && sorted[low].from <= s.to
}
