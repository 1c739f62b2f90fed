package jit

import (
	"cmp"
	"slices"
	"sync"

	"pablo/internal/ir/deopt"
)

// exits lists a file's exits by their offsets in the module.
func (l *linker) exits() (exits []deopt.Exit) {
	for id := range l.Symbols {
		if code := l.Symbols[id].Code; code != nil {
			for _, exit := range code.Exits {
				exit.Offset += l.offsets[id]
				exits = append(exits, exit)
			}
		}
	}
	slices.SortFunc(exits, func(a, b deopt.Exit) int { return cmp.Compare(a.Offset, b.Offset) })
	return exits
}

// runtimeOffset is where the runtime routine lies, or zero if no code calls it.
func (l *linker) runtimeOffset() int64 {
	for _, routine := range l.library {
		if routine.name == deopt.RuntimeSymbol {
			return routine.offset
		}
	}
	return 0
}

func (m *Module) exitAt(address uint64) *deopt.Exit {
	offset := int64(address - uint64(addressOf(m.memory)))
	byOffset := func(e deopt.Exit, at int64) int { return cmp.Compare(e.Offset, at) }
	i, found := slices.BinarySearchFunc(m.exits, offset, byOffset)
	if !found {
		return nil
	}
	return &m.exits[i]
}

func (m *Module) contains(address uint64) bool {
	return address-uint64(addressOf(m.memory)) < uint64(len(m.memory))
}

// runtimeUsers holds, by address, the modules that call the runtime. Any other may call them through a pointer.
var runtimeUsers struct {
	sync.Mutex
	modules []*Module
}

// firstUserAfter needs the lock.
func firstUserAfter(address uintptr) int {
	byAddress := func(m *Module, at uintptr) int { return cmp.Compare(addressOf(m.memory), at) }
	i, _ := slices.BinarySearchFunc(runtimeUsers.modules, address+1, byAddress)
	return i
}

func (m *Module) register() {
	if m.runtime != 0 {
		runtimeUsers.Lock()
		defer runtimeUsers.Unlock()
		runtimeUsers.modules = slices.Insert(runtimeUsers.modules, firstUserAfter(addressOf(m.memory)), m)
	}
}

func (m *Module) unregister() {
	if m.runtime != 0 {
		runtimeUsers.Lock()
		defer runtimeUsers.Unlock()
		i := firstUserAfter(addressOf(m.memory))
		runtimeUsers.modules = slices.Delete(runtimeUsers.modules, i-1, i)
	}
}

// orOtherAt is the module of code that has called the runtime, which is usually m.
func (m *Module) orOtherAt(address uint64) *Module {
	if m.contains(address) {
		return m
	}
	runtimeUsers.Lock()
	defer runtimeUsers.Unlock()
	return runtimeUsers.modules[firstUserAfter(uintptr(address))-1]
}

// runsAsOwn reports whether code can give its state as part of m's.
func (m *Module) runsAsOwn(address uint64) bool {
	return m.contains(address) || m.extended != nil && m.extended.contains(address)
}
