package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"slices"
	"sync"
)

// Count says how many bits are set.
func Count(words []uint64) (count int) {
	for _, word := range words {
		count += bits.OnesCount64(word)
	}
	return count
}

// listBytes is how much of an output's list is held in memory.
const listBytes = 64 << 10

// Positions prints the offsets of the set bits, one output after another: as a JSON object of
// arrays, or one to a line, after the output's name if there are several. A number is printed as itself.
//
// The first output is printed as it comes. Long lists of the others wait in temporary files.
type Positions struct {
	out     io.Writer
	json    bool
	lists   []list
	offsets []int64 // of the batch at hand

	mutex     sync.Mutex // guards the temporary files against a scan that was abandoned
	discarded bool
}

type list struct {
	speller
	isNumber bool
	closing  string
	pending  []byte
	file     *os.File
}

// NewPositions prints for outputs whose names need no quoting.
func NewPositions(out io.Writer, outputs []Output, asJSON bool) *Positions {
	p := &Positions{out: out, json: asJSON, lists: make([]list, len(outputs))}
	opening := "{"
	for i, output := range outputs {
		l := &p.lists[i]
		switch l.isNumber = output.IsNumber; {
		case asJSON && l.isNumber:
			l.pending = fmt.Appendf(nil, "%s%q: ", opening, output.Name)
		case asJSON:
			l.between, l.closing, l.pending = ", ", "]", fmt.Appendf(nil, "%s%q: [", opening, output.Name)
		case len(outputs) > 1:
			l.before, l.between, l.after = output.Name+" ", output.Name+" ", "\n"
		default:
			l.after = "\n"
		}
		opening = ", "
	}
	return p
}

// Add is a Sink.
func (p *Positions) Add(output int, offset int64, words []uint64) error {
	l := &p.lists[output]
	if l.isNumber {
		l.pending = fmt.Append(l.pending, l.before, words[0], l.after)
		return nil
	}
	for batch := range slices.Chunk(words, batchWords) {
		p.offsets, offset = AppendOffsets(p.offsets[:0], offset, batch), offset+64*batchWords
		if l.pending = l.append(l.pending, p.offsets); len(l.pending) >= listBytes {
			if err := p.flush(output); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush prints all that it can by now: the first output's lines.
func (p *Positions) Flush() error {
	if p.json || len(p.lists) == 0 || len(p.lists[0].pending) == 0 {
		return nil
	}
	return p.flush(0)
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
		parts = append(parts, bytes.NewReader(append(l.pending, l.closing...)))
	}
	switch {
	case p.json && len(p.lists) == 0:
		parts = append(parts, bytes.NewBufferString("{}\n"))
	case p.json:
		parts = append(parts, bytes.NewBufferString("}\n"))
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
