package gvn

import (
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

// redundantPhi is a phi of one value that still has its users, save other phis.
type redundantPhi struct{ phi, value graph.Node }

// removeRedundantPhis removes a phi of one value, and those that it leaves with one. In a nest of
// loops they fall from the inside out, so other users move only once the last is known.
func (o *Optimizer) removeRedundantPhis(first graph.Node) {
	g := o.g
	o.redundant = o.redundant[:0]
	for o.phis = append(o.phis[:0], first); len(o.phis) > 0; {
		phi := dense.Pop(&o.phis)
		value := ir.SoleValue(g, phi)
		if value == graph.None || !g.Permit("phi of one value") {
			continue
		}
		o.redundant = append(o.redundant, redundantPhi{phi, value})
		g.Touch(g.ControlOf(phi))
		o.touchSecondUsers(phi)
		o.recheckUsers(phi)
		for i := range g.Operands(phi) {
			g.SetInput(phi, 1+i, phi)
		}
		for user, i := range g.Uses(phi) {
			if g.Op(user) == graph.Phi && user != phi {
				g.SetInput(user, i, value)
				o.phis = append(o.phis, user)
			}
		}
	}
	for _, r := range slices.Backward(o.redundant) {
		g.Replace(r.phi, g.Current(r.value))
	}
	o.unlearn()
}
