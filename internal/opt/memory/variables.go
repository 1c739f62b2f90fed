package memory

import (
	"cmp"
	"math"
	"slices"

	"pablo/graph"
	"pablo/internal/debug/track"
	"pablo/internal/ir"
	"pablo/internal/ir/ssa"
)

// replayInSight promotes objects, and tells the source's variables what their pieces are at each effect and branch.
func (o *Optimizer) replayInSight() {
	g, s := o.g, o.Schedule
	for _, n := range s.Live {
		if g.Op(n).IsEffect() { // just before any event of its own, and after the loads that come before that
			o.events = append(o.events, event{node: n, block: s.BlockOf(n), when: 2*o.rank[n] - 1, first: onlyShown})
		}
	}
	for _, b := range s.Order {
		o.events = append(o.events, event{node: s.Blocks[b].Head, block: b, first: onlyShown})
		if end := s.Blocks[b].End; g.Op(end) != graph.Region {
			o.events = append(o.events, event{node: end, block: b, when: math.MaxInt32, first: onlyShown})
		}
	}
	peek := func(v int32) int32 { return o.renamer.Peek(ssa.Variable(v)) }
	o.replay(func(e event) {
		at, isWrite := g.PositionOf(e.node), g.Op(e.node).IsEffect() && e.first >= 0
		if e.first != onlyShown {
			o.promoteEvent(e)
		}
		if e.first == onlyShown || isWrite {
			o.splitting.Show(at, peek)
		}
	})
	o.splitting.Finish(o.renamer.Peeked)
}

// maxStaleControls is how far a dead store is followed. Past that, a debugger sees its object nowhere.
const maxStaleControls = 512

// staleness finds the lines at which a debugger must not read an object that has lost a store.
type staleness struct {
	variables *track.Tracker // may be nil, and then the others are not filled
	passed    []graph.Node   // the store, and the users of its slice until nothing can read it
	lastLine  graph.Node     // one of the function's last line, once that is needed
	// followers gives a control's phis and the controls after it, which may be few among its stores.
	followers map[graph.Node][]follower
}

// follower is a node, and the input by which it takes a control.
type follower struct {
	node graph.Node
	way  int
}

func (o *Optimizer) followersOf(control graph.Node) []follower {
	list, isKnown := o.followers[control]
	if isKnown {
		return list
	}
	for n, way := range o.g.Uses(control) {
		if o.g.IsControl(n) || o.g.Op(n) == graph.Phi {
			list = append(list, follower{n, way})
		}
	}
	if o.followers == nil {
		o.followers = map[graph.Node][]follower{}
	}
	o.followers[control] = list
	return list
}

func (s *staleness) pass(n graph.Node) {
	if s.variables != nil {
		s.passed = append(s.passed, n)
	}
}

// outdate follows control from a dead write to those that cover it. The users of its slice
// are not enough, since a call or a whole loop may have nothing to do with that.
func (o *Optimizer) outdate(write graph.Node) {
	g, where := o.g, o.alias.Of(write)
	root := o.alias.Objects[where.Object].Root
	if o.variables == nil || root == graph.None {
		return
	}
	o.walk++
	goesRound := false
	for _, n := range o.passed[1:] {
		if goesRound = goesRound || g.Op(n) == graph.Phi; ir.IsPlainWrite(g.Op(n)) && o.alias.Of(n).Covers(where) {
			o.visit(g.ControlOf(n))
		}
	}
	if start := g.ControlOf(write); (o.visit(start) || goesRound) && !o.passControls(start) {
		o.passed = append(o.passed[:0], graph.StartNode, o.lastByLine())
	}
	o.variables.Outdate(root, o.passed)
}

// passControls adds the controls that follow start, up to those that are visited. It reports whether they are few.
func (o *Optimizer) passControls(start graph.Node) bool {
	g, s := o.g, o.Schedule
	controls := []graph.Node{start}
	for i := 0; i < len(controls); i++ {
		for _, f := range o.followersOf(controls[i]) {
			next := f.node
			if !g.IsControl(next) {
				continue
			}
			if g.Op(next) == graph.Region && s.IsBackEdge(s.BlockOf(controls[i]), s.BlockOf(next)) {
				o.passSteps(next, f.way)
			}
			if o.visit(next) {
				controls = append(controls, next)
			}
			if o.pass(next); len(controls) > maxStaleControls {
				return false
			}
		}
	}
	return true
}

// passSteps adds the next values of a loop's phis, whose lines may follow all of its controls.
func (o *Optimizer) passSteps(header graph.Node, way int) {
	for _, f := range o.followersOf(header) {
		if phi := f.node; o.g.Op(phi) == graph.Phi && len(o.g.Operands(o.g.In(phi, way))) > 0 {
			o.pass(o.g.In(phi, way))
		}
	}
}

func (o *Optimizer) lastByLine() graph.Node {
	if g := o.g; o.lastLine == graph.None {
		o.lastLine = slices.MaxFunc(o.Schedule.Live, func(a, b graph.Node) int {
			return cmp.Compare(track.OwnLine(g, g.PositionOf(a)), track.OwnLine(g, g.PositionOf(b)))
		})
	}
	return o.lastLine
}
