package text

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"pablo/internal/run/scanner"
)

// A record is what a helper finds in one piece. The helper only appends to its log, so the leader may
// read what has been published while it goes on.
type record struct {
	start   int64
	ctx     context.Context // ends when the leader arrives
	cancel  context.CancelFunc
	holders atomic.Int32
	log     log

	mutex     sync.Mutex
	published log
}

type log struct {
	stops []stop
	finds []find
	words []uint64
}

// A stop is a point, and how many finds came before it.
type stop struct {
	scanner.Point
	finds int
}

// A find is one call of the sink.
type find struct {
	output, from, to int // the last two in the words
	offset           int64
}

var records = sync.Pool{New: func() any { return new(record) }}

// newRecord makes one that both the helper and the leader must release.
func newRecord(ctx context.Context, start int64) *record {
	r := records.Get().(*record)
	r.start, r.log, r.published = start, log{r.log.stops[:0], r.log.finds[:0], r.log.words[:0]}, log{}
	r.ctx, r.cancel = context.WithCancel(ctx)
	r.holders.Store(2)
	return r
}

func (r *record) release() {
	if r.holders.Add(-1) == 0 {
		r.ctx, r.cancel = nil, nil
		records.Put(r)
	}
}

func (r *record) fill(guess *scanner.Scan, runUp []byte, text *feeder, length, stride int64) error {
	err := guess.FeedToPoint(r.ctx, runUp, scanner.Discard)
	for at := int64(0); err == nil; at += stride {
		if r.publish(guess); at == length {
			break
		}
		if at == stride { // the first stride tells how much room the rest will need
			r.log.words = slices.Grow(r.log.words, len(r.log.words)*int(length/stride))
		}
		err = text.feed(r.ctx, guess, r.start+at, stride, r.log.add)
	}
	return err
}

func (l *log) add(output int, offset int64, words []uint64) error {
	l.finds = append(l.finds, find{output, len(l.words), len(l.words) + len(words), offset})
	l.words = append(l.words, words...)
	return nil
}

func (r *record) publish(guess *scanner.Scan) {
	count := len(r.log.stops)
	r.log.stops = slices.Grow(r.log.stops, 1)[:count+1] // an old stop lends its memory
	guess.Save(&r.log.stops[count].Point)
	r.log.stops[count].finds = len(r.log.finds)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.published = r.log
}

// A catch is how many bytes of a piece the leader has passed, and how many of those it did not scan.
type catch struct{ done, leapt int64 }

// catchUp stops the helper, and takes the true scan as far as the helper came.
func (r *record) catchUp(
	ctx context.Context, scan *scanner.Scan, text *feeder, stride int64, sink Sink,
) (c catch, err error) {
	defer r.release()
	r.cancel()
	r.mutex.Lock()
	l := r.published
	r.mutex.Unlock()
	for i := 0; i+1 < len(l.stops) && err == nil; i++ {
		if from, to := &l.stops[i], &l.stops[len(l.stops)-1]; scan.Leap(&from.Point, &to.Point) {
			return catch{to.Offset - r.start, to.Offset - from.Offset}, l.replay(ctx, l.finds[from.finds:], sink)
		}
		err = text.feed(ctx, scan, r.start+c.done, stride, sink)
		c.done += stride
	}
	return c, err
}

func (l *log) replay(ctx context.Context, finds []find, sink Sink) error {
	for _, f := range finds {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := sink(f.output, f.offset, l.words[f.from:f.to:f.to]); err != nil {
			return err
		}
	}
	return nil
}
