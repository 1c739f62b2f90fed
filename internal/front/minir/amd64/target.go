// Package amd64 is the x86-64 dialect of MinIR. Export needs selected functions in SSA form, and
// leaves a document that holds all of an object file. Compile takes one, allocated or not, and
// leaves that file with its code.
//
// Files outlive releases, so everything is spelled by name: no number here is an index of one of
// the compiler's tables.
package amd64

import (
	"slices"

	"pablo/internal/front/minir"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// The keys that the dialect adds to a document, a function and an operation.
const (
	dialectKey = "x86_64"
	frameKey   = "frame"
	inKey      = "in"
	outKey     = "out"
)

// IsDialect reports whether d says that it is x86-64 code.
func IsDialect(d *minir.Document) bool { return d.Extra.Get(dialectKey) != nil }

// className is what a document calls a class of a function's register file. A function whose
// frame takes registers has a class without them, so that no allocator needs to know of frames.
// The same goes for one that lacks the upper vector registers of full.
func className(file, full *mir.RegisterFile, class mir.Class) string {
	if class == x86.Vec && len(file.Classes[class].Registers) < len(full.Classes[class].Registers) {
		class = x86.VecLow
	}
	name := file.Classes[class].Name
	for _, r := range [...]mir.Reg{x86.RBP, x86.RBX} {
		if class == x86.GPR && !slices.Contains(file.Classes[class].Registers, r) {
			name += "_no_" + file.Registers[r].Name
		}
	}
	return name
}

// fullFile has all the registers that any function may use.
func fullFile(features cpu.Features) *mir.RegisterFile {
	return x86.Registers(&x86.Frame{Features: features}, nil)
}

// describeTarget lists every class of the given files that has registers. The first has them all.
func describeTarget(files []*mir.RegisterFile) *minir.Target {
	var classes minir.Fields
	for _, file := range files {
		for c, class := range file.Classes {
			name := className(file, files[0], mir.Class(c))
			if len(class.Registers) > 0 && classes.Get(name) == nil {
				var fields minir.Fields
				fields.AddList("registers", registerNames(file, class.Registers))
				classes.Add(name, fields.Map())
			}
		}
	}
	var target minir.Fields
	target.Add("classes", classes.Map())
	value := target.Map()
	return new(minir.Decoder).Target(&value)
}

func registerNames(file *mir.RegisterFile, registers []mir.Reg) []minir.Value {
	names := make([]minir.Value, len(registers))
	for i, r := range registers {
		names[i] = minir.Text(file.Registers[r].Name)
	}
	return names
}

// bankOf is the widest class of r's kind.
func bankOf(r mir.Reg) mir.Class {
	switch {
	case r >= x86.K0:
		return x86.Mask
	case r >= x86.XMM0:
		return x86.Vec
	}
	return x86.GPR
}

// passesValues reports whether the calling convention, and not the encoding, fixes op's registers.
func passesValues(op mir.Op) bool {
	return op == x86.ENTRY || op == x86.CALL || op == x86.TAILCALL || op == x86.RET
}
