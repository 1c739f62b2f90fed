package logic

// minRun is the shortest repetition that doubling cannot make worse.
const minRun = 3

// A run is a node that advances start through a class some times: each time, (x << 1) & class.
type run struct {
	start, class Signal
	length       int64
}

// doubleRuns matches r repeats of a class with about log r shifts: a place that ends 2k of them
// is one that ends k, and is k after another that does.
func (n *Network) doubleRuns(roots []Signal) {
	r := n.rewriter(roots)
	runs := make([]run, len(n.nodes))
	r.run(func(old Signal) Signal {
		x := n.node(old)
		shifted, class := x.b, x.a
		if !n.is(shifted, shift) {
			shifted, class = class, shifted
		}
		if x.kind != and || !n.is(shifted, shift) || n.node(shifted).amount != 1 || r.uses[shifted.index()] > 1 {
			return r.copy(old)
		}
		from := n.node(shifted).a
		this := run{from, class, 1}
		before, isPrivate := runs[from.index()], !from.inverted() && r.uses[from.index()] == 1
		if isPrivate && before.length > 0 && before.class == class {
			this = run{before.start, class, before.length + 1}
		}
		switch runs[old.index()] = this; {
		case this.length < minRun:
			return r.copy(old)
		case this.start == class:
			return r.to.repeats(r.rename(class), this.length+1)
		}
		return r.to.And(r.to.Shift(r.rename(this.start), this.length), r.to.repeats(r.rename(class), this.length))
	})
}

// repeats marks the places that end length bits of class in a row.
func (n *Network) repeats(class Signal, length int64) Signal {
	for have := int64(1); have < length; {
		more := min(have, length-have)
		class, have = n.And(class, n.Shift(class, more)), have+more
	}
	return class
}
