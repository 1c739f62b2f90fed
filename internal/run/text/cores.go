package text

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"pablo/internal/run/scanner"
)

// A long text that can be read in any order is cut into pieces. The goroutine that was asked to scan
// leads: it alone has the true carries, and calls the sink. Helpers scan pieces ahead of it from
// guessed carries, and record what they find. At such a piece the leader scans only until its carries
// agree with the helper's, and replays the rest. It never waits for a helper, so a wrong guess or a
// busy core costs no time, and no result depends on how many helpers there are or how far they get.

// A division says how a text is cut. All its sizes are whole tiles.
type division struct {
	piece  int64 // a multiple of stride
	stride int64 // between the points at which carries are compared
	runUp  int64 // what a helper reads before a piece to make its guess; at most a piece
}

const (
	maxHelpers = 15

	// minPieces pays for waking a thread.
	minPieces = 3

	patientMisses = 4
	maxDoublings  = 6
)

// divide makes pieces shorter for a program with many outputs, so that their records stay in the cache.
func divide(outputs []Output) division {
	const stride = 64 << 10
	streams := int64(1)
	for _, output := range outputs {
		if !output.IsNumber {
			streams++
		}
	}
	return division{piece: stride * min(max(64/streams, 4), 16), stride: stride, runUp: 8 << 10}
}

// coresInUse counts the leaders and helpers of this process, so that scans at once share the cores.
var coresInUse atomic.Int64

// hire takes the leader's core and those that are free, up to a limit.
func hire(most int64) (helpers int64) {
	for {
		inUse := coresInUse.Load()
		helpers = max(min(int64(runtime.GOMAXPROCS(0))-inUse-1, most), 0)
		if coresInUse.CompareAndSwap(inUse, inUse+1+helpers) {
			return helpers
		}
	}
}

// A team scans one text.
type team struct {
	division
	loaded *scanner.Loaded
	text   body
	pieces int64
	size   int64        // with the leader, whose share is each piece whose number is a multiple of this
	core   atomic.Int64 // the leader's

	mutex   sync.Mutex
	moved   sync.Cond
	next    int64             // the first piece that a helper may start; past the last once the scan is over
	records map[int64]*record // by piece
	recent  scanner.Point     // the leader's
}

// lead scans the whole pieces at the start of a text on many cores, if that is worth it, and says how far it came.
func (s *Scanner) lead(ctx context.Context, scan *scanner.Scan, text body, sink Sink) (done int64, err error) {
	if text.length() < minPieces*s.division.piece || !scan.Loaded().CanGuess(s.options.Safepoints) {
		return 0, nil
	}
	pieces := text.length() / s.division.piece
	helpers := hire(min(pieces-1, maxHelpers))
	defer coresInUse.Add(-1 - helpers)
	if helpers == 0 {
		return 0, nil
	}
	text.maps = text.file != nil && isCheapToMap(text.file.part(text.length()/2, s.division.piece))
	t := &team{division: s.division, loaded: scan.Loaded(), text: text, pieces: pieces, size: 1 + helpers}
	t.moved.L, t.records, t.next = &t.mutex, map[int64]*record{}, 1
	t.core.Store(int64(currentCore()))

	var group sync.WaitGroup
	defer group.Wait() // the caller may then unmap or close the text
	helping, cancel := context.WithCancel(ctx)
	defer cancel()
	defer t.advance(pieces, 0, scan)
	for range helpers {
		group.Go(func() { t.help(helping) })
	}
	done, leapt, err := t.lead(ctx, scan, sink)
	s.leapt.Add(leapt)
	return done, err
}

func (t *team) lead(ctx context.Context, scan *scanner.Scan, sink Sink) (done, leapt int64, err error) {
	text := feeder{body: t.text}
	defer text.close()
	misses := 0
	for piece := int64(0); piece < t.pieces && err == nil; piece++ {
		t.core.Store(int64(currentCore()))
		var caught catch
		if r := t.advance(piece, pauseAfter(misses), scan); r != nil {
			caught, err = r.catchUp(ctx, scan, &text, t.stride, sink)
		}
		if leapt += caught.leapt; caught.leapt > 0 {
			misses = 0
		} else if caught.done > 0 {
			misses++
		}
		if err == nil {
			err = text.feed(ctx, scan, done+caught.done, t.piece-caught.done, sink)
		}
		done += t.piece
	}
	return done, leapt, err
}

// pauseAfter is how many pieces the helpers leave out after so many wrong guesses in a row.
func pauseAfter(misses int) int64 {
	if misses < patientMisses {
		return 0
	}
	return 1 << min(misses-patientMisses, maxDoublings)
}

// advance tells the helpers where the leader is, and takes the record of its piece if there is one.
func (t *team) advance(piece, pause int64, scan *scanner.Scan) *record {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	r := t.records[piece]
	delete(t.records, piece)
	t.next = max(t.next, piece+1)
	scan.Save(&t.recent)
	if r != nil {
		t.next = max(t.next, piece+1+pause)
	}
	t.moved.Broadcast()
	return r
}

// claim waits for a piece to work on, or gives nil at the end. The lead that a helper may have bounds
// the memory of the records. Within it, a helper takes from the leader's share only if nothing else is left.
func (t *team) claim(ctx context.Context, recent *scanner.Point) *record {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for ; t.next < t.pieces; t.moved.Wait() {
		pick := int64(-1)
		for piece := t.next; piece < min(t.recent.Offset/t.piece+1+2*t.size, t.pieces); piece++ {
			if t.records[piece] != nil {
				continue
			}
			if pick = piece; piece%t.size != 0 {
				break
			}
		}
		if pick >= 0 {
			t.records[pick] = newRecord(ctx, pick*t.piece)
			recent.Set(&t.recent)
			return t.records[pick]
		}
	}
	return nil
}

func (t *team) help(ctx context.Context) {
	text := feeder{body: t.text}
	defer text.close()
	splicer, recent := newSplicer(t.runUp), new(scanner.Point)
	for r := t.claim(ctx, recent); r != nil; r = t.claim(ctx, recent) {
		leaveCore(int(t.core.Load()))
		// Whatever goes wrong only cuts the record short. If the fault is real, the leader will meet it too.
		if runUp, err := splicer.runUp(t.text, recent.Offset, r.start); err == nil {
			guess := t.loaded.Guess(r.start-int64(len(runUp)), recent)
			_ = r.fill(guess, runUp, &text, t.piece, t.stride)
			guess.Release()
		}
		r.release()
	}
}
