package stream

// EntersOnce reports whether a loop rests, and gets at most one marker in a whole text. Once that is
// in, no round before those that carry something can ever be busy again, so their number does not matter.
func (p *Program) EntersOnce(l *Part) bool {
	markers := Zero
	for _, first := range p.FirstTriggers(l) {
		if markers != Zero && first != Zero && first != markers {
			return false
		}
		markers = max(markers, first)
	}
	t := tracker{proof: p.prover(0).plain, found: map[Value][]path{}}
	return l.Rests && p.Nodes[l.call].Scope == nil && t.isLone(markers)
}
