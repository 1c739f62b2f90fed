package sched

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
)

// Copies must together run this much less often than the shared node would.
const cloneGain = 0.8

type cloning struct {
	cloneBudget int
	clones      []graph.Node
	uses        []placedUse
}

type placedUse struct {
	block cfg.Block
	user  graph.Node
	input int
}

// cloneIfColder undoes value numbering where it hurts: when n's users lie on separate cold
// paths, their common dominator runs more often than all of them together.
func (s *Schedule) cloneIfColder(n graph.Node) {
	g := s.g
	if s.cloneBudget < g.UseCount(n) || g.UseCount(n) < 2 || !g.Type(n).IsValue() || g.Op(n) == graph.Freeze {
		return
	}
	// Constants are made again at each use, but to find a thread-local variable may take a call.
	if s.isLeaf(n) && (g.Op(n) != graph.Global || !g.Lookup(n).ThreadLocal) {
		return
	}
	s.uses = s.uses[:0]
	for user, i := range g.Uses(n) {
		switch b := s.UseBlock(user, i); b {
		case s.late[n]:
			return
		case cfg.None:
		default:
			s.uses = append(s.uses, placedUse{b, user, i})
		}
	}
	// In this order a block directly precedes those that it dominates, which share its copy.
	slices.SortStableFunc(s.uses, func(a, b placedUse) int {
		return cmp.Compare(s.TreeRank(a.block), s.TreeRank(b.block))
	})
	cost, home := float32(0), cfg.None
	for i, use := range s.uses {
		if home == cfg.None || !s.Dominates(home, use.block) {
			home = s.best(n, use.block)
			cost += s.Blocks[home].Freq
		}
		s.uses[i].block = home
	}
	if cost >= cloneGain*s.Blocks[s.blockOf[n]].Freq {
		return
	}
	s.blockOf[n] = s.uses[0].block
	current := n
	for _, use := range s.uses {
		if use.block != s.blockOf[current] {
			current = s.clone(n, use.block)
		}
		g.SetInput(use.user, use.input, current)
	}
}

func (s *Schedule) clone(n graph.Node, b cfg.Block) graph.Node {
	g := s.g
	g.Position = g.PositionOf(n)
	clone := g.Add(g.Op(n), g.Type(n), g.Aux(n), g.ControlOf(n), g.Operands(n)...)
	g.SetFlags(clone, g.Flags(n))
	g.SetName(clone, g.Name(n))
	s.blockOf = append(s.blockOf, b)
	s.clones = append(s.clones, clone)
	s.cloneBudget--
	s.needInputs(clone)
	return clone
}

// listClones adds the copies to Live. They come last, so only Run may make them.
func (s *Schedule) listClones() {
	slices.Reverse(s.clones)
	s.Live = append(s.Live, s.clones...)
}
