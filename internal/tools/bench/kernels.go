package bench

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/big"
	"os"
	"slices"
	"strconv"

	"pablo/internal/front/pablo"
	"pablo/internal/run/kernel"
	"pablo/internal/run/scanner"
	"pablo/internal/target/cpu"
)

const (
	ours = "pablo"

	// MaxWidth is the widest kernel whose right outputs are worked out in reasonable time.
	MaxWidth = 1 << 27
)

// textProgram is a Pablo program whose inputs are all basis bits.
type textProgram struct {
	*pablo.Program
	source []byte
}

// readTextProgram gives nil for a program that has other inputs.
func (h *harness) readTextProgram(file string) (*textProgram, error) {
	source, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	p, err := pablo.Parse(file, source, pablo.Overrides{})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.Names(p.Inputs), func(name string) bool { return scanner.BasisIndex(name) < 0 }) {
		h.note("%s is left out: it does not read text", stem(file))
		return nil, nil
	}
	return &textProgram{p, source}, nil
}

// kernel races the kernels for one width on the start of the text.
func (h *harness) kernel(p *textProgram, width int64) error {
	c := Case{Suite: Kernels, Program: stem(p.File), Width: width}
	if !h.isPicked(c) {
		return nil
	}
	driver, err := h.buildC("cc", "driver.c", "-c")
	if err != nil {
		return err
	}
	in, want, err := h.kernelData(p, width)
	if err != nil {
		return err
	}
	if err := os.WriteFile(h.path("in"), in, 0o666); err != nil {
		return err
	}
	var contenders []*contender
	enter := func(name, rival string, command ...string) {
		next, program := h.compiler(name, rival, command, driver)
		next.run = func() error { return h.runKernel(next.Entry, program, len(in), want) }
		contenders = append(contenders, next)
	}
	compile := func(level cpu.Features) []string {
		return []string{h.PabloOpt, "--cpu", level.String(), "--width", fmt.Sprint(width), "--name", "kernel", p.File}
	}
	baseline := func(name, file string, source []byte, err error) {
		if err == nil {
			err = os.WriteFile(h.path(file), source, 0o666)
		}
		if err != nil {
			h.note("%s: %s is left out: %v", c.title(), name, err)
			return
		}
		enter(name, ours, h.Clang, "-O2", "-march="+march(h.CPU), "-w", "-c", h.path(file))
	}

	enter(ours, "", compile(h.CPU)...)
	if h.CPU.Has(cpu.V4) {
		enter("pablo x86-64-v3", ours, compile(cpu.V3)...)
	} else {
		h.note("x86-64-v3 is not compared with x86-64-v4, which needs AVX-512")
	}
	if h.Clang != "" && width <= h.MaxLLVMWidth {
		source, err := p.LLVM(width, "kernel")
		baseline("LLVM on iN", "kernel.ll", source, err)
	}
	if !h.CPU.Has(cpu.V3) {
		h.note("the block loop is left out: it needs AVX2")
	} else if h.Clang != "" && width%512 == 0 {
		v := widestVectors(h.CPU)
		source, err := blockLoop(p.Program, width, v)
		baseline(v.name+" block loop", "kernel.c", []byte(source), err)
	}
	return h.race(c, contenders)
}

// march gives a C compiler the instructions that we have, and tuning for this very processor if it can.
func march(features cpu.Features) string {
	if features == cpu.Host() {
		return "native"
	}
	return (features &^ cpu.VBMI).String()
}

// kernelData gives the bytes of a kernel's inputs, and of the outputs that its source says are right.
func (h *harness) kernelData(p *textProgram, width int64) (in, out []byte, err error) {
	name, err := h.textFile()
	if err != nil {
		return nil, nil, err
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, width))
	if err != nil {
		return nil, nil, err
	}
	var inputs []*big.Int
	for _, name := range p.Names(p.Inputs) {
		stream, shift := new(big.Int), 7-scanner.BasisIndex(name)
		for i, c := range slices.Backward(start) {
			stream.SetBit(stream, i, uint(c>>shift&1))
		}
		inputs = append(inputs, stream)
	}
	outputs, err := p.Evaluate(width, inputs)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", p.File, err)
	}
	pack := func(values []*big.Int) []byte {
		s := kernel.Signature{Width: width}
		words := make([]uint64, int64(len(values))*s.Words())
		s.Pack(words, values)
		data, _ := binary.Append(nil, binary.LittleEndian, words) // fails only for other types
		return data
	}
	return pack(inputs), pack(outputs), nil
}

func (h *harness) runKernel(e *Entry, program string, inBytes int, want []byte) error {
	u, err := h.timed(program, h.path("in"), strconv.Itoa(inBytes), h.path("out"), strconv.Itoa(len(want)))
	if err != nil {
		return err
	}
	got, err := os.ReadFile(h.path("out"))
	if err != nil {
		return err
	}
	if !bytes.Equal(got, want) {
		return errWrong
	}
	_, err = fmt.Sscan(u.output, &u.seconds)
	e.addRun(u)
	return err
}
