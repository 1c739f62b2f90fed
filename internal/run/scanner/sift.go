package scanner

import (
	"pablo/graph"
	"pablo/internal/base/byteset"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// To sift a text is to gather the words of it that the kernel must see, as package sieve explains.
//
// A word settles the kernel if it has a barrier that is not too close to its end. A hit is a word in
// which a factor may start. It needs a run of words: from the last that settles before it, which is
// the run's lead, to the first that settles after it. The outputs of a lead are dropped. Those of the
// other words are right, and all the rest are zero. The first word and the last count as hits, so one
// sifting needs nothing of those around it.

const (
	// A sifting takes at least minSiftBytes, and stops after maxSiftBytes or when it has gathered a piece.
	minSiftBytes = 4 << 10
	maxSiftBytes = 512 << 10
	// chunkWords are searched at a time.
	chunkWords = 64

	pieceWords = pieceBytes / wordBytes
	tileWords  = tileBytes / wordBytes
	// fullWords leaves room for a lead, for the rest of a tile of the text, and for the rest of a gathered one.
	fullWords = pieceWords - 3*tileWords
)

// A plan's score is the part of the text that it has lately had to gather. Each sifting takes the plan
// with the lowest, unless that is too high to pay. All scores fade, so that each plan is tried again.
const (
	wholeScore = 1 << 20
	// leastMaxScore is where skipping can save too little to be tried.
	leastMaxScore = wholeScore / 64
	fadeSteps     = 512
	// A sifting moves its plan's score by one part in so many.
	inertia = 4
	// What one sifting sees counts for at most so many times too much, so that one dense spot ends nothing.
	maxExcess = 3
)

// sifter builds sift(block, tray, bytes, length), which gathers from the start of the next bytes of a
// text. It returns how many it has dealt with, which is zero if it has declined.
type sifter struct {
	lanes
	*skipping
	tray, text graph.Node

	limit    cell // the word at which to stop
	next     cell // the first word that is not yet dealt with
	gathered cell
	lastLead cell // its place among the gathered
}

func (k *skipping) defineSift(m *module.Module, linkage obj.Linkage) callee {
	options := &k.program.options
	return define(m, options.Name+".sift", linkage, signature(graph.I64, words(4)...), func(r *routine) {
		progress := r.progress(r.params[0])
		size := r.least(r.BinaryConst(graph.And, r.params[3], -tileBytes), r.word(maxSiftBytes))
		// From there on, each position stands for a byte in every output.
		isWellWithin := r.CompareConst(graph.Sge, progress.done.get(), max(k.From, k.program.Text.Tail()))
		isAtTile := r.Compare(graph.Eq, progress.taken.get(), progress.done.get())
		isLong := r.CompareConst(graph.Sge, size, minSiftBytes)
		r.when(r.Not(r.both(r.both(isWellWithin, isAtTile), isLong)), func() { r.leave(r.word(0)) })

		s := sifter{lanes: r.lanes(options.CPU), skipping: k, tray: r.params[1], text: r.params[2]}
		s.limit, s.next = r.local(r.over(size, wordBytes)), r.local(r.word(0))
		s.gathered, s.lastLead = r.local(r.word(0)), r.local(r.word(0))
		plans := s.finder.encode(s.size())
		planSize := int64(len(plans) / len(s.finder.plans))
		chosen := s.choosePlan()
		table := ir.Global(s.Graph, addTable(m, options.Name+".plans", plans))
		s.gather(s.searcher(s.past(table, s.times(chosen, planSize)), planSize))
		s.score(chosen)
		s.copyWords()
		s.leave(s.times(s.limit.get(), wordBytes))
	})
}

func (s *sifter) element(array int64, index graph.Node) cell {
	return s.at(s.Offset(s.tray, array), s.times(index, 8))
}

func (s *sifter) wordOfText(word graph.Node) graph.Node {
	return s.past(s.text, s.times(word, wordBytes))
}

func (s *sifter) choosePlan() graph.Node {
	chosen, least := s.word(-1), s.word(s.maxScore)
	for i := range int64(len(s.finder.plans)) {
		cell := s.element(trayScores, s.word(i))
		score := cell.get()
		cell.set(s.minus(score, s.over(score, fadeSteps)))
		chosen, least = s.Select(s.Compare(graph.Slt, score, least), s.word(i), chosen), s.least(score, least)
	}
	s.when(s.CompareConst(graph.Slt, chosen, 0), func() { s.leave(s.word(0)) })
	return chosen
}

func (s *sifter) score(plan graph.Node) {
	cell := s.element(trayScores, plan)
	seen := s.Make(graph.UDiv, graph.I64, 0, s.Control, s.times(s.gathered.get(), wholeScore), s.limit.get())
	cell.add(s.over(s.minus(s.least(seen, s.word(maxExcess*s.maxScore)), cell.get()), inertia))
}

// gather lists the origins. The last word is not searched, as a probe would read past it.
func (s *sifter) gather(search func(from, to graph.Node) graph.Node) {
	searched, last := s.local(s.word(0)), s.sum(s.limit.get(), s.word(-1))
	goesOn := func() graph.Node { return s.Compare(graph.Slt, s.next.get(), s.limit.get()) }
	s.repeat(func() graph.Node {
		from := searched.get()
		to := s.least(searched.add(s.word(chunkWords)), last)
		// The first word counts as a hit, and so does the last, for which the final chunk has a bit to spare.
		first := s.Binary(graph.Shl, s.oneIf(s.isZero(from)), s.minus(s.minus(to, from), s.word(1)))
		ends := s.oneIf(s.Compare(graph.Eq, to, last))
		hits := s.local(s.sum(s.Binary(graph.Shl, s.Binary(graph.Or, search(from, to), first), ends), ends))
		s.while(func() graph.Node { return s.isSet(hits.get()) }, func() {
			top := s.minus(s.word(63), s.Unary(graph.LeadingZeros, hits.get()))
			hits.set(s.Binary(graph.Xor, hits.get(), s.Binary(graph.Shl, s.word(1), top)))
			after := s.minus(s.sum(to, ends), top)
			needsMore := s.Compare(graph.Sge, after, s.next.get()) // else the run that has it is complete
			s.when(s.both(goesOn(), needsMore), func() { s.addRun(s.sum(after, s.word(-1))) })
		})
		return goesOn()
	})
}

// searcher gives what finds the hits in up to a chunk of words: a bit for each, with the last lowest.
// A store whose address waited for the probes would hold up the next loads on some processors.
func (s *sifter) searcher(plan graph.Node, planSize int64) func(from, to graph.Node) graph.Node {
	probeSize := planSize / int64(s.finder.count)
	texts, vectors := make([]graph.Node, s.finder.count), make([][]graph.Node, s.finder.count)
	for i := range texts {
		probe := s.Offset(plan, int64(i)*probeSize)
		texts[i] = s.past(s.text, cell{s.routine, probe}.get())
		for at := int64(8); at < probeSize; at += s.size() {
			vectors[i] = append(vectors[i], s.load(s.Offset(probe, at)))
		}
	}
	testWord := func(at graph.Node) (found graph.Node) {
		for offset := int64(0); offset < wordBytes; offset += s.size() {
			var all graph.Node
			for i, text := range texts {
				x := s.load(s.Offset(s.past(text, at), offset))
				all = s.join(graph.And, all, s.finder.test(s.lanes, x, vectors[i]))
			}
			found = s.join(graph.Or, found, all)
		}
		return s.hasAny(found)
	}
	return func(from, to graph.Node) graph.Node {
		at, hits := s.local(s.times(from, wordBytes)), s.local(s.word(0))
		s.repeat(func() graph.Node {
			hits.add(s.sum(hits.get(), s.oneIf(testWord(at.get()))))
			s.Write(graph.Prefetch, 0, s.Offset(s.past(texts[0], at.get()), pageBytes))
			return s.Compare(graph.Slt, at.add(s.word(wordBytes)), s.times(to, wordBytes))
		})
		return hits.get()
	}
}

// addRun lists what is still missing of a hit's run. If the tray fills, the sifting ends with the current tile.
func (s *sifter) addRun(hit graph.Node) {
	add := func(origin graph.Node) {
		s.element(trayOrigins, s.gathered.get()).set(origin)
		s.gathered.add(s.word(1))
	}
	lead, found, top := s.local(hit), s.newLabel(), s.newLabel()
	s.place(top)
	s.when(s.Compare(graph.Slt, lead.add(s.word(-1)), s.next.get()), func() { s.jump(found) })
	s.when(s.Not(s.settles(lead.get())), func() { s.jump(top) })
	s.lastLead.set(s.gathered.get())
	add(s.times(lead.get(), 2))
	s.next.set(s.sum(lead.get(), s.word(1)))
	s.place(found)
	s.repeat(func() graph.Node {
		word := s.next.get()
		add(s.sum(s.times(word, 2), s.word(1)))
		next, isFull := s.next.add(s.word(1)), s.CompareConst(graph.Sge, s.gathered.get(), fullWords)
		s.limit.set(s.Select(isFull, s.roundUp(next, tileWords), s.limit.get()))
		isOver := s.both(s.both(s.Compare(graph.Sgt, word, hit), s.Not(isFull)), s.settles(word))
		return s.both(s.Not(isOver), s.Compare(graph.Slt, next, s.limit.get()))
	})
}

func (s *sifter) settles(word graph.Node) graph.Node {
	if s.Barriers == byteset.All {
		return s.Const(graph.I1, 1)
	}
	test := testFor(s.Barriers, s.features)
	var barriers graph.Node
	s.eachVector(s.wordOfText(word), func(address graph.Node, offset int64) {
		bits := s.Resize(graph.Zext, graph.I64, test.bits(s.lanes, s.load(address)))
		barriers = s.join(graph.Or, barriers, s.BinaryConst(graph.Shl, bits, offset))
	})
	return s.isSet(s.BinaryConst(graph.Shl, barriers, int64(s.Settle)))
}

// copyWords makes whole tiles by repeating the last lead. Without a lead no word is missing.
func (s *sifter) copyWords() {
	listed := s.gathered.get()
	count := s.roundUp(listed, tileWords)
	s.field(s.tray, trayLength).set(s.times(count, wordBytes))
	s.count(count, 1, func(down graph.Node) {
		i := s.minus(s.minus(count, down), s.word(1))
		lag := s.least(s.most(s.minus(i, s.lastLead.get()), s.word(0)), s.minus(count, listed))
		origin := s.element(trayOrigins, s.minus(i, lag)).get()
		s.element(trayOrigins, i).set(origin)
		to := s.past(s.Offset(s.tray, trayText), s.times(i, wordBytes))
		s.eachVector(s.wordOfText(s.over(origin, 2)), func(from graph.Node, offset int64) {
			s.Store(s.Offset(to, offset), s.load(from), wordAccess)
		})
	})
}
