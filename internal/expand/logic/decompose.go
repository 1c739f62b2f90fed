package logic

import "math/rand/v2"

// wholeShare is the share of a cover that has all of its set.
const wholeShare = 1 << 10

// A style settles the choices that decomposition cannot judge.
type style struct {
	descending bool // split on the last variable first
	byProduct  bool // a split makes an And of two parts, not an Or
	tryXor     bool // worth its time only now and then
	leastShare int  // a gate that covers less of a set is not worth using
	noise      int  // how much chance adds to a share
}

func randomStyle(random *rand.Rand) style {
	r := random.Uint32()
	return style{r&1 != 0, r&2 != 0, r>>6&3 == 0, wholeShare >> (1 + r>>2&3), wholeShare >> (r >> 4 & 3 * 2)}
}

// A cover is a signal that is true at some arguments of one set, and at none of the other.
type cover struct {
	signal Signal
	share  int
}

// maxCovers bounds the covers of a set that are looked at.
const maxCovers = 16

// build adds gates to the trial for a function that is true on one set of arguments and false on
// another. It peels off the existing signals that cover most of either set, and where there is
// none it splits on a variable. Each call has smaller sets, which bounds the recursion.
func (s *search) build(on, off table) Signal {
	c := &s.trial
	// The function is peeled | rest, or if inverted, the complement of that.
	peeled, inverted := Zero, false
	for !s.failed() {
		switch {
		case on.isEmpty():
			return peeled.Flip(inverted)
		case off.isEmpty():
			return Ones.Flip(inverted)
		}
		s.findCovers(on, off)
		rest, ok := s.finish(on, off)
		if ok {
			return c.or(peeled, rest).Flip(inverted)
		}
		pick, side, ok := s.bestCover()
		switch {
		case !ok:
			return c.or(peeled, s.split(on, off)).Flip(inverted)
		case side == 0:
		case peeled != Zero:
			return c.or(peeled, s.build(on, off)).Flip(inverted)
		default:
			on, off, inverted = off, on, !inverted
		}
		peeled, on = c.or(peeled, pick), on.without(c.table(pick))
	}
	return Zero
}

// findCovers lists the covers of on and those of off, the largest first.
func (s *search) findCovers(on, off table) {
	s.budget -= len(s.trial.gates)
	sizes := [2]int{on.count(), off.count()}
	s.covers[0], s.covers[1] = s.covers[0][:0], s.covers[1][:0]
	note := func(side int, signal Signal, covered int) {
		if covered > 0 {
			s.covers[side] = insertCover(s.covers[side], cover{signal, covered * wholeShare / sizes[side]})
		}
	}
	for i := 1; i < len(s.trial.gates); i++ {
		t := s.trial.gates[i].table
		if t.and(off).isEmpty() {
			note(0, signalOf(i), on.and(t).count())
		} else if off.without(t).isEmpty() {
			note(0, signalOf(i).Not(), on.without(t).count())
		}
		if t.and(on).isEmpty() {
			note(1, signalOf(i), off.and(t).count())
		} else if on.without(t).isEmpty() {
			note(1, signalOf(i).Not(), off.without(t).count())
		}
	}
}

// insertCover keeps the list in order, and no longer than maxCovers.
func insertCover(covers []cover, c cover) []cover {
	at := len(covers)
	for covers = append(covers, c); at > 0 && covers[at-1].share < c.share; at-- {
		covers[at] = covers[at-1]
	}
	covers[at] = c
	return covers[:min(len(covers), maxCovers)]
}

// finish looks for the function among the existing signals, and then one gate away.
func (s *search) finish(on, off table) (Signal, bool) {
	c := &s.trial
	for side, covers := range s.covers {
		if len(covers) > 0 && covers[0].share == wholeShare {
			return covers[0].signal.Flip(side == 1), true
		}
	}
	found, ties := [2]Signal{}, 0
	foundSide := 0
	for side, set := range [2]table{on, off} {
		covers := s.covers[side]
		for i, first := range covers {
			left := set.without(c.table(first.signal))
			for _, second := range covers[i+1:] {
				if first.share+second.share < wholeShare-2 { // both were rounded down
					break
				}
				if !left.without(c.table(second.signal)).isEmpty() {
					continue
				}
				if ties++; s.random.IntN(ties) == 0 {
					found, foundSide = [2]Signal{first.signal, second.signal}, side
				}
			}
		}
	}
	if ties > 0 {
		return c.or(found[0], found[1]).Flip(foundSide == 1), true
	}
	if !s.style.tryXor {
		return Zero, false
	}
	return s.finishByXor(on, off)
}

// finishByXor finds two signals that differ just on one set. Its hash table keeps one signal for
// each slot, so it may miss a pair.
func (s *search) finishByXor(on, off table) (Signal, bool) {
	c, care := &s.trial, on.or(off)
	var seen [512]int32
	slot := func(digest uint64) *int32 { return &seen[digest*0x9e3779b97f4a7c15>>55] }
	wanted := [2]uint64{on.digest(), off.digest()}
	s.digests = append(s.digests[:0], 0)
	for i := 1; i < len(c.gates); i++ {
		own := c.gates[i].table.and(care)
		digest := own.digest()
		for side, set := range [2]*table{&on, &off} {
			j := *slot(digest ^ wanted[side])
			if j != 0 && s.digests[j] == digest^wanted[side] && c.gates[j].table.and(care).xor(own) == *set {
				return c.add(xor, signalOf(i), signalOf(int(j))).Flip(side == 1), true
			}
		}
		*slot(digest), s.digests = int32(i), append(s.digests, digest)
	}
	return Zero, false
}

// bestCover picks a signal to peel off, and says which set it covers.
func (s *search) bestCover() (pick Signal, side int, ok bool) {
	best := -1
	for k, covers := range s.covers {
		for _, c := range covers {
			if c.share < s.style.leastShare && c.signal.index() >= firstGate {
				continue
			}
			if score := c.share + s.random.IntN(s.style.noise+1); score > best {
				best, pick, side = score, c.signal, k
			}
		}
	}
	return pick, side, best >= 0
}

// split builds the function from two parts, one for each value of the first variable that it needs.
// The sets are not empty, and no variable covers either.
func (s *search) split(on, off table) Signal {
	c := &s.trial
	if s.style.byProduct {
		on, off = off, on
	}
	for k := range basisSize {
		v := k
		if s.style.descending {
			v = basisSize - 1 - k
		}
		mirrorOn, mirrorOff := on.mirror(v), off.mirror(v)
		if on.and(mirrorOff).isEmpty() {
			on, off = on.or(mirrorOn), off.or(mirrorOff)
			continue
		}
		half := variables[v]
		if on.and(mirrorOn).or(off.and(mirrorOff)).isEmpty() {
			// Changing v always changes the result.
			low := on.without(half).or(off.and(half))
			high := off.without(half).or(on.and(half))
			rest := s.build(low.or(low.mirror(v)), high.or(high.mirror(v)))
			return c.add(xor, signalOf(1+v), rest).Flip(s.style.byProduct)
		}
		if s.style.noise > 0 && s.random.IntN(2) == 0 {
			half = half.not()
		}
		first := s.build(on.and(half), off)
		return c.or(first, s.build(on.without(c.table(first)), off)).Flip(s.style.byProduct)
	}
	panic("logic: two disjoint sets of arguments differ in no variable")
}
