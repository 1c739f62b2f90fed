package amd64

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"pablo/internal/front/minir"
	"pablo/internal/obj"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc"
	"pablo/regalloc/mir"
)

// Settings are the options that a document's code was selected under.
type Settings struct {
	CPU   cpu.Features
	Level int
}

// Selected is a function in SSA form.
type Selected struct {
	Symbol obj.SymbolID
	Func   *mir.Func
}

// Export makes a document of a file's symbols and of some of its functions.
func Export(file *obj.File, functions []Selected, settings Settings) *minir.Document {
	widest := settings.CPU
	for _, fn := range functions {
		widest |= x86.FrameOf(fn.Func).Features &^ cpu.Bars
	}
	files := []*mir.RegisterFile{fullFile(widest)}
	seen := map[*mir.RegisterFile]bool{files[0]: true}
	for _, fn := range functions {
		if !seen[fn.Func.File] {
			seen[fn.Func.File], files = true, append(files, fn.Func.File)
		}
	}
	e := exporter{target: describeTarget(files), symbols: nameSymbols(file), cpu: settings.CPU, full: files[0]}
	doc := &minir.Document{File: file.Source, Target: e.target}
	var dialect minir.Fields
	dialect.AddText("cpu", settings.CPU.String())
	dialect.Add("opt_level", minir.Int(int64(settings.Level)))
	doc.Extra.Add(dialectKey, append(dialect, e.symbols.describe(file)...).Map())
	for _, fn := range functions {
		doc.Functions = append(doc.Functions, e.function(fn))
	}
	return doc
}

type exporter struct {
	target  *minir.Target
	symbols symbolNames
	cpu     cpu.Features      // the document's
	full    *mir.RegisterFile // all that any function may use

	f       *mir.Func
	vars    []mir.Var   // the document's, by the function's
	classes []mir.Class // likewise
}

func (e *exporter) function(from Selected) *minir.Function {
	e.f = from.Func
	blocks := make([]minir.Block, len(e.f.Blocks))
	fn := &minir.Function{Label: e.symbols[from.Symbol], Vars: e.variables(), Blocks: blocks}
	frame := x86.FrameOf(e.f)
	fields := slices.Concat(describeFrame(frame), e.describeRequests(frame), e.describeCatching(frame.Catching))
	if len(fields) > 0 {
		fn.Extra.Add(frameKey, fields.Map())
	}
	labels := minir.Names{}
	for b := range e.f.Blocks {
		source, block := &e.f.Blocks[b], &fn.Blocks[b]
		block.Label = labels.Fresh(cmp.Or(strings.Map(labelRune, source.Label), "b"+strconv.Itoa(b)))
		block.Frequency, block.Edges = source.Freq, edgesOf(source)
		block.Ops = make([]minir.Op, len(source.Insts))
		for i := range source.Insts {
			block.Ops[i] = e.op(&source.Insts[i], source)
		}
	}
	fn.RecordJoins()
	return fn
}

// labelRune keeps labels simple, so that a tool can take a phi's operand apart at its dot and brackets.
func labelRune(r rune) rune {
	if letter := r | 0x20; 'a' <= letter && letter <= 'z' || '0' <= r && r <= '9' {
		return r
	}
	return '_'
}

// variables keeps the order of the function's, by which the allocator breaks ties.
func (e *exporter) variables() []minir.Variable {
	f := e.f
	e.classes = make([]mir.Class, len(f.File.Classes))
	types := make([]minir.Value, len(e.classes))
	for c := range e.classes {
		types[c] = minir.Text(className(f.File, e.full, mir.Class(c)))
		e.classes[c] = e.target.Class(types[c].Text)
	}
	occurs := make([]bool, max(len(f.Vars), 1))
	for b := range f.Blocks {
		for i := range f.Blocks[b].Insts {
			for _, o := range f.OperandsOf(&f.Blocks[b].Insts[i]) {
				occurs[o.Var] = true
			}
		}
	}
	e.vars = make([]mir.Var, len(occurs))
	vars := make([]minir.Variable, 1, len(occurs))
	for v := 1; v < len(f.Vars); v++ {
		// A long vector has a say in the frame even if nothing is left of it.
		if info := f.Vars[v]; occurs[v] || info.Bytes > 16 {
			e.vars[v] = mir.Var(len(vars))
			vars = append(vars, minir.Variable{
				Name: "v" + strconv.Itoa(len(vars)), Type: &types[info.Class], Class: e.classes[info.Class],
				Bytes: info.Bytes,
			})
		}
	}
	return vars
}

func edgesOf(block *mir.Block) []minir.Edge {
	edges := make([]minir.Edge, len(block.Succs))
	for i, to := range block.Succs {
		edges[i].To = to
		if op := block.Insts[len(block.Insts)-1].Op; op == x86.SWITCH || op == x86.CALL {
			edges[i].Key = minir.EdgeTargets
		} else if i > 0 {
			edges[i].Key = minir.EdgeFallthru
		}
	}
	return edges
}

func (e *exporter) register(r mir.Reg) mir.Reg { return e.target.Register(e.f.File.Registers[r].Name) }

func (e *exporter) op(inst *mir.Inst, block *mir.Block) minir.Op {
	op := minir.Op{
		Name:         mir.Names{Op: func(inst *mir.Inst) string { return x86.OpName(inst.Op) }}.OfOp(inst),
		Commutes:     inst.Flags&mir.Commutes != 0,
		Remat:        regalloc.IsRemat(e.f, inst),
		ReturnsTwice: inst.Flags&mir.ReturnsTwice != 0,
	}
	operands := e.f.OperandsOf(inst)
	for i, from := range operands {
		o := minir.Operand{Var: e.vars[from.Var], Reg: e.register(from.Reg)}
		if o.Reg == 0 {
			o.Class = e.classes[cmp.Or(from.Class, e.f.Vars[from.Var].Class)]
		}
		switch from.Role {
		case mir.Use:
			if inst.Op == mir.Phi {
				o.From = block.Preds[i-1]
			}
			if op.Uses = append(op.Uses, o); int(operands[0].Tie) == i+1 {
				op.Tie = uint8(len(op.Uses))
			}
		case mir.ImplicitDef:
			o.Dead = true
			op.ImplicitDefs = append(op.ImplicitDefs, o)
		default:
			op.Defs = append(op.Defs, o)
		}
	}
	if inst.Clobbers != 0 {
		for _, r := range e.f.File.Clobbers[inst.Clobbers-1] {
			op.ImplicitDefs = append(op.ImplicitDefs, minir.Operand{Reg: e.register(r), Dead: true})
		}
	}
	if inst.Op >= mir.FirstTargetOp {
		op.Extra = e.attributes(inst, &op)
	}
	return op
}

func (e *exporter) attributes(inst *mir.Inst, op *minir.Op) (fields minir.Fields) {
	for _, a := range x86.Describe(inst, func(id obj.SymbolID) string { return e.symbols[id] }) {
		if n, err := strconv.ParseInt(a.Value, 10, 64); err == nil && a.Key != "symbol" {
			fields.Add(a.Key, minir.Int(n))
		} else {
			fields.AddText(a.Key, a.Value)
		}
	}
	// Once every operand has a register, only these tell which of them the convention demands.
	if passesValues(inst.Op) {
		fields.AddList(inKey, e.fixedRegisters(op.Uses))
		fields.AddList(outKey, e.fixedRegisters(op.Defs))
	}
	return fields
}

func (e *exporter) fixedRegisters(operands []minir.Operand) []minir.Value {
	var registers []mir.Reg
	for _, o := range operands {
		if o.Reg != 0 {
			registers = append(registers, o.Reg)
		}
	}
	return registerNames(&e.target.Registers, registers)
}

func describeFrame(frame *x86.Frame) (fields minir.Fields) {
	var objects, tables []minir.Value
	for _, area := range frame.Objects {
		var object minir.Fields
		object.Add("size", minir.Int(area.Size))
		if object.AddInt("align", area.Align); area.Exposure != x86.Unexposed {
			object.AddText("exposure", exposureNames[area.Exposure])
		}
		objects = append(objects, object.Map())
	}
	for _, table := range frame.JumpTables {
		positions := make([]minir.Value, len(table))
		for i, position := range table {
			positions[i] = minir.Int(int64(position))
		}
		tables = append(tables, minir.ListOf(positions...))
	}
	fields.AddList("objects", objects)
	fields.AddInt("outgoing", frame.Outgoing)
	fields.AddFlag("pointer", frame.Pointer)
	fields.AddText("constants", hex.EncodeToString(frame.Constants))
	fields.AddList("jump_tables", tables)
	return fields
}
