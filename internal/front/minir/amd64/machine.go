package amd64

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"pablo/internal/front/minir"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// Machine gives the operations of one document their meaning. The constraints on registers come
// from the instruction table, whatever the document says of them.
type Machine struct {
	Settings
	symbolReader
	doc       *minir.Document
	registers []mir.Reg   // by the document's; zero if the CPU has none of that name
	classes   []mir.Class // likewise

	f         *mir.Func
	allocated bool
	builder   x86.Builder
	switched  []bool // by jump table
	imported  x86.Imported
}

// fixedMove stands for a spill or a reload of a fixed slot, which is its Imm, until registers are assigned.
const fixedMove = math.MaxUint16

func (m *Machine) matchTarget() {
	target, file := m.doc.Target, fullFile(m.widest())
	m.registers = make([]mir.Reg, len(target.Registers.Registers))
	for _, class := range file.Classes {
		for _, r := range class.Registers {
			m.registers[target.Register(file.Registers[r].Name)] = r
		}
	}
	m.registers[0] = 0
	m.classes = make([]mir.Class, len(target.Registers.Classes))
	for c, class := range target.Registers.Classes {
		if len(class.Registers) == 0 {
			continue
		}
		bank := x86.BankOf(m.registers[class.Registers[0]])
		if !slices.ContainsFunc(class.Registers, func(r mir.Reg) bool { return !m.canHold(r, bank) }) {
			m.classes[c] = bank
		}
	}
}

// canHold reports whether a register of the document is one of the CPU's, and of the given kind.
func (m *Machine) canHold(r mir.Reg, bank mir.Class) bool {
	return m.registers[r] != 0 && x86.BankOf(m.registers[r]) == bank
}

// Start implements minir.Machine.
func (m *Machine) Start(fn *minir.Function, f *mir.Func, allocated bool) error {
	m.f, m.allocated = f, allocated
	frame := m.frame(m.Fields(fn.Extra.Get(frameKey), frameKey))
	m.switched = make([]bool, len(frame.JumpTables))
	features := frame.Features
	m.builder.Reset(f, features)
	*x86.FrameOf(f) = frame
	f.Vars = make([]mir.VarInfo, len(fn.Vars))
	for v, info := range fn.Vars {
		f.Vars[v] = mir.VarInfo{Class: m.classes[info.Class], Bytes: info.Bytes}
	}
	fn.EachOperand(func(op *minir.Op, _ mir.Role, o *minir.Operand) {
		v, class := &fn.Vars[o.Var], f.Vars[o.Var].Class
		switch {
		case o.Slot != 0:
		case class == 0:
			m.Failf(o.Pos, "the class of %s must hold only general, only vector or only mask registers of %s",
				v.Name, features)
		case v.Bytes > 8 && (class != x86.Vec || int(v.Bytes) > features.VectorBits()/8):
			m.Failf(o.Pos, "%s has %d bytes, which is more than its registers hold", v.Name, v.Bytes)
		case !features.Has(cpu.AVX512) && (class == x86.Mask || m.registers[o.Reg] >= x86.XMM0+16):
			m.Failf(o.Pos, "%s is in a register that %s lacks", v.Name, features)
		case o.Reg != 0 && !m.canHold(o.Reg, class):
			m.Failf(o.Pos, "in function %s, %s has %s in %s, which is not in class %s", fn.Label, op.Name, v.Name,
				m.doc.Target.Registers.Registers[o.Reg].Name, m.doc.Target.Registers.Classes[v.Class].Name)
		}
	})
	m.checkBlocks(fn)
	return m.Err
}

func (m *Machine) frame(fields minir.Fields) x86.Frame {
	frame := x86.Frame{
		Outgoing:  m.Int(fields.Get("outgoing"), "outgoing", 0, x86.MaxFrame),
		Pointer:   m.Flag(fields.Get("pointer"), "pointer"),
		Constants: m.hex(fields.Get("constants"), "constants"),
	}
	for _, object := range m.List(fields.Get("objects"), "objects") {
		size := m.Int(m.Need(&object, "size", "an object"), "size", 0, math.MaxInt64)
		exposure := x86.Exposure(m.Choice(minir.Fields(object.Items).Get("exposure"), "exposure", exposureNames))
		area := mir.Area{Size: size, Align: m.align(object.Items)}
		frame.Objects = append(frame.Objects, x86.FrameObject{Area: area, Exposure: exposure})
	}
	m.readRequests(&frame, fields)
	frame.Catching = m.catching(fields)
	for _, list := range m.List(fields.Get("jump_tables"), "jump_tables") {
		var table []int32
		for _, position := range m.List(&list, "a jump table") {
			table = append(table, int32(m.Int(&position, "an entry of a jump table", 0, math.MaxInt32)))
		}
		frame.JumpTables = append(frame.JumpTables, table)
	}
	return frame
}

// checkBlocks sees that control enters at the top, and never runs off the end of a block.
func (m *Machine) checkBlocks(fn *minir.Function) {
	for b, block := range fn.Blocks {
		ends := len(block.Edges) > 0
		for i, op := range block.Ops {
			switch code, _ := x86.LookupOp(op.Name); {
			case code == x86.ENTRY && (b > 0 || i > 0):
				m.Failf(op.Pos, "entry must be the first operation of the function")
			case (code == x86.RET || code == x86.TAILCALL) && i < len(block.Ops)-1:
				m.Failf(op.Pos, "%s must be the last operation of its block", op.Name)
			case i == len(block.Ops)-1:
				ends = ends || code == x86.RET || code == x86.TAILCALL || code == x86.UD2
			}
		}
		if !ends {
			m.Failf(block.Pos, "block %s has no successor, so it must end in ret, tailcall or ud2", block.Label)
		}
		if slices.ContainsFunc(block.Edges, func(e minir.Edge) bool { return e.To == 0 }) {
			m.Failf(block.Ops[len(block.Ops)-1].Pos, "nothing may jump to the first block")
		}
	}
}

// Operand implements minir.Machine.
func (m *Machine) Operand(o *minir.Operand) mir.Operand {
	return mir.Operand{Var: o.Var, Reg: m.registers[o.Reg]}
}

// CanMove implements minir.Machine.
func (m *Machine) CanMove(to, from mir.Var) bool {
	x, y := m.f.Vars[to].Class, m.f.Vars[from].Class
	return x == y || x == x86.GPR || y == x86.GPR
}

// Finish implements minir.Machine.
func (m *Machine) Finish() error {
	m.builder.Finish()
	return m.Err
}

// Inst implements minir.Machine.
func (m *Machine) Inst(op *minir.Op, successors int) (mir.Inst, error) {
	if slot := op.Slot(); slot != 0 && successors == 0 {
		return m.fixedMove(op, slot), nil
	}
	code, ok := x86.LookupOp(op.Name)
	if !ok {
		return mir.Inst{}, fmt.Errorf("x86-64 has no operation %s with these operands", op.Name)
	}
	from := &m.imported
	*from = x86.Imported{
		Op: code, Successors: successors, Symbol: m.symbol, Attributes: from.Attributes[:0],
		Defs: m.appendOperands(from.Defs[:0], op.Defs), Uses: m.appendOperands(from.Uses[:0], op.Uses),
	}
	for key, value := range op.Extra.All() {
		if slices.Contains(x86.AttributeKeys, key.Text) {
			from.Attributes = append(from.Attributes, x86.Attribute{Key: key.Text, Value: m.Text(value, key.Text)})
		}
	}
	if passesValues(code) {
		if err := errors.Join(m.pass(op, inKey, from.Uses), m.pass(op, outKey, from.Defs)); err != nil {
			return mir.Inst{}, err
		}
	}
	if slices.ContainsFunc(op.ImplicitDefs, func(o minir.Operand) bool { return o.Var != 0 }) {
		return mir.Inst{}, fmt.Errorf("%s: its implicit_defs must be bare registers", op.Name)
	}
	inst, err := m.builder.Import(from)
	if err != nil {
		return inst, err
	}
	if op.ReturnsTwice {
		inst.Flags |= mir.ReturnsTwice
	}
	if code == x86.SWITCH {
		if m.switched[inst.Imm] {
			return inst, fmt.Errorf("jump table %d serves another switch already", inst.Imm)
		}
		m.switched[inst.Imm] = true
	}
	return inst, nil
}

func (m *Machine) fixedMove(op *minir.Op, slot int32) mir.Inst {
	register, role := op.Uses, mir.Use
	if op.Name == minir.OpReload {
		register, role = op.Defs, mir.Def
	}
	operands := m.appendOperands(nil, register)
	operands[0].Role = role
	inst := m.f.NewInst(fixedMove, operands...)
	inst.Imm = int64(slot)
	return inst
}

// appendOperands leaves out the registers that an allocator chose, since they are no constraints.
func (m *Machine) appendOperands(list []mir.Operand, operands []minir.Operand) []mir.Operand {
	for i := range operands {
		o := m.Operand(&operands[i])
		if m.allocated {
			o.Reg = 0
		}
		list = append(list, o)
	}
	return list
}

// pass gives the last of the operands the registers that the calling convention demands.
func (m *Machine) pass(op *minir.Op, key string, operands []mir.Operand) error {
	names := m.List(op.Extra.Get(key), key)
	if len(names) > len(operands) {
		return fmt.Errorf("%s: %s names more registers than there are operands", op.Name, key)
	}
	for i, name := range names {
		o, r := &operands[len(operands)-len(names)+i], m.registers[m.doc.Target.Register(name.Text)]
		if r == 0 || o.Reg != 0 && o.Reg != r {
			return fmt.Errorf("%s: %s names %s, which is not its operand's register", op.Name, key, name.Text)
		}
		o.Reg = r
	}
	return nil
}
