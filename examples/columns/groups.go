package main

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"

	"pablo"
)

// totals is what a query finds. Compiled code probes and fills its hash table, and Go makes that larger.
type totals struct {
	all    uint64  // the bits of the total, if there are no groups
	groups []group // a power of two of them
	shift  uint64  // leaves as many bits of a hash as an index has
	room   int     // for new groups, before the table must grow
}

type group struct {
	hash  uint64 // odd, unless the place is free
	key   uint64 // the bits of a number, or a row that has the string
	total uint64
}

func (t *totals) grow() {
	old := t.groups
	t.groups = make([]group, max(2*len(old), 256))
	t.shift, t.room = uint64(bits.LeadingZeros64(uint64(len(t.groups)-1))), len(t.groups)/4
	for _, g := range old {
		if g.hash == 0 {
			continue
		}
		i := int(g.hash >> t.shift)
		for t.groups[i].hash != 0 {
			i = (i + 1) & (len(t.groups) - 1)
		}
		t.groups[i] = g
		t.room--
	}
}

func (c *compiler) prepareGroups() {
	c.module.Import("grow", (*totals).grow)
	c.Call("grow", c.totals.Address())
}

// addToGroup adds x to the total for the key of the row at hand.
func (c *compiler) addToGroup(x pablo.Value) {
	key, hash := c.key()
	start, probe, found := c.Block("start"), c.Block("probe"), c.Block("found")
	c.Label(start)
	groups, room := c.totals.Field("groups"), c.totals.Field("room")
	index := c.Var("index", c.Convert(pablo.I64, c.Shr(hash, c.totals.Field("shift").Load())))
	c.Label(probe)
	g := groups.Elem().Next(c.Get(index))
	other := g.Field("hash").Load()
	c.If(c.Eq(other, hash), func() {
		c.If(c.sameKey(g.Field("key").Load(), key), func() { c.Jump(found) }, nil)
	}, nil)
	c.If(c.Ne(other, c.Int(pablo.U64, 0)), func() {
		c.Set(index, c.And(c.Add(c.Get(index), c.int(1)), c.Sub(groups.Len(), c.int(1))))
		c.Jump(probe)
	}, nil)
	c.If(c.Eq(room.Load(), c.int(0)), func() {
		c.Call("grow", c.totals.Address())
		c.Jump(start)
	}, nil)
	room.Store(c.Sub(room.Load(), c.int(1)))
	g.Field("hash").Store(hash)
	g.Field("key").Store(key)

	c.Label(found)
	total := g.Field("total")
	total.Store(c.Bitcast(pablo.U64, c.binary("+", c.Bitcast(x.Type(), total.Load()), x)))
}

// key finds the key of the row at hand.
func (c *compiler) key() (key, hash pablo.Value) {
	hash = c.Uint(pablo.U64, hashSeed)
	switch c.by.kind {
	case text:
		key, hash = c.Convert(pablo.U64, c.row), c.mixText(hash, c.text(c.by, c.row))
	case float:
		// The sum turns -0 into 0, and all NaNs become one.
		x := c.Add(c.value(c.by), c.Float(pablo.F64, 0))
		key = c.Bitcast(pablo.U64, c.Select(c.Eq(x, x), x, c.Float(pablo.F64, math.NaN())))
		hash = c.mix(hash, key)
	default:
		key = c.Convert(pablo.U64, c.value(c.by))
		hash = c.mix(hash, key)
	}
	return key, c.Or(c.Mul(hash, c.Uint(pablo.U64, goldenRatio)), c.Int(pablo.U64, 1))
}

const goldenRatio = 0x9e3779b97f4a7c15

// hashSeed is random, so that no file is slow in every run.
var hashSeed = rand.Uint64()

func (c *compiler) mix(hash, word pablo.Value) pablo.Value {
	x, k := c.Xor(hash, c.Convert(pablo.U64, word)), c.Uint(pablo.U64, goldenRatio)
	return c.Xor(c.Mul(x, k), c.MulHigh(x, k))
}

// mixText has no branch that depends on the length of a string from 4 to 16 bytes. Four loads that may
// overlap cover those, and the ends of any longer one.
func (c *compiler) mixText(seed pablo.Value, s bytes) pablo.Value {
	hash := c.Var("hash", c.Add(seed, c.Convert(pablo.U64, s.length)))
	take := func(word pablo.Value) { c.Set(hash, c.mix(c.Get(hash), word)) }
	at := func(t pablo.Type, offset pablo.Value) pablo.Value {
		return c.Convert(pablo.U64, c.Load(t, c.Stride(s.address, offset, 1)))
	}
	pair := func(t pablo.Type, first, second pablo.Value) pablo.Value {
		return c.Or(at(t, first), c.Shl(at(t, second), c.int(32)))
	}
	c.If(c.Ge(s.length, c.int(4)), func() {
		step, last := c.Select(c.Ge(s.length, c.int(8)), c.int(4), c.int(0)), c.Sub(s.length, c.int(4))
		take(pair(pablo.U32, c.int(0), step))
		c.For(c.Shr(c.Sub(s.length, c.int(9)), c.int(3)), func(i pablo.Value) {
			take(at(pablo.U64, c.Mul(c.Add(i, c.int(1)), c.int(8))))
		})
		take(pair(pablo.U32, c.Sub(last, step), last))
	}, func() {
		c.For(s.length, func(i pablo.Value) { take(at(pablo.U8, i)) })
	})
	return c.Get(hash)
}

func (c *compiler) sameKey(x, y pablo.Value) pablo.Value {
	if c.by.kind == text {
		return c.compareTexts("==", c.text(c.by, x), c.text(c.by, y))
	}
	return c.Eq(x, y)
}

// records spells what a query has found.
func (q *query) records(found *totals) (records [][]string) {
	if q.by == nil {
		return [][]string{{q.spell(q.sum, found.all)}}
	}
	groups := slices.DeleteFunc(slices.Clone(found.groups), func(g group) bool { return g.hash == 0 })
	slices.SortFunc(groups, func(g, h group) int {
		switch q.by.kind {
		case text:
			return cmp.Compare(q.spell(q.by, g.key), q.spell(q.by, h.key))
		case float:
			return cmp.Compare(math.Float64frombits(g.key), math.Float64frombits(h.key))
		}
		return cmp.Compare(int64(g.key), int64(h.key))
	})
	for _, g := range groups {
		records = append(records, []string{q.spell(q.by, g.key), q.spell(q.sum, g.total)})
	}
	return records
}

func (q *query) spell(e *expr, bits uint64) string {
	switch e.kind {
	case truth:
		return strconv.FormatBool(bits != 0)
	case integer:
		return strconv.FormatInt(int64(bits), 10)
	case float:
		return strconv.FormatFloat(math.Float64frombits(bits), 'g', -1, 64)
	}
	return q.table.text(e, int(bits))
}
