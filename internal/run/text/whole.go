package text

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/big"

	"golang.org/x/sync/errgroup"

	"pablo/internal/base/sysmem"
	"pablo/internal/front/pablo"
	"pablo/internal/run/interp"
	"pablo/internal/run/kernel"
)

// part is some of a text whose length is known. All but the last are a multiple of blockBytes long.
type part struct {
	text           io.Reader
	offset, length int64
}

const partBytes = 4 << 20

// whole runs the program once, at the text's length.
func (s *Scanner) whole(ctx context.Context, text io.Reader, sink Sink) error {
	parts, length, err := s.measure(ctx, text)
	if err != nil {
		return err
	}
	if length > pablo.MaxWidth {
		return errTooLong
	}
	unit, err := s.unit(max(length, minWidth), 0)
	if err != nil {
		return err
	}
	signature := unit.Signature()
	var run func(in, out []uint64) error
	extra := int64(0)
	if s.options.Interpret {
		if err := s.compile(unit); err != nil {
			return err
		}
		if err := interp.CheckMemory(unit.Module.Functions[0]); err != nil {
			return err
		}
		run = func(in, out []uint64) error {
			outputs, err := interp.RunKernel(ctx, unit.Module, signature.Unpack(in))
			signature.Pack(out, outputs)
			return err
		}
	} else {
		k, err := s.load(unit)
		if err != nil {
			return err
		}
		defer k.Close()
		extra = k.ScratchSize
		run = func(in, out []uint64) error { return k.CallContext(ctx, in, out, aligned[byte](int(k.ScratchSize))) }
	}
	if err := checkMemory(length, s.streamBytes(length)+extra); err != nil {
		return err
	}
	in, err := s.inputs(ctx, parts, signature)
	if err != nil {
		return err
	}
	stride := int(signature.Words())
	out := aligned[uint64](len(signature.Outputs) * stride)
	if err := run(in, out); err != nil {
		return err
	}
	return deliver(sink, out, stride, 0, length)
}

// streamBytes is the size of the inputs and outputs.
func (s *Scanner) streamBytes(length int64) int64 {
	return int64(len(s.program.Inputs)+len(s.program.Outputs)) * ((length + 7) / 8)
}

func checkMemory(length, bytes int64) error {
	return sysmem.Check(fmt.Sprintf("this run cannot stream, and for %s of text it", sysmem.Format(length)), bytes)
}

// measure cuts a text into parts. One that is not a file must be read to learn its length.
func (s *Scanner) measure(ctx context.Context, text io.Reader) (parts []part, length int64, err error) {
	if file := restOfFile(text); file != nil {
		if err := checkMemory(file.length, s.streamBytes(file.length)); err != nil {
			return nil, 0, err
		}
		for offset := int64(0); offset < file.length; offset += partBytes {
			next := file.part(offset, partBytes)
			parts = append(parts, part{next, offset, next.length})
		}
		return parts, file.length, nil
	}
	for size := sliceBytes; ctx.Err() == nil; size = min(2*size, partBytes) {
		if err := checkMemory(length, s.streamBytes(length)+4*partBytes); err != nil {
			return nil, 0, err
		}
		data := make([]byte, size)
		n, err := readFull(text, data)
		parts = append(parts, part{bytes.NewReader(data[:n]), length, int64(n)})
		if length += int64(n); n < size || err != nil {
			return parts, length, err
		}
	}
	return nil, 0, context.Cause(ctx)
}

// inputs lays out all of a kernel's inputs.
func (s *Scanner) inputs(ctx context.Context, parts []part, signature kernel.Signature) ([]uint64, error) {
	stride := int(signature.Words())
	in := aligned[uint64](len(signature.Inputs) * stride)
	for i, name := range signature.Inputs {
		if BasisIndex(name) < 0 {
			signature.Pack(in[i*stride:], []*big.Int{s.options.Values[name]})
		}
	}
	var group errgroup.Group
	count := workers()
	for first := range min(count, len(parts)) {
		group.Go(func() (err error) {
			r := s.newReader()
			defer r.window.close()
			for i := first; i < len(parts) && err == nil; i += count {
				if err = context.Cause(ctx); err == nil {
					err = r.transposePart(parts[i], in, stride)
				}
			}
			return err
		})
	}
	return in, group.Wait()
}

func (r *reader) transposePart(p part, in []uint64, stride int) error {
	if len(in) == 0 {
		return nil
	}
	// A whole last block would run on into the next stream, so it is made aside.
	const blockWords = blockBytes / 64
	blocks, last := p.length&^(blockBytes-1), make([]uint64, len(r.program.Inputs)*blockWords)
	if _, err := r.fill(in[p.offset/64:], stride, p.text, blocks); err != nil {
		return err
	}
	rest, err := r.fill(last, blockWords, p.text, blockBytes)
	for _, input := range r.layout {
		if input != unused {
			copy(in[input*stride+int((p.offset+blocks)/64):], last[input*blockWords:][:(rest+63)/64])
		}
	}
	return err
}
