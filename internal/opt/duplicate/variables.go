package duplicate

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/debug/facts"
	"pablo/internal/debug/track"
)

// versions lists, by block, the versions of copied values that the source's variables need.
type versions struct {
	named, wanted []bool                   // by node; by original
	values        []graph.Node             // the originals
	originalOf    []graph.Node             // by the renamer's variable
	own           dense.Groups[facts.Fact] // the originals and phis, which a block's old nodes see
	copied        dense.Groups[copied]     // the copies, which stand at its end, round after round

	solver        facts.Solver
	known, before facts.Set
}

// stretch is the part of a block that one call of Copy has made, or else round 0.
type stretch struct {
	block cfg.Block
	round int
}

// confine goes by the blocks as they were. A node that sank below some line would show that line the
// version from another trip or another way.
func (d *Duplicator) confine(t *track.Tracker) {
	v := &d.versions
	v.values = v.values[:0]
	for _, c := range d.copies {
		if d.g.Type(c.original).IsValue() {
			v.values = append(v.values, c.original)
		}
	}
	blockOf := func(n graph.Node) cfg.Block {
		if clone := int(n) - len(d.copyOf); clone >= 0 && clone < len(d.originals) {
			n = d.originals[clone]
		}
		return d.BlockOf(n)
	}
	t.Confine(v.values, &d.Flow, blockOf)
}

// repairVariables does for the source's variables what Repair has done for uses, but makes no phi:
// where two versions meet and nothing else needs one, the variable is lost.
func (d *Duplicator) repairVariables(t *track.Tracker) {
	v := &d.versions
	if v.named = t.Named(v.named); !d.listVersions() {
		return
	}
	v.solver.Solve(&d.Flow, func(b cfg.Block, known *facts.Set) { v.advance(known, stretch{b, len(d.rounds)}) })
	// The group of a block's old nodes is the block. That of a copy is numbered after the blocks.
	blocks := int32(len(d.Blocks))
	var later []stretch
	groupOf := func(n graph.Node) int32 {
		in := stretch{block: d.blockOfAny(n)}
		if int(n) < len(d.home) && d.home[n] != graph.None {
			in.round, _ = slices.BinarySearch(d.rounds, n+1)
		}
		if in.round == 0 || in.block == cfg.None {
			return in.block
		}
		if len(later) == 0 || later[len(later)-1] != in {
			later = append(later, in)
		}
		return blocks + int32(len(later)-1)
	}
	seen := stretch{block: cfg.None}
	t.Substitute(func(n graph.Node) bool { return v.wanted[n] }, groupOf, func(group int32, value graph.Node) graph.Node {
		in := stretch{block: group}
		switch {
		case group == cfg.None:
			return graph.None
		case group >= blocks:
			in = later[group-blocks]
		}
		if in != seen {
			seen, v.known = in, append(v.known[:0], v.solver.AtStart(in.block)...)
			v.advance(&v.known, in)
		}
		return graph.Node(v.known.Get(int32(value)))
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

// listVersions reports whether there are any.
func (d *Duplicator) listVersions() bool {
	v := &d.versions
	named, isAny := v.named, false
	v.wanted, v.originalOf = dense.Zeroed(v.wanted, len(named)), dense.Zeroed(v.originalOf, len(d.slices))
	v.own.Reset(len(d.Blocks))
	v.copied.Reset(len(d.Blocks))
	for _, c := range d.copies {
		named[c.value] = true // the copy of a phi is the value on its edge
	}
	for _, c := range d.copies {
		if !named[c.original] || !d.g.Type(c.original).IsValue() {
			continue
		}
		if !v.wanted[c.original] {
			v.wanted[c.original], isAny = true, true
			if variable := d.variableOf[c.original]; variable > 0 {
				v.originalOf[variable-1] = c.original
			}
			v.addOwn(d.blockAt(d.home[c.original]), c.original, c.original)
		}
		if b := d.blockAt(c.control); b != cfg.None {
			v.copied.Add(b, c)
		}
	}
	for phi, variable := range d.renamer.Phis() {
		if original := v.originalOf[variable]; original != graph.None && d.blockAt(d.home[original]) != d.blockOfAny(phi) {
			v.addOwn(d.blockOfAny(phi), original, phi)
		}
	}
	v.own.Seal()
	v.copied.Seal()
	return isAny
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
	round := 0
	for _, c := range v.copied.Of(to.block) {
		if c.round > to.round {
			return
		}
		if c.round != round {
			round, v.before = c.round, append(v.before[:0], *known...) // the phis of a round all read before any writes
		}
		if v.wanted[c.value] {
			known.Put(int32(c.original), v.before.Get(int32(c.value)))
		} else {
			known.Put(int32(c.original), int32(c.value))
		}
	}
}
