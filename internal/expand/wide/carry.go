package wide

import "pablo/graph"

// A carry is a value that each trip leaves for the next. It starts as zero.
type carry struct {
	value   graph.Node // as this trip finds it
	next    graph.Node
	address graph.Node // where it rests between stretches, or always; None if in a register
	index   int        // among those of an unrolled loop
}

func naturally(t graph.Type) graph.Access { return graph.NewAccess(t.Bytes(), 0) }

// reserveZero is the address of a value that is zero when the streams begin.
func (l *loop) reserveZero(t graph.Type) graph.Node {
	address := l.reserveState(t.Bytes())
	if l.Piece == 0 {
		l.before.Store(address, l.Const(t, 0), naturally(t))
	}
	return address
}

func (l *loop) newCarry(t graph.Type) carry {
	if t.IsVector() {
		l.registers--
	}
	switch {
	case l.unrolled:
		if l.asked++; l.position == 0 {
			l.handed = append(l.handed, l.Const(t, 0))
		}
		return carry{value: l.handed[l.asked-1], index: l.asked - 1}
	case t.IsVector() && l.registers < 0:
		address := l.reserveZero(t)
		return carry{value: l.Load(t, address, naturally(t)), address: address}
	case l.Piece != 0 || l.tileBytes != 0:
		address := l.reserveZero(t)
		return carry{value: l.inner.phi(l.inner.entry.Load(t, address, naturally(t))), address: address}
	}
	return carry{value: l.inner.phi(l.outer.phi(l.Const(t, 0)))}
}

// leave gives a carry its value for the next trip, which may be in the next call.
func (l *loop) leave(c carry, next graph.Node) {
	l.keep(c, next)
	l.carries = append(l.carries, carry{next: next, address: c.address})
}

// keep is leave for a carry that has no effect on any stream.
func (l *loop) keep(c carry, next graph.Node) {
	store := func() { l.Store(c.address, next, naturally(l.Type(next))) }
	switch {
	case l.unrolled:
		l.handed[c.index] = next
		return
	case l.Op(c.value) != graph.Phi || l.ControlOf(c.value) != l.inner.region:
		store()
		return
	case c.address == graph.None:
		l.outerPhis = append(l.outerPhis, outerPhi{l.In(c.value, onEntry), next, next})
	default:
		l.afterward = append(l.afterward, store)
	}
	l.afterward = append(l.afterward, func() { l.AppendInputs(c.value, next) })
}

// pending is a vector that is zero if the last stretch carries nothing into the next.
func (l *loop) pending(carries []carry) graph.Node {
	all := l.zero()
	for _, c := range carries {
		x := c.next
		if c.address != graph.None {
			x = l.Load(l.Type(x), c.address, naturally(l.Type(x)))
		}
		if !l.Type(x).IsVector() {
			x = l.Convert(graph.Splat, l.vector, l.Resize(graph.Zext, graph.I64, x))
		}
		all = l.Binary(graph.Or, all, x)
	}
	return all
}
