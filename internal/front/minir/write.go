package minir

import (
	"bufio"
	"io"
	"slices"
	"strconv"
	"strings"

	"pablo/regalloc/mir"
)

// Write writes the document with one operation to a line.
func (d *Document) Write(out io.Writer) error {
	w := writer{out: bufio.NewWriterSize(out, 64<<10), target: &d.Target.Registers}
	head := Fields{Text(versionKey), Int(Version), Text("target"), d.Target.Value}
	w.fields(0, append(head, d.Extra...))
	if len(d.Functions) == 0 {
		w.fields(0, Fields{Text("functions"), ListOf()})
	} else {
		w.end(append(w.begin(0), "functions:"...))
	}
	for _, fn := range d.Functions {
		w.function(fn)
	}
	return w.out.Flush()
}

type writer struct {
	out    *bufio.Writer // keeps the first error for Flush
	target *mir.RegisterFile
	fn     *Function
}

func (w *writer) begin(depth int) []byte {
	b := w.out.AvailableBuffer()
	for range depth {
		b = append(b, "  "...)
	}
	return b
}

func (w *writer) end(line []byte) { _, _ = w.out.Write(append(line, '\n')) }

// fields writes a key to a line. What holds maps, or is a map of lists, gets lines of its own.
func (w *writer) fields(depth int, fields Fields) {
	for key, value := range fields.All() {
		b := w.begin(depth)
		if len(key.Text) > maxSimpleKey {
			w.end(appendValue(append(b, "? "...), key))
			b = w.begin(depth)
		} else {
			b = appendValue(b, key)
		}
		b = append(b, ':')
		nested := slices.ContainsFunc(value.Items, func(v Value) bool {
			return v.Kind == Map || v.Kind == List && value.Kind == Map && len(value.Items) > 2
		})
		switch {
		case !nested || value.Tag != "":
			w.end(appendValue(append(b, ' '), value))
		case value.Kind == Map:
			w.end(b)
			w.fields(depth+1, value.Items)
		default:
			w.end(b)
			for i := range value.Items {
				w.end(appendValue(append(w.begin(depth+1), "- "...), &value.Items[i]))
			}
		}
	}
}

func appendText(b []byte, text string) []byte {
	v := Text(text)
	return appendValue(b, &v)
}

func (w *writer) function(fn *Function) {
	w.fn = fn
	w.end(appendText(append(w.begin(1), "- label: "...), fn.Label))
	var fields, vars, sizes Fields
	for _, v := range fn.Vars[1:] {
		if v.Type != nil {
			vars.Add(v.Name, *v.Type)
		}
		if v.Bytes != DefaultBytes {
			sizes.AddInt(v.Name, int64(v.Bytes))
		}
	}
	fields.AddFlag("allocated", fn.Allocated)
	fields.AddInt("fixed_slots", int64(fn.FixedSlots))
	if fields.Add("vars", vars.Map()); sizes != nil {
		fields.Add("bytes", sizes.Map())
	}
	w.fields(2, append(fields, fn.Extra...))
	w.end(append(w.begin(2), "bbs:"...))
	for b := range fn.Blocks {
		w.block(&fn.Blocks[b])
	}
}

func (w *writer) block(block *Block) {
	w.end(appendText(append(w.begin(3), "- label: "...), block.Label))
	if frequency := block.Frequency; frequency != 0 {
		if frequency == never {
			frequency = 0
		}
		w.end(strconv.AppendFloat(append(w.begin(4), "frequency: "...), float64(frequency), 'f', -1, 32))
	}
	if len(block.Joins) > 0 {
		b := append(w.begin(4), "joins: {"...)
		for i, join := range block.Joins {
			name := Text(w.fn.Vars[join.Defs[0].Var].Name)
			b = w.appendOperands(appendKey(appendComma(b, i), &name), join.Uses, true)
		}
		w.end(append(b, '}'))
	}
	w.fields(4, block.Extra)
	if len(block.Ops) == 0 {
		w.end(append(w.begin(4), "ops: []"...))
		return
	}
	w.end(append(w.begin(4), "ops:"...))
	for i := range block.Ops {
		b := w.appendOp(append(w.begin(5), "- {"...), &block.Ops[i])
		if i == len(block.Ops)-1 {
			b = w.appendEdges(b, block.Edges)
		}
		w.end(append(b, '}'))
	}
}

func (w *writer) appendOp(b []byte, op *Op) []byte {
	b = appendText(append(b, "op: "...), op.Name)
	if len(op.Defs) > 0 {
		b = w.appendOperands(append(b, ", defs: "...), op.Defs, false)
	}
	if len(op.Uses) > 0 {
		b = w.appendOperands(append(b, ", uses: "...), op.Uses, op.Name == OpPhi)
	}
	if op.Tie != 0 {
		b = strconv.AppendInt(append(b, ", tie: "...), int64(op.Tie-1), 10)
	}
	if op.Commutes {
		b = append(b, ", commutes: true"...)
	}
	if op.Remat {
		b = append(b, ", remat: true"...)
	}
	if op.ReturnsTwice {
		b = append(b, ", returns_twice: true"...)
	}
	for key, value := range op.Extra.All() {
		b = appendValue(appendKey(append(b, ", "...), key), value)
	}
	if len(op.ImplicitDefs) > 0 {
		b = w.appendOperands(append(b, ", implicit_defs: "...), op.ImplicitDefs, false)
	}
	return b
}

func (w *writer) appendEdges(b []byte, edges []Edge) []byte {
	for key, name := range edgeKeys {
		var labels []Value
		for _, e := range edges {
			if e.Key == EdgeKey(key) {
				labels = append(labels, Text(w.fn.Blocks[e.To].Label))
			}
		}
		if labels == nil {
			continue
		}
		value := labels[0]
		if EdgeKey(key) == EdgeTargets {
			value = ListOf(labels...)
		}
		b = appendValue(append(append(append(b, ", "...), name...), ": "...), &value)
	}
	return b
}

func (w *writer) appendOperands(b []byte, list []Operand, withBlocks bool) []byte {
	b = append(b, '[')
	for i := range list {
		o := &list[i]
		if b = appendComma(b, i); o.Constant != nil && !withBlocks {
			b = appendValue(b, o.Constant)
			continue
		}
		text := w.spell(o, withBlocks)
		if isFlowSafe(text) && o.Constant == nil {
			b = append(b, text...)
		} else {
			b = appendQuoted(b, text)
		}
	}
	return append(b, ']')
}

func (w *writer) spell(o *Operand, withBlock bool) string {
	var text strings.Builder
	text.Grow(24)
	if text.WriteString(w.fn.Vars[o.Var].Name); o.Var != 0 && (o.Slot != 0 || o.Reg != 0 || o.Class != 0) {
		text.WriteByte('.')
	}
	switch {
	case o.Constant != nil:
		text.WriteString(o.Constant.Text)
	case o.Slot != 0:
		text.WriteString("slot" + strconv.Itoa(int(o.Slot-1)))
	case o.Reg != 0:
		text.WriteString(w.target.Registers[o.Reg].Name)
	default:
		text.WriteString(w.target.Classes[o.Class].Name)
	}
	if o.Dead {
		text.WriteString(deadMark)
	}
	if withBlock {
		text.WriteString("<" + w.fn.Blocks[o.From].Label + ">")
	}
	return text.String()
}
