package amd64

import (
	"pablo/internal/front/minir"
	"pablo/internal/obj"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc"
	"pablo/regalloc/mir"
)

// Open reads what the dialect adds to the top of a document.
func Open(doc *minir.Document) (*Machine, error) {
	if !IsDialect(doc) {
		return nil, doc.Errorf(minir.Pos{}, "the file lacks the key %q, so it is no x86-64 code: "+
			"for other targets there is pablo-opt regalloc", dialectKey)
	}
	m := &Machine{doc: doc}
	m.File = doc.File
	dialect := doc.Extra.Get(dialectKey)
	fields, name := m.Fields(dialect, dialectKey), m.Need(dialect, "cpu", dialectKey)
	var err error
	if m.CPU, err = cpu.Parse(m.Text(name, "cpu")); err != nil {
		m.Failf(name.Pos, "%v", err)
	}
	if m.Level = 2; fields.Get("opt_level") != nil {
		m.Level = int(m.Int(fields.Get("opt_level"), "opt_level", 0, 2))
	}
	m.readFile(fields)
	for _, fn := range doc.Functions {
		id := m.symbol(fn.Label)
		if m.file.Symbols[id].Defined = true; m.file.Symbols[id].Kind != obj.Function {
			m.Failf(fn.Pos, "%s has blocks, but its symbol is no function", fn.Label)
		}
	}
	// A file may use the operations that imply these with any symbol.
	m.file.TLSResolver, m.file.GOT = m.symbol(obj.TLSResolverName), m.symbol(obj.GOTName)
	m.matchTarget()
	return m, m.Err
}

// Options steer [Machine.Compile].
type Options struct {
	Stress          uint64
	Verify          bool
	Bytes, Assembly bool // which forms of obj.Code to make
}

// Compile finishes the document's functions: it allocates each or proves its allocation, and emits it.
func (m *Machine) Compile(options Options) (*obj.File, error) {
	var allocator regalloc.Allocator
	var emitter x86.Emitter
	quick := m.Level == 0
	for _, fn := range m.doc.Functions {
		allocation := regalloc.Options{Stress: options.Stress, Verify: options.Verify, Fast: quick}
		f, err := m.doc.Compile(fn, m, &allocator, allocation)
		if err != nil {
			return nil, err
		}
		placeFixedSlots(f)
		for b := range fn.Blocks {
			f.Blocks[b].Label = fn.Blocks[b].Label
		}
		id := m.symbol(fn.Label)
		code, err := emitter.Emit(f, x86.Options{
			CPU: x86.FrameOf(f).Features, File: &m.file, Symbol: id,
			Bytes: options.Bytes, Assembly: options.Assembly, Quick: quick,
		})
		if err != nil {
			return nil, m.doc.Errorf(fn.Pos, "%v", err)
		}
		m.file.Symbols[id].Code = code
	}
	return &m.file, nil
}

// placeFixedSlots turns each move that was there before allocation into one like the allocator's.
func placeFixedSlots(f *mir.Func) {
	slots := map[int64]int32{}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Insts {
			inst := &f.Blocks[b].Insts[i]
			if inst.Op != fixedMove {
				continue
			}
			if slots[inst.Imm] == 0 {
				f.Slots = append(f.Slots, mir.Area{})
				slots[inst.Imm] = int32(len(f.Slots))
			}
			register := f.Operands[inst.First]
			slot := mir.Operand{Var: register.Var, Slot: slots[inst.Imm]}
			area := &f.Slots[slot.Slot-1]
			area.Size = max(area.Size, int64(f.Vars[register.Var].Bytes))
			if register.Role == mir.Use {
				slot.Role = mir.Def
				*inst = f.NewInst(mir.Spill, slot, register)
			} else {
				*inst = f.NewInst(mir.Reload, register, slot)
			}
		}
	}
}
