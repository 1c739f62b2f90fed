package lower

import (
	"errors"
	"fmt"
	"io"

	"pablo/internal/obj"
	"pablo/internal/target/x86"
	"pablo/regalloc"
	"pablo/regalloc/mir"
)

// Format is a way to write a function.
type Format uint8

const (
	Assembly Format = iota // a file for the GNU assembler
	Object                 // an ELF file for a linker
	Bytes                  // code that runs from its first byte at any multiple of 64; it cannot use a symbol
)

// Emit writes a function that Select made of the caller's own graph, once its registers are allocated.
func Emit(w io.Writer, f *mir.Func, format Format) error {
	frame, ok := f.Target.(*x86.Frame)
	if !ok || frame.File == nil {
		return errors.New("lower: Emit takes only what Select made of the caller's own graph")
	}
	if format > Bytes {
		return fmt.Errorf("lower: format %d does not exist", format)
	}
	// Select leaves SSA form. That is an allocation too only if the registers that it demands happen to make one.
	if len(f.Slots) == 0 && new(regalloc.Allocator).CheckSSA(f) == nil {
		if err := new(regalloc.Checker).Check(f, f); err != nil {
			return fmt.Errorf("lower: allocate registers before Emit: %w", err)
		}
	}
	const own = 1
	code, err := new(x86.Emitter).Emit(f, x86.Options{
		CPU: frame.Features, File: frame.File, Symbol: own, Assembly: format == Assembly, Bytes: format != Assembly,
	})
	switch frame.File.Symbols[own].Code = code; {
	case err != nil:
		return err
	case format == Assembly:
		return obj.WriteAssembly(w, frame.File)
	case format == Object:
		return obj.WriteELF(w, frame.File)
	case len(code.Relocs) > 0:
		used := frame.File.Symbols[code.Relocs[0].Symbol].Name
		return fmt.Errorf("lower: %s uses %s, so it needs a linker", f.Name, used)
	}
	_, err = w.Write(code.Bytes)
	return err
}
