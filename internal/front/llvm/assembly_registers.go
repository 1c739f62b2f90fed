package llvm

import (
	"slices"
	"strings"

	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// These registers are never allocated, so they have numbers only here.
const (
	mm0 mir.Reg = 96
	st0         = mm0 + 8

	namedRegisters = st0 + 8
)

// bank is a kind of register.
type bank uint8

const (
	noBank bank = iota
	generalBank
	vectorBank
	maskBank
	mmxBank
	x87Bank
)

// registerSet is some registers of one bank.
type registerSet struct {
	bank  bank
	class mir.Class // if set, the allocator chooses
	among []mir.Reg // if set, one of these
}

func consecutive(first mir.Reg, count int) []mir.Reg {
	list := make([]mir.Reg, count)
	for i := range list {
		list[i] = first + mir.Reg(i)
	}
	return list
}

// withHighByte are the registers whose second byte has a name.
var withHighByte = []mir.Reg{x86.RAX, x86.RCX, x86.RDX, x86.RBX}

// registersOf is what a code of a constraint allows, if that is registers.
func registersOf(code string) registerSet {
	switch code {
	case "r", "q", "l", "g", "X", "jr", "jR":
		return registerSet{bank: generalBank, class: x86.GPR}
	case "Q":
		return registerSet{bank: generalBank, among: withHighByte}
	case "R":
		legacy := slices.Concat([]mir.Reg{x86.RSI, x86.RDI}, withHighByte, []mir.Reg{x86.RBP})
		return registerSet{bank: generalBank, among: legacy}
	case "x", "Yi", "Yt", "Y2":
		return registerSet{bank: vectorBank, class: x86.VecLow}
	case "v":
		return registerSet{bank: vectorBank, class: x86.Vec}
	case "k", "Yk":
		return registerSet{bank: maskBank, among: consecutive(x86.K0+1, 7)}
	case "y", "Ym":
		return registerSet{bank: mmxBank, among: consecutive(mm0, 8)}
	case "f":
		return registerSet{bank: x87Bank}
	}
	name, isNamed := strings.CutPrefix(code, "{")
	if i := slices.Index([]string{"a", "A", "b", "c", "d", "S", "D", "Yz", "t", "u"}, code); i >= 0 {
		name, isNamed = [...]string{"ax", "ax", "bx", "cx", "dx", "si", "di", "xmm0", "st", "st(1)"}[i], true
	}
	r := registerNamed(strings.TrimSuffix(name, "}"))
	if !isNamed || r == 0 {
		return registerSet{}
	}
	return registerSet{bank: bankOf(r), among: []mir.Reg{r}}
}

func registerNamed(name string) mir.Reg {
	name = strings.ToLower(name)
	for i := range mir.Reg(8) {
		switch digit := string(rune('0' + i)); {
		case name == "mm"+digit:
			return mm0 + i
		case name == "st("+digit+")", name == "st" && i == 0:
			return st0 + i
		case int(i) < len(withHighByte) && name == "acdb"[i:i+1]+"h":
			return withHighByte[i]
		}
	}
	return x86.RegisterNamed(name)
}

func bankOf(r mir.Reg) bank {
	switch {
	case r >= st0:
		return x87Bank
	case r >= mm0:
		return mmxBank
	case r >= x86.K0:
		return maskBank
	case r >= x86.XMM0:
		return vectorBank
	}
	return generalBank
}
