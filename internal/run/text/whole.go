package text

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"pablo/internal/base/sysmem"
	"pablo/internal/front/pablo"
	"pablo/internal/ir/module"
	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
	"pablo/internal/run/kernel"
	"pablo/internal/run/scanner"
)

// part is some of a text whose length is known. All but the last are a multiple of blockBytes long.
type part struct {
	text           io.Reader
	offset, length int64
}

const partBytes = 4 << 20

var errTooLong = errors.New("the text is longer than 2^40 bytes")

// whole runs the program once, at the text's length.
func (s *Scanner) whole(ctx context.Context, text io.Reader, sink Sink) error {
	parts, length, err := s.measure(ctx, text)
	if err != nil {
		return err
	}
	options := s.options.Options
	options.Hasty = options.Hasty && length < longText
	if options.Width = max(length+s.program.Text.Tail(), scanner.MinWidth); options.Width > pablo.MaxWidth {
		return errTooLong
	}
	if s.options.Interpret {
		options.StopAfter = "optimize"
	}
	unit, err := pipeline.FromPablo(s.program.Source, options)
	if err == nil {
		err = s.options.Compile(unit)
	}
	if err != nil {
		return err
	}
	signature := unit.Signature()
	var run func(in, out []uint64) error
	extra := int64(0)
	if s.options.Interpret {
		if err := interp.CheckMemory(unit.Module.Functions[0]); err != nil {
			return err
		}
		run = func(in, out []uint64) error {
			outputs, err := interp.RunKernel(ctx, unit.Module, signature.Unpack(in))
			signature.Pack(out, outputs)
			return err
		}
	} else {
		k, err := kernel.Load(&unit.Module.File, signature)
		if err != nil {
			return err
		}
		defer k.Close()
		extra = k.ScratchSize
		run = func(in, out []uint64) error { return k.CallContext(ctx, in, out, aligned[byte](int(k.ScratchSize))) }
	}
	if err := checkMemory(length, s.streamBytes(options.Width)+extra); err != nil {
		return err
	}
	in, err := s.inputs(ctx, parts, signature)
	if err != nil {
		return err
	}
	stride := int(signature.Words())
	s.markEnd(in, stride, length)
	out := aligned[uint64](len(signature.Outputs) * stride)
	if err := run(in, out); err != nil {
		return err
	}
	return s.deliver(sink, out, stride, length)
}

// markEnd finishes the inputs that do not come from the text's bytes.
func (s *Scanner) markEnd(in []uint64, stride int, length int64) {
	for i, input := range s.program.Text.Inputs {
		if rest := in[i*stride:][length/64 : stride]; len(rest) > 0 && input.Kind != module.BasisBit {
			rest[0] = input.Filling().Word(length % 64)
		}
	}
}

// deliver gives the sink the outputs, of stride words each, for length bytes of text.
func (s *Scanner) deliver(sink Sink, out []uint64, stride int, length int64) error {
	if s.program.Text.HasEnd {
		length++
	}
	for i, output := range s.program.Text.Outputs {
		words := cut(out[i*stride:][:stride], output.Delay, length)
		if output.Number {
			words = []uint64{uint64(Count(words))}
		}
		if err := sink(i, 0, words); err != nil {
			return err
		}
	}
	return nil
}

// cut gives length bits of a stream from a position on, with the rest of the last word clear.
func cut(words []uint64, from, length int64) []uint64 {
	words = words[from/64:]
	if by := from % 64; by != 0 {
		for i := range len(words) - 1 {
			words[i] = words[i]>>by | words[i+1]<<(64-by)
		}
		words[len(words)-1] >>= by
	}
	if words = words[:(length+63)/64]; length%64 != 0 {
		words[len(words)-1] &= 1<<(length%64) - 1
	}
	return words
}

// aligned makes a buffer that starts on a cache line, so that no vector straddles two.
func aligned[T byte | uint64](length int) []T {
	buffer := kernel.Aligned[T](int64(length))
	if length > 0 {
		sysmem.PreferHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&buffer[0])), length*int(unsafe.Sizeof(buffer[0]))))
	}
	return buffer
}

// streamBytes is the size of the inputs and outputs.
func (s *Scanner) streamBytes(length int64) int64 {
	return int64(len(s.program.Text.Inputs)+len(s.program.Text.Outputs)) * ((length + 7) / 8)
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
	blocks, last := p.length&^(blockBytes-1), make([]uint64, len(r.program.Text.Inputs)*blockWords)
	if _, err := r.fill(in[p.offset/64:], stride, p.text, blocks); err != nil {
		return err
	}
	rest, err := r.fill(last, blockWords, p.text, blockBytes)
	for i := range r.program.Text.Inputs {
		copy(in[i*stride+int((p.offset+blocks)/64):], last[i*blockWords:][:(rest+63)/64])
	}
	return err
}
