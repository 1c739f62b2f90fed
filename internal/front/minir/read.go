package minir

import (
	"math"
	"strconv"

	"pablo/regalloc/mir"
)

const versionKey = "minir_version"

// Read reads a document. If target is not nil, it takes the place of the document's own.
// A fault is a *diag.Error.
func Read(file string, source []byte, target *Target) (*Document, error) {
	root, err := parseYAML(file, source)
	if err != nil {
		return nil, err
	}
	d := &Decoder{File: file}
	fields := d.top(root)
	if target == nil {
		if fields.Get("target") == nil {
			d.Failf(root.Pos, "the file has no target: add one, or name a file that has it with --target")
			return nil, d.Err
		}
		target = d.Target(fields.Get("target"))
	}
	doc := &Document{File: file, Target: target, Extra: fields.without(versionKey, "target", "functions")}
	functions, labels := d.List(d.Need(root, "functions", "the file"), "functions"), map[string]bool{}
	for i := 0; i < len(functions) && d.Err == nil; i++ {
		r := functionReader{Decoder: d, target: target}
		fn := r.function(&functions[i])
		if labels[fn.Label] {
			d.Failf(fn.Pos, "there are two functions with the label %s", fn.Label)
		}
		labels[fn.Label], doc.Functions = true, append(doc.Functions, fn)
	}
	if d.Err != nil {
		return nil, d.Err
	}
	return doc, nil
}

// top reads a file's outermost map, and checks its version before anything else.
func (d *Decoder) top(root *Value) Fields {
	fields := d.Fields(root, "a MinIR file")
	v := fields.Get(versionKey)
	if version := d.Int(v, versionKey, 1, math.MaxInt32); version > Version {
		d.Failf(v.Pos, "the file is in version %d of MinIR, and this program reads up to version %d", version, Version)
	}
	return fields
}

type functionReader struct {
	*Decoder
	target *Target
	fn     *Function
	vars   map[string]mir.Var
	blocks map[string]mir.BlockID
}

func (r *functionReader) function(v *Value) *Function {
	fields := r.Fields(v, "a function")
	r.fn = &Function{
		Label:      r.Text(r.Need(v, "label", "a function"), "a label"),
		Vars:       make([]Variable, 1),
		Allocated:  r.Flag(fields.Get("allocated"), "allocated"),
		FixedSlots: int32(r.Int(fields.Get("fixed_slots"), "fixed_slots", 0, maxSlots)),
		Extra:      fields.without("label", "allocated", "fixed_slots", "vars", "bytes", "bbs"),
		Pos:        v.Pos,
	}
	blocks := r.List(r.Need(v, "bbs", "a function"), "bbs")
	if len(blocks) == 0 {
		r.Failf(v.Pos, "function %s has no blocks", r.fn.Label)
	}
	r.vars, r.blocks = map[string]mir.Var{}, make(map[string]mir.BlockID, len(blocks))
	for key, value := range r.Fields(fields.Get("vars"), "vars").All() {
		info := &r.fn.Vars[r.declare(r.Name(key, "the name of a variable"), key.Pos)]
		info.Type, info.Class = value, r.target.Class(value.Text)
	}
	r.fn.Blocks = make([]Block, len(blocks))
	for b := range blocks {
		r.declareBlock(mir.BlockID(b), &blocks[b])
	}
	for key, value := range r.Fields(fields.Get("bytes"), "bytes").All() {
		r.fn.Vars[r.variable(key)].Bytes = uint8(r.Int(value, "the size of a variable", 1, maxBytes))
	}
	for b := 0; b < len(blocks) && r.Err == nil; b++ {
		r.block(&r.fn.Blocks[b], blocks[b].Items)
	}
	if r.Err == nil {
		r.findClasses()
	}
	return r.fn
}

func (r *functionReader) declare(name string, at Pos) mir.Var {
	if r.vars[name] == 0 {
		r.vars[name] = mir.Var(len(r.fn.Vars))
		r.fn.Vars = append(r.fn.Vars, Variable{Name: name, Bytes: DefaultBytes, Pos: at})
	}
	return r.vars[name]
}

func (r *functionReader) variable(name *Value) mir.Var {
	if r.vars[name.Text] == 0 {
		r.Failf(name.Pos, "unknown variable %s", name.Text)
	}
	return r.vars[name.Text]
}

// declareBlock notes a block's label and the variables that it defines, since uses may come first.
func (r *functionReader) declareBlock(b mir.BlockID, v *Value) {
	label := r.Need(v, "label", "a block")
	if _, taken := r.blocks[r.Name(label, "a label")]; taken {
		r.Failf(label.Pos, "there are two blocks with the label %s", label.Text)
	}
	r.blocks[label.Text] = b
	r.fn.Blocks[b] = Block{Label: label.Text, Pos: v.Pos}
	fields := r.Fields(v, "a block")
	for key := range r.Fields(fields.Get("joins"), "joins").All() {
		r.declare(r.Name(key, "the name of a variable"), key.Pos)
	}
	for _, op := range r.List(fields.Get("ops"), "ops") {
		for _, key := range [...]string{"defs", "implicit_defs"} {
			for _, def := range r.List(r.Fields(&op, "an operation").Get(key), key) {
				r.declareDef(&def)
			}
		}
	}
}

func (r *functionReader) blockNamed(label string, at Pos) mir.BlockID {
	b, ok := r.blocks[label]
	if !ok {
		r.Failf(at, "unknown block %s", label)
	}
	return b
}

func (r *functionReader) block(block *Block, fields Fields) {
	block.Extra = fields.without("label", "frequency", "joins", "ops")
	if v := fields.Get("frequency"); v != nil {
		frequency, err := strconv.ParseFloat(v.Text, 32)
		if err != nil || !(frequency >= 0 && frequency <= math.MaxFloat32) {
			r.Failf(v.Pos, "a frequency must be a number from 0 to 1e38")
		}
		block.Frequency = max(float32(frequency), never)
	}
	for key, value := range r.Fields(fields.Get("joins"), "joins").All() {
		join := Op{Name: OpPhi, Defs: []Operand{{Var: r.variable(key), Pos: key.Pos}}, Pos: key.Pos}
		join.Uses = r.operands(value, "a join", phiUses, false)
		block.Joins = append(block.Joins, join)
		r.checkShape(&join)
	}
	ops := r.List(fields.Get("ops"), "ops")
	block.Ops = make([]Op, len(ops))
	for i := range ops {
		op := &block.Ops[i]
		r.op(op, &ops[i])
		if op.Name == OpPhi && i > 0 && block.Ops[i-1].Name != OpPhi {
			r.Failf(op.Pos, "a phi must come before its block's other operations")
		}
		if block.Edges = r.edges(r.Fields(&ops[i], "an operation")); len(block.Edges) > 0 && i < len(ops)-1 {
			r.Failf(op.Pos, "%s has a target, so it must be the last operation of its block", op.Name)
		}
	}
}

// never stands for a frequency of 0, since in a Block zero means that none is given.
const never = math.SmallestNonzeroFloat32

func (r *functionReader) edges(op Fields) (edges []Edge) {
	for key, name := range edgeKeys {
		v := op.Get(name)
		if v == nil {
			continue
		}
		labels := []Value{*v}
		if EdgeKey(key) == EdgeTargets {
			labels = r.List(v, name)
		}
		for _, label := range labels {
			edges = append(edges, Edge{r.blockNamed(r.Name(&label, "a label"), label.Pos), EdgeKey(key)})
		}
	}
	return edges
}

// maxTie keeps the index of a tied operand within a byte.
const maxTie = 127

func (r *functionReader) op(op *Op, v *Value) {
	op.Name, op.Pos = r.Name(r.Need(v, "op", "an operation"), "the name of an operation"), v.Pos
	for key, value := range r.Fields(v, "an operation").All() {
		switch key.Text {
		case "op", "target", "targets", "fallthru":
		case "defs":
			op.Defs = r.operands(value, key.Text, defs, false)
		case "implicit_defs":
			op.ImplicitDefs = r.operands(value, key.Text, defs, false)
		case "uses":
			list := uses
			if op.Name == OpPhi {
				list = phiUses
			}
			op.Uses = r.operands(value, key.Text, list, key.Kind == Plain)
		case "tie":
			op.Tie = 1 + uint8(r.Int(value, key.Text, 0, maxTie))
		case "commutes":
			op.Commutes = r.Flag(value, key.Text)
		case "remat":
			op.Remat = r.Flag(value, key.Text)
		case "returns_twice":
			op.ReturnsTwice = r.Flag(value, key.Text)
		default:
			op.Extra = append(op.Extra, *key, *value)
		}
	}
	r.checkShape(op)
}

func (r *functionReader) checkShape(op *Op) {
	switch tie := int(op.Tie) - 1; {
	case tie >= 0 && !op.canTie(tie):
		r.Failf(op.Pos, "tie joins the first def to the use with that index, but %s has no such pair of registers",
			op.Name)
	case op.Name == OpPhi && (len(op.Defs) != 1 || op.Defs[0].Var == 0 || len(op.ImplicitDefs) > 0):
		r.Failf(op.Pos, "a phi must define one variable")
	}
	for role, list := range op.lists() {
		for _, o := range list {
			fits := op.Name == OpSpill && mir.Role(role) == mir.Def || op.Name == OpReload && mir.Role(role) == mir.Use
			if o.Slot != 0 && (!fits || !op.isMove()) {
				r.Failf(o.Pos, "a slot can only be the def of a spill or the use of a reload, "+
					"each with one def and one use")
			}
		}
	}
}

// isMove reports whether op has the name and the operands of a copy, a spill or a reload.
func (op *Op) isMove() bool {
	return (op.Name == OpCopy || op.Name == OpSpill || op.Name == OpReload) && op.Tie == 0 &&
		len(op.Defs) == 1 && len(op.Uses) == 1 && len(op.ImplicitDefs) == 0 && op.Defs[0].Var != 0 &&
		op.Uses[0].Var != 0
}

// Slot is 1 + the number of the slot that op spills to or reloads from, or zero.
func (op *Op) Slot() int32 {
	if !op.isMove() {
		return 0
	}
	return max(op.Defs[0].Slot, op.Uses[0].Slot)
}

// canTie reports whether op has a first def, and a use in a register at that index.
func (op *Op) canTie(use int) bool {
	hasDef := 0 < len(op.Defs) && len(op.Defs) <= maxTie
	return hasDef && use < len(op.Uses) && op.Uses[use].Constant == nil && op.Name != OpPhi
}
