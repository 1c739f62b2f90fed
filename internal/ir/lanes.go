package ir

import "pablo/graph"

// Lanes returns all the lanes of a constant, sign-extended. Each is whole bytes, and at most 8. A scalar has one.
func Lanes(g *graph.Graph, n graph.Node) []int64 {
	t := g.Type(n)
	highFirst := UnsignedBig(g.Big(n), t.Bits()).FillBytes(make([]byte, t.Bytes()))
	lanes, size := make([]int64, max(t.Lanes(), 1)), int(t.Elem().Bytes())
	for i, b := range highFirst {
		lane := &lanes[len(lanes)-1-i/size]
		*lane = t.Elem().Wrap(*lane<<8 | int64(b))
	}
	return lanes
}
