package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"strconv"
	"sync"
)

// Counts holds how many bits of each output are set.
type Counts []int64

// Add is a Sink.
func (c Counts) Add(output int, _ int64, words []uint64) error {
	count := 0
	for _, word := range words {
		count += bits.OnesCount64(word)
	}
	c[output] += int64(count)
	return nil
}

// listBytes is how much of an output's list is held in memory.
const listBytes = 64 << 10

// Positions prints the offsets of the set bits, one output after another: as a JSON object of
// arrays, or one to a line, after the output's name if there are several.
//
// The first output is printed as it comes. Long lists of the others wait in temporary files.
type Positions struct {
	out   io.Writer
	json  bool
	lists []list

	mutex     sync.Mutex // guards the temporary files against a scan that was abandoned
	discarded bool
}

type list struct {
	before, between string // the text before the next offset, and before any later one
	pending         []byte
	file            *os.File
}

// NewPositions prints for outputs whose names need no quoting.
func NewPositions(out io.Writer, names []string, asJSON bool) *Positions {
	p := &Positions{out: out, json: asJSON, lists: make([]list, len(names))}
	for i, name := range names {
		switch l := &p.lists[i]; {
		case asJSON && i == 0:
			l.between, l.pending = ", ", fmt.Appendf(nil, "{%q: [", name)
		case asJSON:
			l.between, l.pending = ", ", fmt.Appendf(nil, "], %q: [", name)
		case len(names) > 1:
			l.before, l.between = name+" ", name+" "
		}
	}
	return p
}

// Add is a Sink.
func (p *Positions) Add(output int, offset int64, words []uint64) error {
	l := &p.lists[output]
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			position := offset + int64(64*i+bits.TrailingZeros64(word))
			l.pending = strconv.AppendInt(append(l.pending, l.before...), position, 10)
			if l.before = l.between; !p.json {
				l.pending = append(l.pending, '\n')
			}
		}
		if len(l.pending) >= listBytes {
			if err := p.flush(output); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Positions) flush(output int) (err error) {
	l, to := &p.lists[output], p.out
	if output > 0 {
		if to, err = p.temporaryFile(l); err != nil {
			return err
		}
	}
	_, err = to.Write(l.pending)
	l.pending = l.pending[:0]
	return err
}

func (p *Positions) temporaryFile(l *list) (_ *os.File, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.discarded {
		return nil, os.ErrClosed
	}
	if l.file == nil {
		if l.file, err = os.CreateTemp("", "pablo-positions"); err == nil {
			// Where an open file can be removed, not even a kill leaves it behind.
			_ = os.Remove(l.file.Name())
		}
	}
	return l.file, err
}

// Finish prints what is left.
func (p *Positions) Finish() error {
	var parts []io.Reader
	for _, l := range p.lists {
		if l.file != nil {
			if _, err := l.file.Seek(0, io.SeekStart); err != nil {
				return err
			}
			parts = append(parts, l.file)
		}
		parts = append(parts, bytes.NewReader(l.pending))
	}
	switch {
	case p.json && len(p.lists) == 0:
		parts = append(parts, bytes.NewBufferString("{}\n"))
	case p.json:
		parts = append(parts, bytes.NewBufferString("]}\n"))
	}
	_, err := io.Copy(p.out, io.MultiReader(parts...))
	return err
}

// Discard removes the temporary files.
func (p *Positions) Discard() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.discarded = true
	for i := range p.lists {
		if file := p.lists[i].file; file != nil {
			_ = errors.Join(file.Close(), os.Remove(file.Name())) // it may be gone already
		}
	}
}
