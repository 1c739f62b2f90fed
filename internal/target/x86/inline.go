package x86

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"pablo/internal/base/diag"
	"pablo/internal/ir/asm"
	"pablo/internal/obj"
	"pablo/regalloc/mir"
)

// ASSEMBLY is made by Builder.Assembly. Its immediate indexes Frame.Statements.
var ASSEMBLY = define("assembly", private|writesFlags, ":")

// Binding is what selection has made of one operand of a statement.
type Binding struct {
	In, Out mir.Var // of a register
	Address Address // of memory

	// An immediate is Value, plus the address of Symbol if that is set.
	Immediate bool
	Value     int64
	Symbol    obj.SymbolID

	first int32 // where its registers start in Func.Operands: Out and In, or the base and the index
}

// Statement is one copy of some inline assembly.
type Statement struct {
	*asm.Statement
	bindings []Binding
	borrowed []mir.Reg // the frame's own registers that it changes, and that are saved around it
}

// Assembly makes the instruction of a statement. It keeps the bindings, which are parallel to the operands.
func (b *Builder) Assembly(s *asm.Statement, bindings []Binding) mir.Inst {
	f := b.f
	inst := mir.Inst{Op: ASSEMBLY, First: int32(len(f.Operands))}
	inst.Imm = int64(len(b.frame.Statements))
	b.frame.Statements = append(b.frame.Statements, Statement{Statement: s, bindings: bindings})
	var read, written regSet
	for i, o := range s.Operands {
		bound := &bindings[i]
		bound.first = int32(len(f.Operands))
		if bound.Out != 0 {
			def := mir.Operand{Var: bound.Out, Reg: o.Register, Class: o.Class, Role: mir.Def}
			if bound.In != 0 {
				def.Tie = uint8(bound.first - inst.First + 2)
			} else if o.Early {
				def.Role = mir.EarlyDef
			}
			f.Operands, written = append(f.Operands, def), written|reg(o.Register).set()
		}
		if bound.In != 0 {
			f.Operands = append(f.Operands, mir.Operand{Var: bound.In, Reg: o.Register, Class: o.Class})
			read |= reg(o.Register).set()
		}
		for _, v := range [...]mir.Var{bound.Address.Base, bound.Address.Index} {
			if v != 0 {
				f.Operands = append(f.Operands, mir.Operand{Var: v})
			}
		}
	}
	for _, o := range f.Operands[inst.First:] {
		inst.Size = max(inst.Size, f.Vars[o.Var].Bytes) // a long vector dirties the upper halves
	}
	for _, r := range s.Clobbers {
		switch set := reg(r).set(); {
		case written&set != 0:
		case read&set != 0:
			f.Operands = append(f.Operands, mir.Operand{Reg: r, Role: mir.ImplicitDef})
		default:
			f.Operands = append(f.Operands, mir.Operand{Reg: r, Role: mir.EarlyDef})
		}
	}
	inst.Count = int32(len(f.Operands)) - inst.First
	return inst
}

// lendFrameRegisters hides from the allocator that statements name registers which it does not own.
// Their values pass through others, and the emitter moves them.
func (b *Builder) lendFrameRegisters() {
	if len(b.frame.Statements) == 0 {
		return
	}
	owned := setOf(b.f.File.Classes[GPR].Registers)
	for _, block := range b.f.Blocks {
		for i := range block.Insts {
			if inst := &block.Insts[i]; inst.Op == ASSEMBLY {
				b.frame.Statements[inst.Imm].borrow(inst, b.f.OperandsOf(inst), owned)
			}
		}
	}
}

func (s *Statement) borrow(inst *mir.Inst, operands []mir.Operand, owned regSet) {
	for i := range operands {
		if r := operands[i].Reg; r != 0 && BankOf(r) == GPR && owned&reg(r).set() == 0 {
			onlyLooks := !s.HasText() && operands[i].Role != mir.Use
			if r != RSP && !onlyLooks && !slices.Contains(s.borrowed, r) {
				s.borrowed = append(s.borrowed, r)
			}
			operands[i].Reg = 0
		}
	}
	// The clobbers come last, so no other operand moves.
	inst.Count = int32(len(slices.DeleteFunc(operands, func(o mir.Operand) bool { return o.Var == 0 && o.Reg == 0 })))
}

// stackNeeds says whether a statement may write below the stack pointer, and whether one needs that aligned.
func (f *Frame) stackNeeds() (pushes, calls bool) {
	for _, s := range f.Statements {
		pushes, calls = pushes || s.HasText() || len(s.borrowed) > 0, calls || s.AlignsStack
	}
	return pushes, calls
}

// TakesConstant reports whether one of GCC's letters allows an integer, which is given with and without its sign.
func TakesConstant(letter rune, signed int64, unsigned uint64) bool {
	switch letter {
	case 'i', 'n', 'X':
		return true
	case 'e':
		return signed == int64(int32(signed))
	case 'K':
		return signed == int64(int8(signed))
	case 'L':
		return unsigned == math.MaxUint8 || unsigned == math.MaxUint16 || unsigned == math.MaxUint32
	}
	most := [...]uint64{31, 63, 3, math.MaxUint8, 127, math.MaxUint32}
	i := strings.IndexRune("IJMNOZ", letter)
	return i >= 0 && unsigned <= most[i]
}

// RegisterNamed is the register that has, or has a part with, this name. It is zero if there is none.
func RegisterNamed(name string) mir.Reg {
	for _, names := range gprNames {
		if i := slices.Index(names[:], name); i >= 0 {
			return RAX + mir.Reg(i)
		}
	}
	kind := strings.TrimRight(name, "0123456789")
	switch n, err := strconv.Atoi(name[len(kind):]); {
	case err != nil:
	case (kind == "xmm" || kind == "ymm" || kind == "zmm") && n < int(K0-XMM0):
		return XMM0 + mir.Reg(n)
	case kind == "k" && n < int(registerCount-K0):
		return K0 + mir.Reg(n)
	}
	return 0
}

// putStatement writes inline assembly.
func (e *Emitter) putStatement(index int64) {
	s := &FrameOf(e.f).Statements[index]
	// The stack stays aligned.
	saved := slices.Repeat(s.borrowed, 1+len(s.borrowed)%2)
	for _, r := range saved {
		e.pushOrPop(opPush, r)
		e.adjustFrameBase(8)
	}
	for i, o := range s.Operands {
		if r := e.allocated(&s.bindings[i]); s.bindings[i].In != 0 && o.Register != RSP && cmp.Or(o.Register, r) != r {
			e.putMove(o.Register, r)
		}
	}
	if s.HasText() {
		e.putText(s, index, 8*int32(len(saved)))
	}
	for i, o := range s.Operands {
		if r := e.allocated(&s.bindings[i]); s.bindings[i].Out != 0 && cmp.Or(o.Register, r) != r {
			e.putMove(r, o.Register)
		}
	}
	for _, r := range slices.Backward(saved) {
		e.pushOrPop(opPop, r)
		e.adjustFrameBase(-8)
	}
}

// adjustFrameBase tells the unwinder that the stack has grown, if it counts from the stack pointer.
func (e *Emitter) adjustFrameBase(bytes int) {
	if e.frameBase == RSP {
		e.directive(".cfi_adjust_cfa_offset " + strconv.Itoa(bytes))
	}
}

// allocated is the register of an operand, if it is in one.
func (e *Emitter) allocated(bound *Binding) mir.Reg {
	if bound.In == 0 && bound.Out == 0 {
		return 0
	}
	return e.f.Operands[bound.first].Reg
}

// putText fills in the holes. The stack pointer is pushed bytes below its usual place.
func (e *Emitter) putText(s *Statement, index int64, pushed int32) {
	var text []byte
	for _, piece := range s.Text {
		switch text = append(text, piece.Text...); piece.Operand {
		case asm.None:
		case asm.Unique:
			// Cantor's pairing makes one small number of the two.
			sum := int64(e.options.Symbol) + index
			text = strconv.AppendInt(text, sum*(sum+1)/2+index, 10)
		default:
			text = e.appendOperand(text, s, piece, pushed)
		}
	}
	e.mark()
	at := obj.Place{Line: s.Line, Column: s.Column}
	e.firstStatement = cmp.Or(e.firstStatement, at)
	for line := range strings.Lines(string(obj.AppendStatement(nil, text, at))) {
		e.endLine(append(e.text, strings.TrimSuffix(line, "\n")...), e.source.Line, e.source.node)
	}
}

func (e *Emitter) refuse(fault *diag.Error) { e.fault = cmp.Or(e.fault, fault) }
