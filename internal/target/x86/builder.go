package x86

import (
	"fmt"
	"math/bits"

	"pablo/internal/obj"
	"pablo/internal/target/cpu"
	"pablo/regalloc/mir"
)

// Builder makes the instructions of one function at a time.
type Builder struct {
	f         *mir.Func
	frame     *Frame
	constants map[string]int32
}

// Reset starts on f, and gives it an empty Frame.
func (b *Builder) Reset(f *mir.Func, features cpu.Features) {
	b.f, b.frame = f, &Frame{Features: features}
	f.Target = b.frame
	clear(b.constants)
}

// Finish gives the function its register file, once all its variables and objects exist.
func (b *Builder) Finish() {
	b.f.File = Registers(b.frame, b.f.Vars)
	b.lendFrameRegisters()
}

// Object adds an object to the frame.
func (b *Builder) Object(size, align int64) Address {
	b.frame.Objects = append(b.frame.Objects, FrameObject{Area: mir.Area{Size: size, Align: align}})
	return Address{Space: Object, Ref: int32(len(b.frame.Objects) - 1)}
}

// Constant puts data in the function's pool, once, aligned to its size or to 64 bytes.
func (b *Builder) Constant(data []byte) Address {
	offset, ok := b.constants[string(data)]
	if !ok {
		pool := b.frame.Constants
		padding := obj.AlignUp(int64(len(pool)), poolAlign(len(data))) - int64(len(pool))
		pool = append(pool, make([]byte, padding)...)
		offset = int32(len(pool))
		b.frame.Constants = append(pool, data...)
		if b.constants == nil {
			b.constants = map[string]int32{}
		}
		b.constants[string(data)] = offset
	}
	return Address{Space: Pool, Disp: offset}
}

// poolAlign is the alignment of so many bytes of constants.
func poolAlign(size int) int64 { return min(64, int64(1)<<bits.Len(uint(max(size, 1)-1))) }

// Switch makes a jump to Succs[table[index]]. All 64 bits of index must be in range.
// The function keeps table.
func (b *Builder) Switch(index mir.Var, table []int32) mir.Inst {
	b.frame.JumpTables = append(b.frame.JumpTables, table)
	return b.Inst(SWITCH, 8, R(index), Imm(int64(len(b.frame.JumpTables)-1)))
}

// Supports reports whether the CPU has op at this size, in any form.
func Supports(features cpu.Features, op mir.Op, size int) bool {
	for i := range formsOf(op) {
		if formsOf(op)[i].encodings(features, size) != 0 {
			return true
		}
	}
	return false
}

// ReadsFlags reports whether op reads the condition flags.
func ReadsFlags(op mir.Op) bool { return table[op].traits&readsFlags != 0 }

// WritesFlags reports whether op changes the condition flags.
func WritesFlags(op mir.Op) bool { return table[op].traits&writesFlags != 0 }

// MakesCall reports whether inst calls a function and comes back.
func MakesCall(inst mir.Inst) bool { return isCall(inst.Op) }

// Commutes reports whether op's first two sources may be exchanged.
func Commutes(op mir.Op) bool { return table[op].traits&commutes != 0 }

// Accepts reports whether Inst would take these arguments.
func (b *Builder) Accepts(op mir.Op, size int, args ...Arg) bool {
	index, _ := b.match(op, size, args)
	return index >= 0
}

// match finds the form of op that takes args, or -1, and the encodings that it may use.
func (b *Builder) match(op mir.Op, size int, args []Arg) (int, encodings) {
	var shape signature
	var imm int64
	var mode uint8
	var index quirks
	count, inMemory := 0, false
	for i := range args {
		arg := &args[i]
		mode |= arg.mode
		kind := arg.kind
		switch kind {
		case 0:
			continue
		case kindRegister:
			kind = kindGPR
			if v := arg.address.Base; v != 0 {
				kind = classKinds[b.f.Vars[v].Class]
			}
		case kindImm:
			imm = arg.imm
		case kindMemory:
			inMemory = true
			if v := arg.address.Index; v != 0 && b.f.Vars[v].Class != GPR {
				index = vectorIndex
			}
		}
		shape |= signature(kind) << (8 * count)
		count++
	}
	if inMemory && mode&modeRounded != 0 {
		return -1, 0
	}
	forms := formsOf(op)
	for i := range forms {
		form := &forms[i]
		if shape&^form.accepts != 0 || count != len(form.params) || !form.fits(imm, size) {
			continue
		}
		if form.quirks&vectorIndex != index || index != 0 && form.encodable == evex && mode != modeMasked {
			continue
		}
		if usable := form.encodingsIn(b.frame.Features, size, mode); usable != 0 {
			return i, usable
		}
	}
	return -1, 0
}

var classKinds = [...]kinds{GPR: kindGPR, Vec: kindVec, Mask: kindMask, VecLow: kindVec}

// Inst makes an instruction, in no block yet. It panics if the CPU has no such form.
func (b *Builder) Inst(op mir.Op, size int, args ...Arg) mir.Inst {
	index, usable := b.match(op, size, args)
	if index < 0 {
		panic("x86: " + b.mismatch(op, size, args))
	}
	f := b.f
	entry := &table[op]
	form := formOf(op, index)
	inst := mir.Inst{Op: op, First: int32(len(f.Operands)), Clobbers: entry.clobbers}
	inst.Form = uint8(index)
	inst.Size = form.size(size)
	lowOnly := usable&evex == 0 && b.frame.Features.Has(cpu.AVX512)
	tied := false
	for i, p := range form.params {
		arg := &args[i]
		inst.Mode |= arg.mode
		switch arg.kind {
		case kindImm:
			inst.Imm = arg.imm
		case kindSymbol:
			inst.Ref = arg.address.Ref
		case kindMemory:
			b.addAddress(&inst, &arg.address)
			if lowOnly && form.quirks&vectorIndex != 0 {
				f.Operands[len(f.Operands)-1].Class = VecLow
			}
		default:
			operand := mir.Operand{Var: arg.address.Base, Reg: p.fixed, Role: p.role}
			if operand.Var == 0 {
				operand.Var = f.NewVar(GPR, 8) // a result that is not wanted
			}
			if lowOnly && p.kinds&kindVec != 0 {
				operand.Class = VecLow
			}
			if form.tied(&p, usable) {
				f.Operands[inst.First].Tie = uint8(len(f.Operands) - int(inst.First) + 1)
				tied = true
			}
			f.Operands = append(f.Operands, operand)
		}
	}
	for _, r := range form.destroys {
		f.Operands = append(f.Operands, mir.Operand{Reg: r, Role: mir.ImplicitDef})
	}
	for i := len(form.params); i < len(args); i++ {
		b.addModifier(&inst, &args[i])
	}
	inst.Count = int32(len(f.Operands)) - inst.First
	if form.quirks&vectorIndex != 0 {
		f.Operands[int(inst.First)+int(form.at[nowhere])].Tie = uint8(inst.Count)
	}
	if tied && entry.traits&commutes != 0 && inst.Mode&modeMasked == 0 && args[2].kind == kindRegister {
		inst.Flags |= mir.Commutes
	}
	if inst.Count == 1 && isRematerializable(&inst, form) {
		inst.Flags |= mir.Remat
	}
	if entry.traits&needsFramePointer != 0 {
		b.frame.Pointer = true
	}
	return inst
}

func (b *Builder) addAddress(inst *mir.Inst, a *Address) {
	inst.Space = uint8(a.Space) + 1
	inst.Disp = a.Disp
	inst.Ref = a.Ref
	if a.Base != 0 {
		inst.Mode |= modeBase
		b.f.Operands = append(b.f.Operands, mir.Operand{Var: a.Base})
	}
	if a.Index != 0 {
		inst.Scale = max(a.Scale, 1)
		b.f.Operands = append(b.f.Operands, mir.Operand{Var: a.Index})
	}
	if !a.Space.takes(a.Base != 0, a.Index != 0) || inst.Op == LEA && a.Space.IsSegmented() {
		panic(fmt.Sprintf("x86: %s cannot have the address %+v", table[inst.Op].name, *a))
	}
}

// takes reports whether an address in s may have these registers.
func (s Space) takes(base, index bool) bool {
	return (!base || s <= PlusModuleOffset) && (!index || s <= Outgoing)
}

func (b *Builder) addModifier(inst *mir.Inst, arg *Arg) {
	f := b.f
	switch arg.modifier {
	case modifyCond:
		inst.Cond = uint8(arg.imm)
		inst.Mode |= arg.mode
	case modifyHandler:
		inst.Imm = arg.imm
	case modifyIn:
		f.Operands = append(f.Operands, mir.Operand{Var: arg.address.Base, Reg: arg.reg})
	case modifyOut:
		f.Operands = append(f.Operands, mir.Operand{Var: arg.address.Base, Reg: arg.reg, Role: mir.Def})
	case modifyMode:
		inst.Mode |= arg.mode
		if arg.mode&modeMasked != 0 {
			f.Operands = append(f.Operands, mir.Operand{Var: arg.address.Base})
		}
		if arg.mode&modeMerging != 0 {
			f.Operands = append(f.Operands, mir.Operand{Var: arg.address.Index})
			f.Operands[inst.First].Tie = uint8(len(f.Operands) - int(inst.First))
		}
	}
}

// isRematerializable reports whether inst, whose one operand is a register, makes a constant.
func isRematerializable(inst *mir.Inst, form *form) bool {
	if table[inst.Op].traits&pure == 0 || form.params[0].role != mir.Def {
		return false
	}
	if inst.Space == 0 || inst.Op == LEA {
		return Space(inst.Space-1) != Outgoing
	}
	return Space(inst.Space-1) >= GOT
}

func (b *Builder) mismatch(op mir.Op, size int, args []Arg) string {
	text := fmt.Sprintf("%s has no form of %s at size %d for", b.frame.Features, table[op].name, size)
	for _, arg := range args {
		switch {
		case arg.kind == kindRegister && arg.address.Base != 0:
			text += " " + classKinds[b.f.Vars[arg.address.Base].Class].String()
		case arg.kind == kindImm:
			text += fmt.Sprintf(" %d", arg.imm)
		case arg.kind != 0:
			text += " " + arg.kind.String()
		}
	}
	return text
}
