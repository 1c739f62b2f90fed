package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"pablo/internal/base/diag"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/run/outside"
)

// Environment is what a Program is loaded into.
type Environment struct {
	Functions map[string]*outside.Func // for the names that it leaves undefined
	Data      map[string]uintptr       // the same
	StackSize int64                    // what native code would be given
	Locate    diag.Locator             // if set, errors give what it says of their lines
}

// Program is a module that stands in for its native code: it lies in this process's memory, only
// its safepoints stop it, and many goroutines may call it at once.
type Program struct {
	template        Machine // which never runs
	byName          map[string]obj.SymbolID
	closing, closed atomic.Bool
}

// Load lays out a module's data, and runs its constructors.
func Load(source *module.Module, env Environment) (*Program, error) {
	const frameRatio = 32 // the interpreter's frames are about this much larger than the machine's
	p := &Program{byName: map[string]obj.SymbolID{}}
	m := &p.template
	m.module, m.Imports, m.host, m.maxStackBytes = source, env.Functions, map[uint64][]byte{}, frameRatio*env.StackSize
	m.maxObjectBytes, m.locate = env.StackSize, env.Locate
	if len(source.Verbatim.Text) > 0 {
		return nil, source.FaultAt(source.FirstStatement(), noAssembly)
	}
	if err := checkDefined(source, env); err != nil {
		return nil, err
	}
	if err := m.layOut(&source.File, env.Data); err != nil {
		return nil, err
	}
	for id := 1; id < len(source.Symbols); id++ {
		p.byName[source.Symbols[id].Name] = obj.SymbolID(id)
	}
	m.findFunctions()
	for _, f := range m.functions {
		if err := f.prepare(); err != nil {
			return nil, err
		}
	}
	if err := p.callAll(functionsOf(source.InOrder(source.Constructors))); err != nil {
		return nil, err
	}
	return p, nil
}

// checkDefined refuses what the loader of native code would.
func checkDefined(m *module.Module, env Environment) error {
	var missing []string
	for _, id := range m.Undefined() {
		s := &m.Symbols[id]
		isBuiltIn := slices.Contains(bulkFunctions, s.Name) || outside.Math(s.Name) != nil || id == m.Runtime
		if env.Functions[s.Name] == nil && env.Data[s.Name] == 0 && !isBuiltIn && s.Linkage != obj.Weak {
			missing = append(missing, strconv.Quote(s.Name))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("undefined symbols: %s", strings.Join(missing, ", "))
	}
	if i := slices.IndexFunc(m.Symbols, func(s obj.Symbol) bool { return s.ThreadLocal && s.Defined }); i >= 0 {
		return fmt.Errorf("thread-local variable %q cannot be loaded into memory", m.Symbols[i].Name)
	}
	return nil
}

func (p *Program) callAll(ids []obj.SymbolID) (err error) {
	for _, id := range ids {
		_, failure := p.Call(context.Background(), p.template.module.Symbols[id].Name)
		err = errors.Join(err, failure)
	}
	return err
}

// Call is Machine.Call for a function or its alias, by name.
func (p *Program) Call(ctx context.Context, name string, args ...*big.Int) ([]*big.Int, error) {
	return p.CallKeeping(ctx, nil, name, args...)
}

// CallKeeping is Call for a part of a longer call. It adds to what that keeps alive.
func (p *Program) CallKeeping(ctx context.Context, kept deopt.Kept, name string, args ...*big.Int) ([]*big.Int, error) {
	m := p.template
	f := m.functions[p.addressOf(name)]
	switch {
	case p.closed.Load():
		return nil, outside.ErrClosed
	case f == nil:
		return nil, fmt.Errorf("no function is named %q", name)
	}
	m.host, m.standsIn, m.outside.Kept = map[uint64][]byte{}, true, kept
	results, err := m.Call(ctx, f.Function, args...)
	runtime.KeepAlive(p)
	return results, err
}

func (p *Program) addressOf(name string) uint64 {
	if id, ok := p.byName[name]; ok {
		return p.template.addresses[id]
	}
	return 0
}

// Finish calls the last function of another module of the same source, which has been extended by the rest of a
// stopped call. It works on this program's data, even once that is closed, and adds to what is kept.
func (p *Program) Finish(ctx context.Context, extended *module.Module, kept deopt.Kept, args ...*big.Int) error {
	m := p.template
	m.module, m.addresses = extended, make([]uint64, len(extended.Symbols))
	for id := 1; id < len(extended.Symbols); id++ {
		m.addresses[id] = cmp.Or(p.addressOf(extended.Symbols[id].Name), uint64(id))
	}
	m.findFunctions()
	m.host, m.standsIn, m.outside.Kept = map[uint64][]byte{}, true, kept
	_, err := m.Call(ctx, extended.Functions[len(extended.Functions)-1], args...)
	runtime.KeepAlive(p)
	return err
}

// Hold runs use as if it were a call: not at all if the program has been closed.
func (p *Program) Hold(use func() error) error {
	if p.closed.Load() {
		return outside.ErrClosed
	}
	defer runtime.KeepAlive(p)
	return use()
}

// Close runs the destructors, once. Later calls fail.
func (p *Program) Close() error {
	if p.closing.Swap(true) {
		return nil
	}
	defer p.closed.Store(true)
	source := p.template.module
	destructors := functionsOf(source.InOrder(source.Destructors))
	slices.Reverse(destructors)
	return p.callAll(destructors)
}
