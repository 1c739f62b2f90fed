package duplicate

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/debug/facts"
	"pablo/internal/debug/track"
	"pablo/internal/ir/ssa"
)

// versions lists, by block, the versions of copied values that the source's variables need.
type versions struct {
	wanted []bool                   // by original
	own    dense.Groups[facts.Fact] // the originals and phis, which a block's old nodes see
	copied dense.Groups[copied]     // the copies, which stand at its end, round after round
}

// stretch is the part of a block that one call of Copy has made, or else round 0.
type stretch struct {
	block cfg.Block
	round int
}

// confine goes by the blocks as they were. A node that sank below some line would show that line the
// version from another trip or another way.
func (d *Duplicator) confine(t *track.Tracker) {
	var originals []graph.Node
	for _, c := range d.copies {
		if d.g.Type(c.original).IsValue() {
			originals = append(originals, c.original)
		}
	}
	blockOf := func(n graph.Node) cfg.Block {
		if clone := int(n) - len(d.copyOf); clone >= 0 && clone < len(d.originals) {
			n = d.originals[clone]
		}
		return d.BlockOf(n)
	}
	t.Confine(originals, &d.Flow, blockOf)
}

// repairVariables does for the source's variables what Repair has done for uses, but makes no phi:
// where two versions meet and nothing else needs one, the variable is lost.
func (d *Duplicator) repairVariables(t *track.Tracker) {
	v := d.listVersions(t.Named())
	atStart := facts.Solve(&d.Flow, func(b cfg.Block, known *facts.Set) { v.advance(known, stretch{b, len(d.rounds)}) })
	groups, seen := map[stretch]int32{}, []facts.Set{nil}
	groupOf := func(n graph.Node) int32 {
		in := stretch{block: d.blockOfAny(n)}
		if int(n) < len(d.home) && d.home[n] != graph.None {
			in.round, _ = slices.BinarySearch(d.rounds, n+1)
		}
		if in.block != cfg.None && groups[in] == 0 {
			known := slices.Clone(atStart[in.block])
			v.advance(&known, in)
			groups[in], seen = int32(len(seen)), append(seen, known)
		}
		return groups[in]
	}
	varies := func(n graph.Node) bool { return v.wanted[n] }
	t.Substitute(varies, groupOf, func(group int32, value graph.Node) graph.Node {
		return graph.Node(seen[group].Get(int32(value)))
	})
}

// blockOfAny also knows the block of a Region or phi that Repair has made.
func (d *Duplicator) blockOfAny(n graph.Node) cfg.Block {
	switch g := d.g; {
	case g.IsControl(n):
		return d.BlockOf(n)
	case g.Op(n) == graph.Phi:
		return d.BlockOf(g.ControlOf(n))
	case int(n) < len(d.home) && d.home[n] != graph.None:
		return d.blockAt(d.home[n])
	}
	return cfg.None
}

func (d *Duplicator) listVersions(named []bool) *versions {
	v := &versions{wanted: make([]bool, len(named))}
	v.own.Reset(len(d.Blocks))
	v.copied.Reset(len(d.Blocks))
	for _, c := range d.copies {
		named[c.value] = true // the copy of a phi is the value on its edge
	}
	originals := map[ssa.Variable]graph.Node{}
	for _, c := range d.copies {
		if !named[c.original] || !d.g.Type(c.original).IsValue() {
			continue
		}
		if !v.wanted[c.original] {
			v.wanted[c.original], originals[d.variableOf[c.original]-1] = true, c.original
			v.addOwn(d.blockAt(d.home[c.original]), c.original, c.original)
		}
		if b := d.blockAt(c.control); b != cfg.None {
			v.copied.Add(b, c)
		}
	}
	for phi, variable := range d.renamer.Phis() {
		if original := originals[variable]; original != graph.None && d.blockAt(d.home[original]) != d.blockOfAny(phi) {
			v.addOwn(d.blockOfAny(phi), original, phi)
		}
	}
	v.own.Seal()
	v.copied.Seal()
	return v
}

func (v *versions) addOwn(b cfg.Block, original, version graph.Node) {
	if b != cfg.None {
		v.own.Add(b, facts.Fact{Key: int32(original), Value: int32(version)})
	}
}

// advance goes from the start of a block to the end of one of its stretches.
func (v *versions) advance(known *facts.Set, to stretch) {
	for _, f := range v.own.Of(to.block) {
		known.Put(f.Key, f.Value)
	}
	var before facts.Set // the phis of a round all read before any writes
	round := 0
	for _, c := range v.copied.Of(to.block) {
		if c.round > to.round {
			return
		}
		if c.round != round {
			round, before = c.round, append(before[:0], *known...)
		}
		if v.wanted[c.value] {
			known.Put(int32(c.original), before.Get(int32(c.value)))
		} else {
			known.Put(int32(c.original), int32(c.value))
		}
	}
}
