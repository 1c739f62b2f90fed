package graph

// Debug says what graphs remember for people, and how much optimization they allow.
type Debug struct {
	Names    bool // keep source names and labels
	Removals bool // keep the reason why each node went
	Counted  bool // safepoints count down, so that a test can stop at the nth

	// Rewrites, if set, is shared by all graphs, so functions must compile one at a time.
	Rewrites *RewriteBudget
}

// RewriteBudget stops optimization after a number of rewrites, so that a fault can be bisected.
type RewriteBudget struct {
	Limit, Used int64
	Last        string // the last rule that was allowed
}

// Removal says why a node went, and what took its place, if anything.
type Removal struct {
	Node, Successor Node
	Rule            string
}

type history struct {
	// Removals grows if Debug.Removals is set.
	Removals []Removal

	names map[Node]string
	rule  string
}

// Permit asks whether an optional rewrite may go ahead, and names it as the reason for
// the removals that follow. If it says no, the caller leaves the graph as it is.
func (g *Graph) Permit(rule string) bool {
	if budget := g.Module.Debug.Rewrites; budget != nil {
		if budget.Used >= budget.Limit {
			return false
		}
		budget.Used++
		budget.Last = rule
	}
	g.rule = rule
	return true
}

// Because names a rewrite that is not optional as the reason for the removals that follow.
func (g *Graph) Because(rule string) { g.rule = rule }

// SetName gives n a source name or label, without its sigil, unless it has one or is shared by all.
func (g *Graph) SetName(n Node, name string) {
	if !g.Module.Debug.Names || name == "" || g.Op(n) == Const || g.names[n] != "" {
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
	if g.Module.Debug.Removals {
		g.Removals = append(g.Removals, Removal{n, successor, g.rule})
	}
}
