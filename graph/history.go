package graph

// Trace lets a tool watch and steer the passes. The zero Trace costs nothing.
type Trace struct {
	Names bool // keep the source's names and labels

	// Permit, if set, is asked before each optional rewrite, so that a fault can be bisected.
	Permit func(rule string) bool
	// Removed, if set, is told why each node went, and what took its place, if anything.
	Removed func(n, successor Node, rule string)
}

// Permit asks whether an optional rewrite may go ahead, and names it as the reason for
// the removals that follow. If it says no, the caller leaves the graph as it is.
func (g *Graph) Permit(rule string) bool {
	if g.Trace.Permit != nil && !g.Trace.Permit(rule) {
		return false
	}
	g.rule = rule
	return true
}

// Because names a rewrite that is not optional as the reason for the removals that follow.
func (g *Graph) Because(rule string) { g.rule = rule }

// SetName gives n a source name or label, without its sigil, unless it has one or is shared by all.
func (g *Graph) SetName(n Node, name string) {
	if !g.Trace.Names || name == "" || g.Op(n) == Const || g.names[n] != "" {
		return
	}
	if g.names == nil {
		g.names = map[Node]string{}
	}
	g.names[n] = name
}

// Name is n's source name or label, or empty.
func (g *Graph) Name(n Node) string { return g.names[n] }

func (g *Graph) recordRemoval(n, successor Node) {
	if g.names != nil && successor >= firstFreeNode {
		g.SetName(successor, g.names[n])
	}
	if g.Trace.Removed != nil {
		g.Trace.Removed(n, successor, g.rule)
	}
}
