package jit

import (
	"context"
	"encoding/binary"
	"runtime/debug"
	"slices"
	"unsafe"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/ir/deopt"
	"pablo/internal/run/outside"
)

// Environment is what a file is loaded into.
type Environment struct {
	// Imports gives meanings to the names that it leaves undefined. They go before the built-in ones.
	Imports map[string]Import
	// StackSize is the room that each call has. If it is zero, that is DefaultStackSize.
	StackSize int
	// Locate, if set, explains the lines in the Places of the file's functions.
	Locate diag.Locator
	// Extends, if set, is a module that is being held. The file's undefined data and NoPLT functions are its
	// symbols, at their own addresses, and a stop goes through the code of both.
	Extends *Module
}

// Import has one field set.
type Import struct {
	Go      *outside.Func
	Func    Func    // of another module, which stays in memory as long as this one
	Address uintptr // of C code or data
}

// The arguments of the System V ABI that are in registers: the integers, then the floats.
const (
	intArguments      = 6
	registerArguments = intArguments + 8
)

// argumentSlots numbers the place of each scalar: a register, or else a word of the stack, after those.
func argumentSlots(params []graph.Param) []int {
	slots := make([]int, len(params))
	ints, floats, words := 0, intArguments, registerArguments
	for i, p := range params {
		next := &words
		if p.Type.IsFloat() && floats < registerArguments {
			next = &floats
		} else if !p.Type.IsFloat() && ints < intArguments {
			next = &ints
		}
		slots[i] = *next
		*next++
	}
	return slots
}

// argument is the word in a slot, where those on the stack start at an address.
func (s *stack) argument(slot int, onStack uintptr) *uint64 {
	if slot < registerArguments {
		return &s.arguments[slot]
	}
	return pointerTo[uint64](uint64(onStack) + 8*uint64(slot-registerArguments))
}

// callback is a Go function that native code calls.
type callback struct {
	*outside.Func
	params, results []int // see argumentSlots
}

// stub is the code that stands for an import.
func (l *linker) stub(i Import) []byte {
	const stubBytes = 15
	le := binary.LittleEndian
	if i.Go != nil {
		c := &callback{i.Go, argumentSlots(i.Go.Signature.Params), argumentSlots(i.Go.Signature.Results)}
		l.callbacks = append(l.callbacks, c)
		code := le.AppendUint64([]byte{0x49, 0xbb}, uint64(uintptr(unsafe.Pointer(c))))    // mov r11, c
		return le.AppendUint32(append(code, 0xe9), uint32(suspendOffset-l.size-stubBytes)) // jmp suspend
	}
	if i.Func.module != nil {
		l.imported, i.Address = append(l.imported, i.Func.module), i.Func.address
	} else {
		l.callsC = true
	}
	return le.AppendUint64([]byte{0xff, 0x25, 0, 0, 0, 0}, uint64(i.Address)) // jmp [rip]
}

// suspendCode leaves for Go, to run the callback at r11. The arguments stay in their registers.
var suspendCode = slices.Concat(
	[]byte{
		0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, 0x41, 0x57, // push rbx, rbp, r12 ... r15
		0x50,                   // push rax, for room
		0x0f, 0xae, 0x1c, 0x24, // stmxcsr [rsp]
		0xd9, 0x7c, 0x24, 0x04, // fnstcw [rsp+4]
		0x48, 0x89, 0xe3, // mov rbx, rsp
		0x48, 0x81, 0xcb, // or rbx, StackAlign-1
	},
	binary.LittleEndian.AppendUint32(nil, deopt.StackAlign-1),
	[]byte{
		0x48, 0x8b, 0x5b, byte(deopt.GoSPWord.Offset()), // mov rbx, [rbx+GoSP]
		0x4c, 0x89, 0x5b, byte(unsafe.Offsetof(stack{}.callback) - goSPOffset), // mov [rbx+callback], r11
		0x48, 0x89, 0x63, byte(unsafe.Offsetof(stack{}.sp) - goSPOffset), // mov [rbx+sp], rsp
		0x48, 0x8b, 0x23, // mov rsp, [rbx]
		0x48, 0x8b, 0x04, 0x24, // mov rax, [rsp]
		0x48, 0x89, 0x43, byte(unsafe.Offsetof(stack{}.goPC) - goSPOffset), // mov [rbx+goPC], rax
		0xc3, // ret
	},
)

// continueCode returns from a callback. It stands for enterCode, with the results as its arguments and
// the return address into Go in r13. It is entered and left by jumps: a call or a return here would put
// the processor's guesses of Go's returns out of step.
var continueCode = []byte{
	0x41, 0x55, // push r13
	0x4c, 0x89, 0xe4, // mov rsp, r12
	0x0f, 0xae, 0x14, 0x24, // ldmxcsr [rsp]
	0xd9, 0x6c, 0x24, 0x04, // fldcw [rsp+4]
	0x58,                                                       // pop rax
	0x41, 0x5f, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b, // pop r15 ... r12, rbp, rbx
	0x48, 0x89, 0xf8, // mov rax, rdi
	0x48, 0x89, 0xf2, // mov rdx, rsi
	0x59,       // pop rcx
	0xff, 0xe1, // jmp rcx
}

const (
	goSPOffset = unsafe.Offsetof(stack{}.goSP)
	// suspendedWords are what suspendCode has pushed, and the return address.
	suspendedWords = 8
)

// serveCallback runs the Go function that native code waits for, and prepares to go on.
func (s *stack) serveCallback(ctx context.Context) error {
	c, call := pointerTo[callback](uint64(s.callback)), &s.outside
	s.callback, call.Context, call.Args = 0, ctx, call.Args[:0]
	for _, slot := range c.params {
		call.Args = append(call.Args, *s.argument(slot, s.sp+8*suspendedWords))
	}
	if err := c.Run(call); err != nil {
		return err
	}
	for i, slot := range c.results {
		s.arguments[slot] = call.Results[i]
	}
	s.function = s.enter + uintptr(continueOffset)
	return nil
}

// storeForLibrary is outside.Call.Store. It faults as native code would.
func storeForLibrary(address, bits uint64, size int64) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = &Fault{Kind: BadAddress, Address: uintptr(address), Where: "a function of math.h"}
		}
	}()
	var word [8]byte
	copy(unsafe.Slice(pointerTo[byte](address), size), binary.LittleEndian.AppendUint64(word[:0], bits))
	return nil
}
