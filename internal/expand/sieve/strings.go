package sieve

import (
	"cmp"
	"slices"

	"pablo/internal/base/byteset"
)

// A class is the number of a set of bytes.
type class int32

// Unlike any other class, anyByte does not say that its position is in the text.
const anyByte, noByte class = 0, 1

// classes numbers sets, so that strings of them are small and can be compared.
type classes struct {
	sets    []byteset.Set
	shares  []float32
	numbers map[byteset.Set]class
}

func newClasses() classes {
	c := classes{numbers: map[byteset.Set]class{}}
	c.number(byteset.All)
	c.number(byteset.Set{})
	return c
}

func (c *classes) number(set byteset.Set) class {
	x, ok := c.numbers[set]
	if !ok {
		x = class(len(c.sets))
		c.numbers[set], c.sets, c.shares = x, append(c.sets, set), append(c.shares, Share(set))
	}
	return x
}

func (c *classes) within(x, y class) bool {
	return x == y || y == anyByte || x != anyByte && c.sets[x].Within(c.sets[y])
}

func (c *classes) both(x, y class) class {
	switch {
	case c.within(x, y):
		return x
	case c.within(y, x):
		return y
	}
	return c.number(c.sets[x].And(c.sets[y]))
}

func (c *classes) unite(into, other []class) {
	for i, x := range other {
		if !c.within(x, into[i]) {
			into[i] = c.number(c.sets[x].Or(c.sets[into[i]]))
		}
	}
}

// absorbs widens one string to stand for another too, if that lets no third one in.
func (c *classes) absorbs(into, other []class) bool {
	differences, isWider, isNarrower := 0, true, true
	for i, x := range other {
		if x != into[i] {
			differences++
			isWider, isNarrower = isWider && c.within(into[i], x), isNarrower && c.within(x, into[i])
			if differences > 1 && !isWider && !isNarrower {
				return false
			}
		}
	}
	c.unite(into, other)
	return true
}

// A factor is in the order of the text. Its first byte is in the text, whatever its class.
type factor [FactorBytes]class

func (c *classes) rate(f factor) float32 {
	return c.shares[f[0]] * c.shares[f[1]] * c.shares[f[2]] * c.shares[f[3]]
}

// A clause says that one of its factors has started by now. Equal ones are equal values.
type clause struct {
	factors [MaxFactors]factor
	count   int
	rate    float32 // how often it may be expected
}

// include adds a factor. A full clause widens the one for which that costs least.
func (c *classes) include(into *clause, f factor) {
	for i := range into.count {
		if c.absorbs(into.factors[i][:], f[:]) {
			return
		}
	}
	if into.count < MaxFactors {
		into.factors[into.count] = f
		into.count++
		return
	}
	nearest, least := 0, float32(2)
	for i, old := range into.factors {
		rate := float32(1)
		for k := range old {
			rate *= Share(c.sets[old[k]].Or(c.sets[f[k]]))
		}
		if growth := rate - c.rate(old); growth < least {
			nearest, least = i, growth
		}
	}
	c.unite(into.factors[nearest][:], f[:])
}

func (c *classes) seal(x clause) clause {
	slices.SortFunc(x.factors[:x.count], func(f, g factor) int { return slices.Compare(f[:], g[:]) })
	x.rate = 0
	for _, f := range x.factors[:x.count] {
		x.rate += c.rate(f)
	}
	return x
}

func (c *classes) spell(x *clause) Clause {
	spelled := make(Clause, x.count)
	for i := range spelled {
		for k, number := range x.factors[i] {
			spelled[i][k] = c.sets[number]
		}
	}
	return spelled
}

// maxClauses is how many are kept of those that hold.
const maxClauses = 8

// with gives a list that has another clause if that is rare enough. The rarest is first, and lists are shared.
func with(list []*clause, x *clause) []*clause {
	isCommon := x.rate > maxRate || len(list) == maxClauses && x.rate >= list[maxClauses-1].rate
	if isCommon || contains(list, x) {
		return list
	}
	at, _ := slices.BinarySearchFunc(list, x, func(a, b *clause) int { return cmp.Or(cmp.Compare(a.rate, b.rate), -1) })
	return slices.Concat(list[:at], []*clause{x}, list[at:min(len(list), maxClauses-1)])
}

func contains(list []*clause, x *clause) bool {
	return slices.ContainsFunc(list, func(y *clause) bool { return x == y || x.rate == y.rate && *x == *y })
}

func common(a, b []*clause) []*clause {
	return slices.DeleteFunc(slices.Clone(a), func(x *clause) bool { return !contains(b, x) })
}

// A tail has the class of the byte at a position, then that of the one before, and so on.
type tail [16]class

// maxTails bounds the cases that are told apart.
const maxTails = 8

// add puts a tail in a list that is not shared. Too many become one.
func (c *classes) add(list []tail, t tail) []tail {
	for i := range list {
		if c.absorbs(list[i][:], t[:]) {
			return list
		}
	}
	if len(list) < maxTails {
		return append(list, t)
	}
	for i := range list {
		c.unite(t[:], list[i][:])
	}
	return append(list[:0], t)
}

// window is the factor that starts so far back in a tail.
func (t *tail) window(back int) (f factor) {
	for i := range min(len(f), back+1) {
		f[i] = t[back-i]
	}
	return f
}

// rarestWindow has the rate 1 if the tail says nothing.
func (c *classes) rarestWindow(t *tail) (rarest factor) {
	for back, x := range t {
		if f := t.window(back); x != anyByte && c.rate(f) < c.rate(rarest) {
			rarest = f
		}
	}
	return rarest
}
