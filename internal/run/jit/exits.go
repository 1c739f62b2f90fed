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
	i, found := slices.BinarySearchFunc(m.exits, offset, func(e deopt.Exit, at int64) int { return cmp.Compare(e.Offset, at) })
	if !found {
		return nil
	}
	return &m.exits[i]
}

func (m *Module) contains(address uint64) bool {
	return address-uint64(addressOf(m.memory)) < uint64(len(m.memory))
}

// leavers holds, by address, the modules that call the runtime. Any other may call them through a pointer.
var leavers struct {
	sync.Mutex
	modules []*Module
}

// firstLeaverAfter needs the lock.
func firstLeaverAfter(address uintptr) int {
	i, _ := slices.BinarySearchFunc(leavers.modules, address+1, func(m *Module, at uintptr) int { return cmp.Compare(addressOf(m.memory), at) })
	return i
}

func (m *Module) register() {
	if m.runtime != 0 {
		leavers.Lock()
		defer leavers.Unlock()
		leavers.modules = slices.Insert(leavers.modules, firstLeaverAfter(addressOf(m.memory)), m)
	}
}

func (m *Module) unregister() {
	if m.runtime != 0 {
		leavers.Lock()
		defer leavers.Unlock()
		i := firstLeaverAfter(addressOf(m.memory))
		leavers.modules = slices.Delete(leavers.modules, i-1, i)
	}
}

// orOtherAt is the module of code that has called the runtime, which is usually m.
func (m *Module) orOtherAt(address uint64) *Module {
	if m.contains(address) {
		return m
	}
	leavers.Lock()
	defer leavers.Unlock()
	return leavers.modules[firstLeaverAfter(uintptr(address))-1]
}
