package x86

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/internal/obj"
	"pablo/regalloc/mir"
)

// Imported is an instruction as a file gives it, not yet checked.
type Imported struct {
	Op         mir.Op
	Attributes []Attribute // those with other keys than AttributeKeys are ignored
	// Defs and Uses are in their exported order. Only Var and Reg count: the table gives the rest.
	// Implicit defs are left out.
	Defs, Uses []mir.Operand
	Successors int // of its block, if it is the last; else zero
	// Symbol finds or declares a symbol.
	Symbol func(name string) obj.SymbolID
}

// Import is Inst for an instruction from outside: it reports what the table does not allow.
// The function's frame and variables must be in place.
func (b *Builder) Import(from *Imported) (mir.Inst, error) {
	inst, err := b.importInst(from)
	if err != nil {
		return inst, fmt.Errorf("%s: %w", OpName(from.Op), err)
	}
	return inst, nil
}

func (b *Builder) importInst(from *Imported) (mir.Inst, error) {
	var d description
	for _, a := range from.Attributes {
		if err := d.set(a, from.Symbol); err != nil {
			return mir.Inst{}, err
		}
	}
	if err := errors.Join(b.checkAddress(from.Op, &d), b.checkControl(from, &d)); err != nil {
		return mir.Inst{}, err
	}
	r := operandReader{f: b.f, defs: from.Defs, uses: from.Uses}
	args := r.arguments(from.Op, &d)
	if r.err != nil {
		return mir.Inst{}, r.err
	}
	if !b.Accepts(from.Op, d.size, args...) {
		return mir.Inst{}, errors.New(b.mismatch(from.Op, d.size, args))
	}
	inst := b.Inst(from.Op, d.size, args...)
	return inst, b.requireRegisters(&inst, from)
}

func (b *Builder) checkAddress(op mir.Op, d *description) error {
	a, frame := &d.address, b.frame
	switch {
	case !a.Space.takes(d.mode&modeBase != 0, a.Scale != 0) || op == LEA && a.Space.IsSegmented():
		return fmt.Errorf("cannot have this %s address", spaceNames[a.Space])
	case (a.Space.hasSymbol() || strings.Contains(d.args, "s")) != (d.symbol != 0):
		return errors.New("its symbol is missing or has no use")
	case a.Space == Object && (a.Ref < 0 || int(a.Ref) >= len(frame.Objects)):
		return fmt.Errorf("the frame has no object %d", a.Ref)
	case a.Space == Pool && (a.Disp < 0 || int(a.Disp) >= len(frame.Constants)):
		return fmt.Errorf("the constant pool has no byte %d", a.Disp)
	}
	if d.symbol != 0 {
		a.Ref = int32(d.symbol)
	}
	return nil
}

func (b *Builder) checkControl(from *Imported, d *description) error {
	switch tables := b.frame.JumpTables; {
	case d.cond >= FloatEqual && from.Op != JCC:
		return fmt.Errorf("only jcc can test %s", condNames[d.cond])
	case d.mode&modeUntracked != 0 && (from.Op != CALL && from.Op != TAILCALL || d.args != "r"):
		return errors.New("only a call through a register can be untracked")
	case from.Op == JCC && from.Successors != 2:
		return errors.New("must end a block that has two targets")
	case from.Op == CALL && (d.imm != 0 || from.Successors != 0):
		if from.Successors != 2 || d.imm < 1 || d.imm > int64(len(b.frame.Handlers)) {
			return errors.New("if it is caught, needs two targets and the number of one of the frame's handlers")
		}
	case from.Op != JCC && from.Op != SWITCH && from.Successors != 0:
		return errors.New("cannot have targets")
	case from.Op != SWITCH:
	case d.imm < 0 || d.imm >= int64(len(tables)) || len(tables[d.imm]) == 0:
		return fmt.Errorf("the frame has no jump table %d", d.imm)
	case slices.Min(tables[d.imm]) < 0 || int(slices.Max(tables[d.imm])) >= from.Successors:
		return fmt.Errorf("jump table %d names a target that the block lacks", d.imm)
	}
	return nil
}

// operandReader hands out an imported instruction's registers in order.
type operandReader struct {
	f          *mir.Func
	defs, uses []mir.Operand
	err        error
}

func (r *operandReader) fail(message string) {
	if r.err == nil {
		r.err = errors.New(message)
	}
}

// take removes the first of operands, which must be a variable of one of the given kinds.
func (r *operandReader) take(operands *[]mir.Operand, want kinds) mir.Var {
	if len(*operands) == 0 {
		r.fail("has too few operands")
		return 0
	}
	v := (*operands)[0].Var
	*operands = (*operands)[1:]
	if v == 0 || int(r.f.Vars[v].Class) >= len(classKinds) || classKinds[r.f.Vars[v].Class]&want == 0 {
		r.fail("has an operand that is no variable of class " + want.String())
		return 0
	}
	return v
}

func (r *operandReader) arguments(op mir.Op, d *description) []Arg {
	var args []Arg
	// The results come first.
	results := 0
	for i := range formsOf(op) {
		if params := formsOf(op)[i].params; len(params) == len(d.args) {
			for results < len(params) && params[results].role == mir.Def {
				results++
			}
		}
	}
	for i, letter := range d.args {
		switch {
		case letter == 'i':
			args = append(args, Imm(d.imm))
		case letter == 's':
			args = append(args, Direct(d.symbol))
		case letter == 'm':
			args = append(args, r.memory(d))
		case i >= results:
			args = append(args, R(r.take(&r.uses, kindRegister)))
		default:
			args = append(args, R(r.take(&r.defs, kindRegister)))
		}
	}
	args = append(append(args, If(d.cond), Arg{mode: d.mode & (modeLocked | modeUntracked)}), d.rounding...)
	if op == CALL {
		args = append(args, CaughtBy(d.imm-1))
	}
	switch d.mode & (modeMasked | modeZeroing | modeMerging) {
	case 0:
	case modeMasked:
		args = append(args, Under(r.take(&r.uses, kindMask)))
	case modeMasked | modeZeroing:
		args = append(args, Zeroing(r.take(&r.uses, kindMask)))
	case modeMasked | modeMerging:
		args = append(args, Merging(r.take(&r.uses, kindMask), r.take(&r.uses, kindVec)))
	default:
		r.fail("has modes that do not go together")
	}
	for len(r.uses) > 0 && (op == CALL || op == TAILCALL || op == RET) {
		fixed := r.uses[0].Reg
		args = append(args, In(r.takeFixed(&r.uses), fixed))
	}
	for len(r.defs) > 0 && (op == CALL || op == ENTRY) {
		fixed := r.defs[0].Reg
		args = append(args, Out(r.takeFixed(&r.defs), fixed))
	}
	if len(r.uses)+len(r.defs) > 0 {
		r.fail("has too many operands")
	}
	return args
}

func (r *operandReader) takeFixed(operands *[]mir.Operand) mir.Var {
	fixed := (*operands)[0].Reg
	if fixed == 0 || slices.Contains(calleeSaved, fixed) {
		r.fail("each value that it passes needs a caller-saved register")
	}
	return r.take(operands, kindOf(fixed))
}

func (r *operandReader) memory(d *description) Arg {
	a := d.address
	if d.mode&modeBase != 0 {
		a.Base = r.take(&r.uses, kindGPR)
	}
	if a.Scale != 0 {
		a.Index = r.take(&r.uses, kindGPR|kindVec)
	}
	return Arg{kind: kindMemory, address: a, mode: d.mode & modeBroadcast}
}

// requireRegisters gives inst's operands the registers that the file names.
func (b *Builder) requireRegisters(inst *mir.Inst, from *Imported) error {
	given := [...][]mir.Operand{mir.Use: from.Uses, mir.Def: from.Defs}
	operands := b.f.OperandsOf(inst)
	for i := range operands {
		operand := &operands[i]
		if operand.Role == mir.ImplicitDef {
			continue
		}
		r := given[operand.Role][0].Reg
		given[operand.Role] = given[operand.Role][1:]
		switch {
		case r == 0:
		case operand.Reg != 0 && operand.Reg != r,
			r >= registerCount || r == RSP || r == K0 || kindOf(r) != classKinds[b.f.Vars[operand.Var].Class],
			operand.Class == VecLow && r >= XMM0+16:
			return fmt.Errorf("operand %d cannot be in %s", i+1, registerName(r))
		default:
			operand.Reg = r
		}
	}
	return nil
}
