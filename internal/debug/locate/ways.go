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
		if home.Var != 0 {
			ways = append(ways, way{home, v.Steps})
		}
		ways, v = l.appendUsers(ways, v), l.tracker.Derive(v)
	}
	return ways
}

// appendUsers lists the ways through a few of the nodes that use a word.
func (l *locator) appendUsers(ways []way, v track.Value) []way {
	const mostUses, mostWays = 8, 2
	if !l.g.Type(v.Node).IsWord() {
		return ways
	}
	uses, limit := 0, len(ways)+mostWays
	for user := range l.g.Uses(v.Node) {
		if through := l.tracker.Through(user, v); through.Node != graph.None && l.HomeOf(user).Var != 0 {
			ways = append(ways, way{l.HomeOf(user), through.Steps})
		}
		if uses++; uses == mostUses || len(ways) == limit {
			break
		}
	}
	return ways
}
