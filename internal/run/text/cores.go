package text

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"pablo/internal/run/jit"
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

	// After so many wrong guesses in a row, the helpers leave out ever more pieces.
	patientMisses = 4
	maxPause      = 64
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
	recent  *scanner.Point    // the leader's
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
	t := &team{division: s.division, loaded: scan.Loaded(), text: text, pieces: pieces, size: 1 + helpers}
	t.moved.L, t.records, t.recent = &t.mutex, map[int64]*record{}, new(scanner.Point)
	t.next = 1
	t.core.Store(int64(currentCore()))

	var group sync.WaitGroup
	defer group.Wait() // the caller may then unmap or close the text
	helping, cancel := context.WithCancel(ctx)
	defer cancel()
	defer t.advance(pieces, pieces, nil)
	for range helpers {
		group.Go(func() { t.help(helping) })
	}
	done, leapt, err := t.lead(ctx, scan, sink)
	s.leapt.Add(leapt)
	return done, err
}

func (t *team) lead(ctx context.Context, scan *scanner.Scan, sink Sink) (done, leapt int64, err error) {
	var w window
	defer w.close()
	misses := 0
	for piece := range t.pieces {
		bytes := t.text.view(&w, done, t.piece)
		if bytes == nil {
			break
		}
		t.core.Store(int64(currentCore()))
		here, pause := new(scanner.Point), int64(0)
		if scan.Save(here); misses >= patientMisses {
			pause = min(int64(1)<<min(misses-patientMisses, 30), maxPause)
		}
		if r := t.advance(piece, piece+1+pause, here); r != nil {
			var caught catch
			caught, err = r.catchUp(ctx, scan, bytes, t.stride, sink)
			if bytes, leapt = bytes[caught.done:], leapt+caught.leapt; caught.leapt > 0 {
				misses = 0
			} else if caught.done > 0 {
				misses++
			}
		}
		if err == nil {
			err = scan.FeedToPoint(ctx, bytes, sink)
		}
		if err != nil {
			return done, leapt, err
		}
		done += t.piece
	}
	return done, leapt, nil
}

// advance tells the helpers where the leader is, and takes the record of its piece if there is one.
func (t *team) advance(piece, next int64, here *scanner.Point) *record {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	r := t.records[piece]
	delete(t.records, piece)
	t.next, t.recent = max(t.next, piece+1), here
	if r != nil || here == nil {
		t.next = max(t.next, next)
	}
	t.moved.Broadcast()
	return r
}

// claim waits for a piece to work on, or gives nil at the end. The lead that a helper may have bounds
// the memory of the records. Within it, a helper takes from the leader's share only if nothing else is left.
func (t *team) claim(ctx context.Context) (*record, *scanner.Point) {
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
			return t.records[pick], t.recent
		}
	}
	return nil, nil
}

func (t *team) help(ctx context.Context) {
	var w window
	defer w.close()
	splicer := newSplicer(t.runUp)
	for r, recent := t.claim(ctx); r != nil; r, recent = t.claim(ctx) {
		leaveCore(int(t.core.Load()))
		// Whatever goes wrong only cuts the record short. If the fault is real, the leader will meet it too.
		if runUp, err := splicer.runUp(t.text, recent.Offset, r.start); err == nil {
			guess := t.loaded.Guess(r.start-int64(len(runUp)), recent)
			_ = r.fill(guess, runUp, t.text.view(&w, r.start, t.piece), t.stride)
			guess.Release()
		}
		r.release()
	}
}

// A body is a text that can be read in any order.
type body struct {
	memory []byte
	file   *span // nil for a text in memory
}

func (b body) length() int64 {
	if b.file != nil {
		return b.file.length
	}
	return int64(len(b.memory))
}

// view is for native code alone, which survives the fault if a mapped file shrinks. It is nil if the
// file cannot be mapped.
func (b body) view(w *window, offset, length int64) []byte {
	if b.file != nil {
		return w.view(b.file.part(offset, length))
	}
	return b.memory[offset:][:length]
}

func (b body) read(buffer []byte, offset int64) (err error) {
	if b.file != nil {
		_, err = b.file.file.ReadAt(buffer, b.file.offset+offset)
	} else {
		copy(buffer, b.memory[offset:])
	}
	return err
}

// explainFault is for the error of a scan of a mapped file.
func explainFault(err error) error {
	if _, shrank := errors.AsType[*jit.Fault](err); shrank {
		return errShrank
	}
	return err
}
