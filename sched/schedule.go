// Package sched gives the sea of nodes basic blocks again.
//
// A [Schedule] takes a valid graph as far as its caller needs. Each step includes those before it:
//
//  1. [Schedule.FindBlocks] cuts control into blocks, and finds their dominators and loops, for which
//     it embeds a [cfg.Flow]. Only control, phis and effects have a block so far.
//  2. [Schedule.Place] estimates how often each block runs, and gives every live node a block by Click's
//     global code motion: the coldest between the first that has its inputs and the last before its uses.
//  3. [Schedule.Run] orders the nodes of each block, and lays the blocks out for instruction selection.
//
// The first two leave the graph as it is, so a pass may call them to ask what dominates what, or what
// lies in a loop. Run may copy computations that value numbering merged across cold paths. After a change
// to the graph, take the step again. [Check] tells whether a pass has left a graph that has a schedule.
package sched

import (
	"math/rand/v2"

	"pablo/graph"
	"pablo/graph/cfg"
)

// Block is a run of control without branches or joins. Every way out of a branch starts
// a block, so no edge is critical: a block that leads to a Region has one successor.
type Block struct {
	Head graph.Node // Start, a Region, or a branch's Proj
	Last graph.Node // its last control value
	End  graph.Node // what takes Last: a branch, Return, Halt, or the successor's Region
	Way  int        // if End is a Region, the input of it and its phis that this block supplies
	Freq float32    // expected runs for each call of the function

	// Nodes is in order: Head, its phis, the rest, and End unless it is a Region. A tuple's Projs
	// directly follow it, save a branch's. Constants are placed like any other node.
	Nodes []graph.Node
}

// Schedule is a function's blocks. A branch's successors are in the order of its ways.
// The zero Schedule is ready for use, and one may be reused from function to function.
// Passes share one, since it does no work again for a graph that has not changed.
type Schedule struct {
	cfg.Flow
	Blocks []Block
	Layout []cfg.Block // the order of the blocks in memory, the entry first

	// Stress, if set, has Run make legal but random choices.
	Stress *rand.Rand
	// NoCopies keeps Run from changing the graph.
	NoCopies bool

	g        *graph.Graph
	version  uint64       // of g, when its blocks were found
	placed   bool         // Place has run on that version
	complete bool         // Run was the last step
	left     uint64       // the version of g that Run left
	blockOf  []cfg.Block  // fixed or chosen
	fixed    []cfg.Block  // by node: the blocks of control, phis and effects
	chosen   []cfg.Block  // by node: the blocks of all
	pinned   []graph.Node // control and effects, block by block

	edges, oldEdges []edge
	ways            []graph.Node

	frequencies
	placement
	ordering
	layout
}

// IsComplete reports whether the last step was a Run on g, and g has not changed since.
func (s *Schedule) IsComplete(g *graph.Graph) bool {
	return s.complete && s.g == g && s.left == g.Version()
}

// BlockOf is n's block, or cfg.None if it is dead or has not been placed.
func (s *Schedule) BlockOf(n graph.Node) cfg.Block {
	if int(n) >= len(s.blockOf) {
		return cfg.None
	}
	return s.blockOf[n]
}
