package graph

// Trace lets a tool watch and steer the passes. The zero Trace costs nothing.
type Trace struct {
	Names bool // keep the source's names and labels

	// Permit, if set, is asked before each optional rewrite, so that a fault can be bisected.
	Permit func(rule string) bool
	// Removed, if set, is told why each node went, and what took its place, if anything.
	Removed func(n, successor Node, rule string)
	// Folded, if it and Removed are set, is told of each node in whose place Make returns another, save within another
	// Make. The number n may be used again after the call. A reader passes None for work at Graph.Position that needs no node.
	Folded func(n, successor Node, rule string)
	// Rewriting, if it and Removed are set, is told of each rewrite as it is named, save those within Make.
	Rewriting func(rule string)
}

// Permit asks whether an optional rewrite may go ahead, and names it as the reason for
// the removals that follow. If it says no, the caller leaves the graph as it is.
func (g *Graph) Permit(rule string) bool {
	if g.Trace.Permit != nil && !g.Trace.Permit(rule) {
		return false
	}
	g.Because(rule)
	return true
}

// Because names a rewrite that is not optional as the reason for the removals that follow.
func (g *Graph) Because(rule string) {
	if g.Trace.Removed != nil {
		if g.rule = rule; g.Trace.Rewriting != nil && !g.isFolding {
			g.Trace.Rewriting(rule)
		}
	}
}

// foldTraced folds a new node as one event, after which the rewrite that made the node goes on.
func (g *Graph) foldTraced(n Node) Node {
	outer, isInner := g.rule, g.isFolding
	g.isFolding = true
	folded := g.Folder.Fold(n)
	if folded != n && !isInner && g.Trace.Folded != nil {
		g.Trace.Folded(n, folded, g.rule)
	}
	g.rule, g.isFolding = outer, isInner
	return folded
}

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
