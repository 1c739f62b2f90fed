package gvn

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"pablo/graph"
	"pablo/internal/base/dense"
)

// table finds equal nodes. It is never told of changes: a node that has changed or died
// since it was entered simply matches nothing in its old place.
type table struct {
	g       *graph.Graph
	entries []entry
	spare   []entry
	used    int
	key     []byte
}

type entry struct {
	hash uint32
	node graph.Node
}

func (t *table) reset(g *graph.Graph) {
	t.g, t.used = g, 0
	t.entries = dense.Zeroed(t.entries, 1<<bits.Len(uint(g.Len()+63)))
}

func (t *table) hash(n graph.Node) uint32 {
	g := t.g
	header := bits.RotateLeft64(uint64(g.Aux(n)), 8) ^ uint64(g.Op(n)) ^ uint64(g.Type(n))<<32
	key := binary.LittleEndian.AppendUint64(t.key[:0], header)
	for _, in := range g.Inputs(n) {
		key = binary.LittleEndian.AppendUint32(key, uint32(in))
	}
	t.key = key
	return uint32(xxhash.Sum64(key))
}

// intern returns an older node that equals n, or enters n and returns it.
func (t *table) intern(n graph.Node) graph.Node {
	g, hash, mask := t.g, t.hash(n), uint32(len(t.entries)-1)
	entered := false
	i := hash & mask
	for ; t.entries[i].node != graph.None; i = (i + 1) & mask {
		switch e := t.entries[i]; {
		case e.hash != hash:
		case e.node == n:
			entered = true
		case g.Op(e.node) == g.Op(n) && g.Type(e.node) == g.Type(n) && g.Aux(e.node) == g.Aux(n) &&
			slices.Equal(g.Inputs(e.node), g.Inputs(n)):
			return e.node
		}
	}
	if !entered {
		t.entries[i] = entry{hash, n}
		if t.used++; t.used*4 > len(t.entries)*3 {
			t.grow()
		}
	}
	return n
}

func (t *table) grow() {
	old := t.entries
	t.entries, t.spare, t.used = dense.Zeroed(t.spare, 4*len(old)), old, 0
	mask := uint32(len(t.entries) - 1)
	for _, e := range old {
		if t.g.Op(e.node) == graph.Dead {
			continue
		}
		i := e.hash & mask
		for t.entries[i].node != graph.None {
			i = (i + 1) & mask
		}
		t.entries[i] = e
		t.used++
	}
}
