package lower

import (
	"pablo/graph"
	"pablo/internal/obj"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

const (
	// symbolSlack is the room that the ABI leaves around small data, within reach of all code.
	symbolSlack = 1 << 24
	// maxBasesTried bounds the search for a moduleBase to share.
	maxBasesTried = 8
)

// moduleBase is a call that finds the thread's copy of this module's thread-local data.
// All local-dynamic symbols that it dominates are at fixed offsets from its result.
type moduleBase struct {
	at graph.Node // the first of them
	v  mir.Var
}

func (s *Selector) symbol(global graph.Node) *obj.Symbol {
	return &s.fn.Module.Symbols[s.symbolID(global)]
}

func (s *Selector) isThreadLocal(n graph.Node) bool {
	n = s.nodes[n].root
	return s.g.Op(n) == graph.Global && s.symbol(n).ThreadLocal
}

// isRelative reports whether m, which starts at base, can be a displacement from rip.
func (s *Selector) isRelative(base graph.Node, m sum) bool {
	if s.g.Op(base) != graph.Global || m.index != graph.None {
		return false
	}
	symbol := s.symbol(base)
	inReach := -symbolSlack < m.disp && m.disp < symbol.Size+symbolSlack
	return symbol.IsNear() && !symbol.Large && !symbol.ThreadLocal && inReach
}

// globalAddress may change the flags only if n is thread-local.
func (s *Selector) globalAddress(n graph.Node) mir.Var {
	id := s.symbolID(n)
	switch symbol := s.symbol(n); {
	case symbol.ThreadLocal && symbol.Model == obj.GeneralDynamic:
		return s.gpr(x86.TLSADDRESS, 0, x86.Direct(id))
	case symbol.ThreadLocal:
		return s.pointerTo(s.threadLocal(n))
	case !symbol.IsNear():
		return s.gpr(x86.MOV, 8, x86.M(x86.Address{Space: x86.GOT, Ref: int32(id)}))
	case symbol.Large:
		got := s.pointerTo(x86.Address{Space: x86.Symbol, Ref: int32(s.fn.Module.GOT)})
		return s.scaled(8, got, s.gpr(x86.GOTOFFSET, 8, x86.Direct(id)), 1)
	}
	return s.pointerTo(x86.Address{Space: x86.Symbol, Ref: int32(id)})
}

// threadLocal is the address of a thread-local symbol. It calls nothing, and leaves the flags
// alone: the models that need a call make it once, where the symbol's node was scheduled.
func (s *Selector) threadLocal(n graph.Node) x86.Address {
	ref := int32(s.symbolID(n))
	switch s.symbol(n).Model {
	case obj.LocalExec:
		return x86.Address{Space: x86.ThreadSymbol, Ref: ref}
	case obj.InitialExec:
		offset := s.gpr(x86.MOV, 8, x86.M(x86.Address{Space: x86.ThreadOffset, Ref: ref}))
		return x86.Address{Space: x86.Thread, Base: offset}
	case obj.LocalDynamic:
		base := s.moduleBaseOf[n]
		if base.v == 0 {
			base.v = s.newGPR()
		}
		return x86.Address{Space: x86.PlusModuleOffset, Base: base.v, Ref: ref}
	}
	return x86.Address{Base: s.variable(n)}
}

// shareModuleBases gives each local-dynamic symbol a moduleBase.
func (s *Selector) shareModuleBases() {
	clear(s.moduleBaseOf)
	if s.fn.Module.TLSResolver == 0 {
		return
	}
	if s.moduleBaseOf == nil {
		s.moduleBaseOf = map[graph.Node]*moduleBase{}
	}
	var bases []*moduleBase
	for _, b := range s.schedule.Order {
		for _, n := range s.schedule.Blocks[b].Nodes {
			if s.g.Op(n) != graph.Global || !s.symbol(n).ThreadLocal || s.symbol(n).Model != obj.LocalDynamic {
				continue
			}
			for _, base := range bases[max(len(bases)-maxBasesTried, 0):] {
				if s.schedule.Dominates(s.schedule.BlockOf(base.at), b) {
					s.moduleBaseOf[n] = base
				}
			}
			if s.moduleBaseOf[n] == nil {
				s.moduleBaseOf[n] = &moduleBase{at: n}
				bases = append(bases, s.moduleBaseOf[n])
			}
		}
	}
}

// findModuleBase makes the call that is due at n, if there is one and anything wants its result.
func (s *Selector) findModuleBase(n graph.Node) {
	if base := s.moduleBaseOf[n]; base != nil && base.at == n && (base.v != 0 || s.nodes[n].v != 0) {
		s.emit(x86.TLSBASE, 0, x86.R(s.threadLocal(n).Base), x86.Direct(s.symbolID(n)))
	}
}

// pointerTo puts an address in a register. It changes the flags if that is relative to %fs.
func (s *Selector) pointerTo(a x86.Address) mir.Var {
	threadPointer := x86.M(x86.Address{Space: x86.Thread})
	switch {
	case a.Space == x86.ThreadSymbol:
		a.Space, a.Base = x86.PlusThreadOffset, s.gpr(x86.MOV, 8, threadPointer)
	case a.Space != x86.Thread:
	case a.Index == 0 && a.Disp == 0:
		return s.gpr(x86.ADD, 8, x86.R(a.Base), threadPointer)
	default:
		a.Space = x86.Plain
		return s.gpr(x86.ADD, 8, x86.R(s.pointerTo(a)), threadPointer)
	}
	return s.gpr(x86.LEA, 8, x86.M(a))
}
