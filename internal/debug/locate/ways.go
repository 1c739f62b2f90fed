package locate

import (
	"pablo/graph"
	"pablo/internal/debug/track"
	"pablo/internal/obj"
)

// way is what steps make of a home.
type way struct {
	Home
	steps *obj.Step
}

// through is what w's steps make of v.
func (w *way) through(v obj.Value) obj.Value {
	v.Steps = w.steps
	for v.Steps != nil && v.Steps.Op == obj.Plus && v.Kind != obj.InRegister && v.Kind != obj.InFrame {
		v.Number, v.Steps = v.Number+v.Steps.Number, v.Steps.Next
	}
	return v
}

// appendWays lists the ways to a value, from the most direct on. It ends with the first that is always open,
// and gives that alone if it is in the frame.
func (l *locator) appendWays(ways []way, v track.Value) []way {
	const maxNodes = 4
	first := len(ways)
	for range maxNodes {
		switch v = l.tracker.Current(v); {
		case v.Kind == track.Constant:
			return append(ways, way{Home{Fixed: obj.Value{Kind: obj.Constant, Number: v.Number}}, v.Steps})
		case v.Kind == track.Symbol:
			return append(ways, way{Home{Fixed: obj.Value{Kind: obj.SymbolAddress, Symbol: obj.SymbolID(v.Number)}}, v.Steps})
		case v.Node == graph.None:
			return ways
		}
		home := l.HomeOf(v.Node)
		if home.Fixed.Kind != obj.Unavailable {
			return append(ways[:first], way{Home{Fixed: home.Fixed}, v.Steps})
		}
		for _, home := range [...]Home{home, l.extensionOf(v.Node)} {
			if home.Var != 0 {
				ways = append(ways, way{home, v.Steps})
			}
		}
		v = l.tracker.Derive(v)
	}
	return ways
}

// extensionOf is the home of a node whose low bits are n, if there is one. An index often outlasts the int that it was made of.
func (l *locator) extensionOf(n graph.Node) Home {
	const few = 8
	if t := l.g.Type(n); !t.IsWord() || t.Bits() == graph.I64.Bits() {
		return Home{}
	}
	seen := 0
	for user := range l.g.Uses(n) {
		if op := l.g.Op(user); (op == graph.Sext || op == graph.Zext) && l.HomeOf(user).Var != 0 {
			return l.HomeOf(user)
		}
		if seen++; seen == few {
			break
		}
	}
	return Home{}
}
