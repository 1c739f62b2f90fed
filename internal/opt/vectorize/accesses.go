package vectorize

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/induction"
	"pablo/internal/ir"
)

// maxAccesses bounds the pairs that are checked for overlap.
const maxAccesses = 96

// maxFields is the longest stride, in elements, for which whole vectors are moved and shuffled.
const maxFields = 8

// layout is how the loop at hand touches memory.
type layout struct {
	accesses []access // in an order that the program allows
	families []family
	groups   []group      // in the order in which the vector loop runs them
	assumed  []assumption // that must be checked before it
	backward bool         // all addresses go down, so lane 0 has the last iteration
}

// access is a Load or a Store.
type access struct {
	node   graph.Node
	block  cfg.Block // that it runs in
	family int
	offset int64 // from the family's anchor
	group  int   // or noGroup if its address is fixed
}

const noGroup = -1

// family is the accesses whose addresses keep their distance from each other.
type family struct {
	anchor graph.Node // one of those addresses
	step   int64

	// If index is set, the anchor is no affine value, but base + index*scale.
	base, index graph.Node
	scale       int64
}

// assumption says that an address lies at an offset from another.
type assumption struct {
	from, to graph.Node
	offset   int64
}

// group is the accesses of a family that fall within one stride, and that move together.
type group struct {
	isStore bool
	family  int
	elem    graph.Type
	fields  int   // how many elements one stride has, or 0 if the lanes must go one by one
	offset  int64 // of field 0
	members []int // index layout.accesses
}

// position is that of the access in whose place the group runs: loads move up, and stores down.
func (gr *group) position() int {
	if gr.isStore {
		return gr.members[len(gr.members)-1]
	}
	return gr.members[0]
}

// accessType is the type of what a Load or Store moves.
func (v *Vectorizer) accessType(n graph.Node) graph.Type {
	if v.g.Op(n) == graph.Store {
		n = v.g.In(n, graph.InValue)
	}
	return v.g.Type(n)
}

func (v *Vectorizer) sizeOf(a access) int64 { return v.accessType(a.node).Bytes() }

func (v *Vectorizer) findAccesses() bool {
	g := v.g
	v.layout = layout{accesses: v.accesses[:0], families: v.families[:0], groups: v.groups[:0], assumed: v.assumed[:0]}
	for _, b := range v.blocks {
		for _, op := range [...]graph.Op{graph.Store, graph.Load} {
			for _, m := range v.body {
				if g.Op(m.node) == op && v.Schedule.Earliest(m.node) == b {
					v.listAccesses(m.node, b)
				}
			}
		}
	}
	if len(v.accesses) > maxAccesses {
		return v.refuse("it is too large")
	}
	for i := range v.accesses {
		if v.findFamily(&v.accesses[i]); !v.findGroup(i) {
			return false
		}
	}
	slices.SortFunc(v.groups, func(x, y group) int { return x.position() - y.position() })
	v.backward = len(v.groups) > 0 && len(v.recurrences) == 0
	for i := range v.groups {
		gr := &v.groups[i]
		v.backward = v.backward && gr.fields > 0 && v.families[gr.family].step < 0
		v.placeFields(gr)
		for _, member := range gr.members {
			v.accesses[member].group = i
		}
	}
	return true
}

// listAccesses lists those of block b that n needs, and then n if it is one. A store
// needs the loads of the state that it replaces.
func (v *Vectorizer) listAccesses(n graph.Node, b cfg.Block) {
	g, m := v.g, v.member(n)
	if m == nil || m.access != 0 || g.Op(n) == graph.Phi || v.Schedule.Earliest(n) != b {
		return
	}
	m.access = -1
	for _, in := range g.Operands(n) {
		v.listAccesses(in, b)
	}
	if g.Op(n) == graph.Store {
		for _, other := range v.body {
			if g.Op(other.node) == graph.Load && g.In(other.node, graph.InMemory) == g.In(n, graph.InMemory) {
				v.listAccesses(other.node, b)
			}
		}
	}
	if g.Op(n) == graph.Load || g.Op(n) == graph.Store {
		v.accesses = append(v.accesses, access{node: n, block: b, group: noGroup})
		m.access = len(v.accesses)
	}
}

func (v *Vectorizer) findFamily(a *access) {
	address := v.g.In(a.node, graph.InAddress)
	value := v.Of(address)
	isRegular := value.Affine && max(value.Step, -value.Step) < induction.MaxStep
	for i, f := range v.families {
		if f.step != value.Step || !isRegular || f.index != graph.None {
			continue
		}
		if offset, sure, ok := v.Distance(f.anchor, address); ok {
			if a.family, a.offset = i, offset; !sure {
				v.assumed = append(v.assumed, assumption{f.anchor, address, offset})
			}
			return
		}
	}
	a.family = len(v.families)
	if isRegular {
		v.families = append(v.families, family{anchor: address, step: value.Step})
		return
	}
	var f family
	f.anchor, a.offset = ir.SplitOffset(v.g, address)
	f.base, f.index, f.scale = v.splitIndex(f.anchor)
	v.families = append(v.families, f)
}

// splitIndex takes an address apart as base + index*scale. The base is fixed.
func (v *Vectorizer) splitIndex(address graph.Node) (base, index graph.Node, scale int64) {
	g := v.g
	if g.Op(address) != graph.AddPtr || !v.isFixed(g.Left(address)) {
		return g.Const(graph.Ptr, 0), address, 1
	}
	base, index = g.Left(address), g.Right(address)
	if g.Op(index) == graph.Shl {
		if by, ok := g.Uint(g.Right(index)); ok && by <= 3 {
			return base, g.Left(index), 1 << by
		}
	}
	return base, index, 1
}

func (v *Vectorizer) findGroup(i int) bool {
	a := v.accesses[i]
	f, t, isStore := v.families[a.family], v.accessType(a.node), v.g.Op(a.node) == graph.Store
	if f.step == 0 && f.index == graph.None {
		if isStore {
			return v.mayStoreOnce(a) || v.refuse("it stores to one place again and again")
		}
		return v.isFixed(a.node) || v.refuse("it loads from one place, but cannot do so beforehand")
	}
	if !isLane(t) {
		return v.refuse("it moves values of type " + t.String())
	}
	stride, fields := max(f.step, -f.step), 0
	if stride%t.Bytes() == 0 && stride/t.Bytes() <= maxFields {
		fields = int(stride / t.Bytes())
	}
	for k := range v.groups {
		gr := &v.groups[k]
		if fields > 0 && gr.isStore == isStore && gr.family == a.family && v.fitsGroup(a, gr) {
			gr.members = append(gr.members, i)
			return true
		}
	}
	v.groups = append(v.groups, group{isStore: isStore, family: a.family, elem: t, fields: fields, members: []int{i}})
	return true
}

// mayStoreOnce reports whether a store to a fixed address can wait until the vector loops are done.
func (v *Vectorizer) mayStoreOnce(a access) bool {
	value := v.g.In(a.node, graph.InValue)
	return v.guardOf(a.block) == v.blocks[0] && (v.Of(value).Affine || v.carrier(value) >= 0)
}

// carrier is the number of a phi of the header that takes n, or -1.
func (v *Vectorizer) carrier(n graph.Node) int {
	return slices.IndexFunc(v.body[:v.phis], func(phi member) bool { return v.next(phi.node) == n })
}

// fitsGroup takes stores under any condition, as those to one field are blended. Loads must share theirs.
func (v *Vectorizer) fitsGroup(a access, gr *group) bool {
	size := gr.elem.Bytes()
	return v.sizeOf(a) == size && !slices.ContainsFunc(gr.members, func(member int) bool {
		other := v.accesses[member]
		distance := max(a.offset-other.offset, other.offset-a.offset)
		isLikeLoad := distance != 0 && v.guardOf(a.block) == v.guardOf(other.block)
		return distance%size != 0 || distance >= size*int64(gr.fields) ||
			sliceOf(v.g, a.node) != sliceOf(v.g, other.node) || !gr.isStore && !isLikeLoad
	})
}

// placeFields puts the fields that nothing touches on the side of the next iteration.
func (v *Vectorizer) placeFields(gr *group) {
	lowest, highest := v.accesses[gr.members[0]].offset, v.accesses[gr.members[0]].offset
	for _, member := range gr.members {
		lowest, highest = min(lowest, v.accesses[member].offset), max(highest, v.accesses[member].offset)
	}
	if gr.offset = lowest; gr.fields > 0 && v.families[gr.family].step < 0 {
		gr.offset = highest - int64(gr.fields-1)*gr.elem.Bytes()
	}
}

func (v *Vectorizer) fieldOf(a access) int {
	gr := &v.groups[a.group]
	return int((a.offset - gr.offset) >> bits.TrailingZeros64(uint64(gr.elem.Bytes())))
}

// sliceOf is an Access with the slice of n, and none of its promises of alignment or of type.
func sliceOf(g *graph.Graph, n graph.Node) graph.Access {
	return graph.Access(0).InSlice(ir.SliceOf(g, n))
}
