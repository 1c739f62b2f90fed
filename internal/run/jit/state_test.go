//go:build linux && amd64

package jit

import (
	"encoding/binary"
	"errors"
	"runtime"
	"testing"

	"golang.org/x/sys/cpu"
)

// threadState is what the ABI wants a call to leave as it was.
type threadState struct {
	x87Control, x87Status uint16
	x87Tags               uint8
	mxcsr                 uint32
	downward              bool
	upperHalf             uint64
}

func TestFaultRestoresTheThread(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	look := "0f ae 07  9c 58"        // fxsave [rdi]; pushf; pop rax
	spoil := "d9 e8  d9 ee  de f9" + // fld1; fldz; fdivp
		"68 7f0f0000  d9 2c 24" + // push 0xf7f; fldcw [rsp]
		"68 c0ff0000  0f ae 14 24" + // push 0xffc0; ldmxcsr [rsp]
		"fd" // std
	if cpu.X86.HasAVX {
		look += "c4 63 7d 19 d8 01"  // vextractf128 xmm0, ymm11, 1
		spoil += "c4 41 24 c2 db 0f" // vcmptrueps ymm11, ymm11, ymm11
	} else {
		look += "0f 57 c0" // xorps xmm0, xmm0
	}
	looker, spoiler := loadFunc(t, look+"c3"), loadFunc(t, spoil+"0f 0b")
	state := func() threadState {
		image := make([]byte, 512) // the allocator aligns it to its size
		r := call(t, looker, Slice(image))
		const directionFlag, stickyFlags = 1 << 10, 0x3f
		le := binary.LittleEndian
		return threadState{
			le.Uint16(image), le.Uint16(image[2:]), image[4], le.Uint32(image[24:]) &^ stickyFlags,
			r.Int()&directionFlag != 0, r.Floats[0],
		}
	}
	want := state()
	want.x87Status, want.upperHalf = 0, 0
	if _, err := spoiler.Call(); !errors.As(err, new(*Fault)) {
		t.Fatalf("the call ends with %v", err)
	}
	if got := state(); got != want {
		t.Errorf("after a fault the thread has %+v, not %+v", got, want)
	}
}
