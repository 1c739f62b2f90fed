package logic

// WhenZero says what the roots are over a stretch where one input is zero and nothing is carried in.
// It succeeds only if nothing is carried out either, and each root is Zero or an input.
func (n *Network) WhenZero(index int, roots []Signal) ([]Signal, bool) {
	r := n.rewriter(roots)
	r.renamed[n.Input(index).index()] = Zero
	for i := 1 + n.inputs; i < len(n.nodes); i++ {
		if r.uses[i] == 0 {
			continue
		}
		x := &n.nodes[i]
		isSum := x.kind == add || x.kind == addSubset
		if x.kind == call || !x.isGate() && r.rename(x.a) != Zero && (!isSum || r.rename(x.b) != Zero) {
			return nil, false
		}
		r.renamed[i] = r.copy(signalOf(i))
	}
	results := make([]Signal, len(roots))
	for i, root := range roots {
		results[i] = r.rename(root)
		if results[i] != Zero && !r.to.is(results[i], input) {
			return nil, false
		}
	}
	return results, true
}
