package llvm

import (
	"cmp"
	"math"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/debug/track"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// watcher tells a track.Recorder what a function does to the source's variables. It makes no node.
//
// A variable that is declared to be in memory may leave it, now or in any later pass. So the watcher notes each
// value that is stored to it or loaded from it too, and those are shown if the memory is not.
type watcher struct {
	track.Recorder
	b *builder

	declared   dense.Groups[declaration] // by local
	promoted   []int32                   // by ssa.Variable: the local of its alloca
	objects    []int32                   // likewise by stack object, if its contents are followed
	variables  map[sourceVariable]track.Variable
	memory     []graph.Node // by variable: the Local whose contents it stands for, or None
	blockAt    []cfg.Block  // by Region
	nextRecord int          // the first after the last line that was reached
}

// sourceVariable is one copy of a variable.
type sourceVariable struct{ variable, inlinedAt int32 }

// declaration is a record that gives a variable's address.
type declaration struct {
	*obj.Record
	contents track.Variable
}

// maxWatchedBytes is the size of the largest stack object whose contents are followed.
const maxWatchedBytes = 64

// watch returns nil if the function tracks no variables.
func (b *builder) watch() *watcher {
	tracker, p := module.FunctionOf(b.Graph).Variables, b.p
	if tracker == nil {
		return nil
	}
	w := b.watcher
	if w == nil {
		w = new(watcher)
	}
	w.Start(tracker, len(p.blocks))
	w.b, w.variables, w.nextRecord = b, map[sourceVariable]track.Variable{}, 0
	w.promoted, w.objects, w.memory = w.promoted[:0], w.objects[:0], w.memory[:0]
	w.declareAssigned()
	w.declared.Reset(len(p.locals))
	for _, r := range p.notes.records {
		if local := r.subject.local(); r.Declares && local != 0 {
			w.declared.Add(local, declaration{r.Record, w.newVariable()})
		}
	}
	w.declared.Seal()
	return w
}

// declareAssigned takes the dbg_assigns of a variable as one declaration, if LLVM has kept all of its stores.
func (w *watcher) declareAssigned() {
	p := w.b.p
	if !slices.ContainsFunc(p.notes.records, func(r record) bool { return r.store != 0 }) {
		return
	}
	inMemory := map[sourceVariable]bool{}
	for _, r := range p.notes.records {
		key := w.identify(r.Record)
		soFar, isMet := inMemory[key]
		inMemory[key] = (soFar || !isMet && r.Expression == "" && r.isAtStart) && r.isStored && r.address.local() != 0
	}
	declared := map[sourceVariable]bool{}
	p.notes.records = slices.DeleteFunc(p.notes.records, func(r record) bool {
		key := w.identify(r.Record)
		isLater := declared[key]
		declared[key] = inMemory[key]
		return isLater
	})
	for i := range p.notes.records {
		if r := &p.notes.records[i]; inMemory[w.identify(r.Record)] {
			r.subject, r.Declares = r.address, true
		}
	}
}

func (w *watcher) identify(r *obj.Record) sourceVariable {
	return sourceVariable{variable: r.Variable, inlinedAt: w.b.p.unit.inlinedAt(r.Location)}
}

func (w *watcher) newVariable() track.Variable {
	w.memory = append(w.memory, graph.None)
	return track.Variable(len(w.memory) - 1)
}

func (w *watcher) variable(of sourceVariable) track.Variable {
	v, known := w.variables[of]
	if !known {
		v = w.newVariable()
		w.variables[of] = v
	}
	return v
}

// enter precedes the building of a block.
func (w *watcher) enter(block block) {
	if w.b.block == 0 {
		w.Reach(0, w.b.LineOf(graph.StartNode))
	}
	if block.line != w.b.p.code[block.first].line {
		w.Reach(w.b.block, block.line)
	}
}

// reach precedes the building of an instruction.
func (w *watcher) reach(in *instruction) {
	records, i := w.b.p.notes.records, w.nextRecord
	if hasJumped := i > 0 && records[i-1].before > in.line || i < len(records) && records[i].before < in.line; hasJumped {
		i, _ = slices.BinarySearchFunc(records, in.line, func(r record, line int32) int { return cmp.Compare(r.before, line) })
	}
	for ; i < len(records) && records[i].before == in.line; i++ {
		w.apply(&records[i])
	}
	w.nextRecord = i
	w.Reach(w.b.block, in.line)
}

func (w *watcher) apply(r *record) {
	b, local := w.b, r.subject.local()
	if r.Declares && (b.states[local].variable != 0 || w.isResident(w.built(local))) {
		return
	}
	bits := track.Bits{Variable: w.variable(w.identify(r.Record)), From: r.from, To: r.to}
	binding := track.Binding{Part: track.Part{Record: r.Record}}
	if n := w.built(local); n != graph.None {
		binding.Value = w.Of(n)
	} else if r.subject.kind != operandLocal && r.subject.typ != noType {
		binding.Value = w.stored(r.subject)
	} else {
		w.Forget(b.block, bits)
		return
	}
	w.assign(bits, binding)
}

// assign lets a variable that starts as a parameter be that from the function's first instruction on.
func (w *watcher) assign(bits track.Bits, binding track.Binding) {
	b, n := w.b, binding.Value.Node
	if b.Op(n) == graph.Zext {
		n = b.Left(n) // a bool is stored as a byte
	}
	if b.block == 0 && w.IsFirstInEntry(bits) && w.isParameter(n) {
		w.AssignFirst(0, bits, binding)
	}
	w.Assign(b.block, bits, binding)
}

func (w *watcher) observe(bits track.Bits, binding track.Binding) {
	w.Observe(w.b.block, bits, binding)
}

func (w *watcher) isParameter(n graph.Node) bool {
	return w.b.Op(n) == graph.Proj && w.b.ControlOf(n) == graph.StartNode
}

// isResident reports whether n is an address in the frame, or that of an argument that was copied to the stack.
func (w *watcher) isResident(n graph.Node) bool {
	return w.b.Op(n) == graph.Local || w.isParameter(n) && w.b.signature.Params[w.b.Aux(n)-graph.ProjValue].Align != 0
}

// built is a local's node, or None if it has none here.
func (w *watcher) built(local int32) graph.Node {
	if b := w.b; local != 0 && b.isKnown(local) && !b.p.types[b.p.locals[local].typ].isAggregate() {
		return graph.Node(b.states[local].value)
	}
	return graph.None
}

func (w *watcher) operand(o operand) graph.Node {
	if o.kind != operandLocal {
		return graph.None
	}
	return w.built(o.index)
}

// define follows the definition of a local.
func (w *watcher) define(local int32) {
	b, declarations := w.b, w.declared.Of(local)
	if len(declarations) == 0 {
		return
	}
	if v := b.states[local].variable; v != 0 && b.p.locals[local].isAlloca {
		w.promoted = dense.Extended(w.promoted, 1+int(v))
		w.promoted[v] = local
	}
	n := w.built(local)
	if !w.isResident(n) {
		return
	}
	isFollowed := b.Op(n) == graph.Local && ir.Object(b.Graph, n).Size <= maxWatchedBytes && b.Folder != nil
	for _, d := range declarations {
		w.Residents = append(w.Residents, track.Resident{Binding: track.Binding{Part: track.Part{Record: d.Record}, Value: w.Of(n)}})
		if isFollowed {
			w.objects = dense.Extended(w.objects, 1+int(b.Aux(n)))
			w.objects[b.Aux(n)], w.memory[d.contents] = local, n
		}
	}
}

// declarationsOf looks in w.promoted or w.objects.
func (w *watcher) declarationsOf(locals []int32, i int) []declaration {
	if i >= len(locals) {
		return nil
	}
	return w.declared.Of(locals[i])
}

// pointee gives the declarations of the memory that an operand points into, how far, and whether that is an object of its own.
func (w *watcher) pointee(address operand) (declarations []declaration, offset int64, isObject bool) {
	if s := w.b.promoted(address); s != nil {
		return w.declarationsOf(w.promoted, int(s.variable)), 0, true
	}
	if n := w.operand(address); n != graph.None {
		if local, offset := ir.SplitOffset(w.b.Graph, n); w.b.Op(local) == graph.Local {
			return w.declarationsOf(w.objects, int(w.b.Aux(local))), offset, true
		}
	}
	return nil, 0, false
}

// bytes names some of a declaration's memory.
func (d declaration) bytes(offset, size int64) (track.Bits, track.Part) {
	return track.Bits{Variable: d.contents, From: 8 * offset, To: 8 * (offset + size)},
		track.Part{Record: d.Record, Offset: int32(offset), Size: int32(size)}
}

// follow notes what an instruction has done to memory, which was as given before it.
func (w *watcher) follow(in *instruction, memory graph.Node) {
	b, operands := w.b, w.b.p.operandsOf(in)
	isPlain := in.order == 0 && in.segment == noSegment
	switch {
	case len(w.promoted) == 0 && len(w.objects) == 0:
	case in.opcode == opLoad && isPlain && !b.p.types[in.typ].isAggregate():
		w.hold(operands[0], b.p.types[in.typ].value, w.Of(w.built(in.result)), w.observe)
	case in.opcode == opStore && isPlain && !b.p.types[operands[1].typ].isAggregate():
		if !w.hold(operands[0], b.typeOf(operands[1]), w.stored(operands[1]), w.assign) {
			w.WriteAnywhere(b.block)
		}
	case in.opcode == opIntrinsic && ir.IsLifeMarker(b.p.called[in.aux].marks):
		w.forget(b.markedObject(in))
	case b.Memory != memory:
		w.WriteAnywhere(b.block)
		if b.Op(b.Memory) == graph.MemCopy {
			operands = operands[:min(len(operands), 1)]
		}
		for _, o := range operands {
			w.forget(o)
		}
		if ir.IsPlainWrite(b.Op(b.Memory)) && b.In(b.Memory, graph.InMemory) == memory {
			w.followBulk(b.Memory)
		}
	}
}

func (w *watcher) stored(o operand) track.Value {
	switch t := w.b.typeOf(o); {
	case o.kind == operandInt && t.Bytes() <= 8 && !t.IsVector():
		return track.Value{Kind: track.Constant, Number: o.value}
	case o.kind == operandSymbol:
		return track.Value{Kind: track.Symbol, Number: int64(o.index)}
	}
	return w.Of(w.operand(o))
}

// hold notes the value that lies at an address, and reports whether that is in an object of its own.
func (w *watcher) hold(address operand, t graph.Type, v track.Value, note func(track.Bits, track.Binding)) bool {
	declarations, offset, isObject := w.pointee(address)
	for _, d := range declarations {
		if bits, part := d.bytes(offset, t.Bytes()); offset >= 0 && offset < maxWatchedBytes {
			note(bits, track.Binding{Part: part, Value: v})
		}
	}
	return isObject
}

func (w *watcher) forget(address operand) {
	declarations, _, _ := w.pointee(address)
	for _, d := range declarations {
		bits, _ := d.bytes(0, math.MaxInt32)
		w.Forget(w.b.block, bits)
	}
}

// finish follows the last block.
func (w *watcher) finish() {
	b := w.b
	w.blockAt = ir.Table(b.Graph, w.blockAt)
	for _, block := range b.flow.Order {
		if len(b.flow.Preds(block)) > 1 {
			w.blockAt[b.Heads[block]] = block
		}
	}
	for phi, v := range b.Renamer.Phis() { //nolint:staticcheck // the graph has a Phis too
		for _, d := range w.declarationsOf(w.promoted, int(v)) {
			bits, part := d.bytes(0, b.Type(phi).Bytes())
			w.AssignFirst(w.blockAt[b.ControlOf(phi)], bits, track.Binding{Part: part, Value: w.Of(phi)})
		}
	}
	kinds := make([]track.Storage, len(w.memory))
	for v, local := range w.memory {
		switch {
		case local == graph.None:
		case w.escapes(local):
			kinds[v] = track.Exposed
		default:
			kinds[v] = track.Private
		}
	}
	w.Finish(&b.flow, kinds)
}

// escapes reports whether an address may be written through in ways that follow does not see.
func (w *watcher) escapes(address graph.Node) bool {
	g := w.b.Graph
	for user, i := range g.Uses(address) {
		switch op := g.Op(user); {
		case op == graph.AddPtr && g.Op(g.Right(user)) == graph.Const && g.Op(address) == graph.Local:
			if w.escapes(user) {
				return true
			}
		case op == graph.Load, op == graph.MemCopy, ir.IsPlainWrite(op) && i == graph.InAddress:
		default:
			return true
		}
	}
	return false
}
