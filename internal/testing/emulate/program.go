// Package emulate runs compiled functions without the processor that they were compiled for.
// Tests use it to run AVX-512 code anywhere.
//
// It needs an obj.File whose functions have their Code.Assembly, and it shares nothing with
// the compiler's instruction table. It knows the scalar and packed integer instructions, memcpy,
// memmove and memset, and no floating-point arithmetic. It is stricter than a processor: it reports
// an access outside the given buffers, a read of an undefined flag, a misaligned call, and a
// callee-saved register that was not restored. Registers and stack start out as noise.
package emulate

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"pablo/internal/obj"
)

// Program is a loaded file. It may be called from many goroutines if it changes no data.
type Program struct {
	// MaxSteps, if not zero, is the most instructions that one call may run.
	MaxSteps int64

	code      []instruction
	data      []region
	labels    map[string]uint64
	functions map[string]uint64
}

// Instruction n has the address codeBase + n. Data follows within reach of a jump table's entry.
const (
	codeBase = 1 << 28
	dataBase = 1 << 29
)

// difference is a jump table's entry, to be filled once all labels are known.
type difference struct {
	region, offset int
	to, from       string
}

// Load reads a file's functions and data.
func Load(file *obj.File) (*Program, error) {
	l := loader{Program: &Program{labels: map[string]uint64{}, functions: map[string]uint64{}}}
	for _, function := range library {
		l.labels[function.text], l.code = codeBase+uint64(len(l.code)), append(l.code, function)
	}
	for id := 1; id < len(file.Symbols); id++ {
		symbol := &file.Symbols[id]
		spelling := string(file.AppendSymbol(nil, obj.SymbolID(id)))
		switch {
		case symbol.Code != nil:
			l.labels[spelling] = codeBase + uint64(len(l.code))
			l.functions[symbol.Name] = l.labels[spelling]
			if err := l.addFunction(string(symbol.Code.Assembly)); err != nil {
				return nil, fmt.Errorf("%s: %w", symbol.Name, err)
			}
		case symbol.Kind == obj.Data && symbol.Defined && len(symbol.Relocs) == 0:
			r := l.addRegion(!symbol.ReadOnly)
			r.bytes = make([]byte, symbol.Size)
			for _, chunk := range symbol.Chunks {
				copy(r.bytes[chunk.Offset:], chunk.Bytes)
			}
			l.labels[spelling] = r.start
		}
	}
	return l.Program, l.link()
}

type loader struct {
	*Program
	differences []difference
}

func (l *loader) addRegion(writable bool) *region {
	start := uint64(dataBase)
	if len(l.data) > 0 {
		last := &l.data[len(l.data)-1]
		start = (last.start + uint64(len(last.bytes)) + 2*pageSize) &^ (pageSize - 1)
	}
	l.data = append(l.data, region{start: start, writable: writable})
	return &l.data[len(l.data)-1]
}

func (l *loader) addFunction(assembly string) error {
	text, data, found := strings.Cut(assembly, ".cfi_endproc")
	if !found {
		return fmt.Errorf("has no assembly")
	}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "\t#")
		line = strings.TrimSpace(line)
		if name, ok := strings.CutSuffix(line, ":"); ok {
			l.labels[name] = codeBase + uint64(len(l.code))
		} else if line != "" && line[0] != '.' {
			in, err := parseInstruction(line)
			if err != nil {
				return fmt.Errorf("%s: %w", line, err)
			}
			l.code = append(l.code, in)
		}
	}
	l.code = append(l.code, instruction{text: "the end of the function", run: trap})
	return l.addData(data)
}

// addData reads a function's constants. Each label starts a region, so reads past it are caught.
func (l *loader) addData(text string) error {
	var r *region
	for line := range strings.Lines(text) {
		directive, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch name, isLabel := strings.CutSuffix(directive, ":"); {
		case isLabel:
			r = l.addRegion(false)
			l.labels[name] = r.start
		case directive == ".long":
			to, from, _ := strings.Cut(value, "-")
			l.differences = append(l.differences, difference{len(l.data) - 1, len(r.bytes), to, from})
			r.bytes = append(r.bytes, 0, 0, 0, 0)
		case directive == ".quad" || directive == ".byte":
			n, err := strconv.ParseUint(value, 0, 64)
			if err != nil {
				return err
			}
			if directive == ".byte" {
				r.bytes = append(r.bytes, byte(n))
			} else {
				r.bytes = binary.LittleEndian.AppendUint64(r.bytes, n)
			}
		}
	}
	return nil
}

func (l *loader) link() error {
	for _, d := range l.differences {
		binary.LittleEndian.PutUint32(l.data[d.region].bytes[d.offset:], uint32(l.labels[d.to]-l.labels[d.from]))
	}
	for i := range l.code {
		in := &l.code[i]
		for j := range in.args {
			arg := &in.args[j]
			if arg.label == "" {
				continue
			}
			address, ok := l.labels[arg.label]
			if !ok {
				return fmt.Errorf("%s: %s is not defined", in.text, arg.label)
			}
			arg.value += address
		}
	}
	return nil
}
