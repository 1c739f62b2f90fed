package scanner

import (
	"context"
	"errors"
	"slices"
)

// maxPointBytes bounds the carries of a program whose scans are compared and copied.
const maxPointBytes = 256 << 10

// A Point is where a scan stands after some whole tiles. Two scans that agree at a point find the
// same from there on, so one may take over what the other has done.
type Point struct {
	Offset int64 // in the text
	state  []uint64
	totals []uint64 // by output
}

// Set makes p a copy of another point, in the memory that it has.
func (p *Point) Set(other *Point) {
	*p = Point{other.Offset, append(p.state[:0], other.state...), append(p.totals[:0], other.totals...)}
}

// errOutgrown ends a guess whose lists are long. They may be an artefact of the guess, and have no bound.
var errOutgrown = errors.New("a guess has outgrown its room")

// CanGuess reports whether points are cheap, and whether a scan is sure to end or can be stopped,
// whatever it starts from.
func (l *Loaded) CanGuess(hasSafepoints bool) bool {
	return l.StateSize <= maxPointBytes && (l.ListBuffers == 0 || hasSafepoints)
}

// Guess starts a scan at a multiple of kernel.TileBits, with the carries that some other place had.
// Only what it finds after a point at which the true scan agrees is of any use.
func (l *Loaded) Guess(offset int64, like *Point) *Scan {
	s := l.Open()
	s.isGuess = true
	if int64(8*len(like.state)) <= l.StateSize+l.firstRoom() {
		s.standAt(offset, like.state)
	} else {
		s.standAt(offset, nil)
	}
	return s
}

func (s *Scan) standAt(offset int64, state []uint64) {
	p := s.progress()
	p.taken, p.done, p.reported, p.used = offset, offset, offset, int64(8*len(state))
	copy(s.block[s.loaded.state/8:], state)
}

func (s *Scan) carries() []uint64 {
	return s.block[s.loaded.state/8:][:max(s.progress().used, s.loaded.StateSize)/8]
}

func (s *Scan) totals() []uint64 { return s.block[progressSize/8:][:s.loaded.outputs] }

// FeedToPoint is Feed for whole tiles that a point will follow. The last two are too few to be sifted.
// Carries hold whole vectors, and would otherwise depend on which words before them were left out.
func (s *Scan) FeedToPoint(ctx context.Context, tiles []byte, sink Sink) error {
	last := max(len(tiles)-2*tileBytes, 0)
	if err := s.Feed(ctx, tiles[:last], false, sink); err != nil {
		return err
	}
	return s.Feed(ctx, tiles[last:], false, sink)
}

// Save reuses the point's memory. The scan must have taken a multiple of kernel.TileBits.
func (s *Scan) Save(p *Point) {
	p.Set(&Point{s.progress().taken, s.carries(), s.totals()})
}

// Leap moves the scan on as a guess went from one point to another, if it agrees with the first.
func (s *Scan) Leap(from, to *Point) bool {
	if s.progress().taken != from.Offset || !slices.Equal(s.carries(), from.state) {
		return false
	}
	s.standAt(to.Offset, to.state)
	for i := range s.totals() {
		s.totals()[i] += to.totals[i] - from.totals[i]
	}
	return true
}

// Loaded is the code that the scan runs.
func (s *Scan) Loaded() *Loaded { return s.loaded }

// FeedAndMove is Feed for bytes that are not the last. It gives the scan to go on with, which runs other
// code for the same program if these bytes allow that.
//
// The two may lay out their carries differently. So both start afresh on some tiles. If the old code then
// agrees with this scan, what came before those tiles no longer matters, and so the new code is right too.
func (s *Scan) FeedAndMove(ctx context.Context, bytes []byte, sink Sink, to *Loaded) (*Scan, error) {
	from := min(int(-s.progress().taken&(tileBytes-1)), len(bytes))
	end := from + (len(bytes)-from)&-tileBytes
	if from == end || !s.loaded.CanGuess(false) || !to.CanGuess(false) {
		return s, s.Feed(ctx, bytes, false, sink)
	}
	offset := s.progress().taken + int64(from)
	if err := s.Feed(ctx, bytes[:from], false, sink); err != nil {
		return s, err
	}
	if err := s.FeedToPoint(ctx, bytes[from:end], sink); err != nil {
		return s, err
	}
	witness, next := s.loaded.Guess(offset, new(Point)), to.Guess(offset, new(Point))
	// Neither may skip: to their carries this is the start of a text, where a sieve does not hold.
	sees := func(fresh *Scan) bool { return fresh.feed(ctx, nil, bytes[from:end], false, Discard) == nil }
	if sees(witness) && slices.Equal(witness.carries(), s.carries()) && sees(next) {
		copy(next.totals(), s.totals())
		next.isGuess = false
		s, next = next, s
	}
	witness.Release()
	next.Release()
	return s, s.Feed(ctx, bytes[end:], false, sink)
}

// Discard is a Sink.
func Discard(int, int64, []uint64) error { return nil }
