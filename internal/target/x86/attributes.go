package x86

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"pablo/internal/obj"
	"pablo/regalloc/mir"
)

// Attribute is one fact about an instruction, as text.
type Attribute struct{ Key, Value string }

// AttributeKeys lists the keys that Describe writes and Builder.Import reads.
var AttributeKeys = []string{
	"args", "size", "imm", "cond", "address", "symbol", "object", "disp", "scale", "mode", "rounding",
}

var spaceNames = []string{
	"plain", "thread", "threadsymbol", "tpoff", "dtpoff", "object", "incoming", "outgoing",
	"symbol", "got", "threadoffset", "pool",
}

var modeNames = []string{"base", "masked", "zeroing", "merging", "broadcast", "locked", "untracked"}

// OpName is the name of a target operation.
func OpName(op mir.Op) string { return table[op].name }

var opsByName = sync.OnceValue(func() map[string]mir.Op {
	ops := make(map[string]mir.Op, len(table))
	for op, end := mir.FirstTargetOp, defineExtensions(); op < end; op++ {
		if table[op].traits&private == 0 {
			ops[table[op].name] = op
		}
	}
	return ops
})

// LookupOp is the inverse of OpName.
func LookupOp(name string) (mir.Op, bool) {
	op, ok := opsByName()[name]
	return op, ok
}

func hasCond(op mir.Op) bool { return op == JCC || op == SETCC || op == CMOV }

func (s Space) hasSymbol() bool { return int(s) < len(relocKinds) && relocKinds[s] != obj.Abs64 }

// Describe gives all of a target instruction but its name and its registers. The attribute
// "args" has a letter for each argument: r, m, i, or s for a symbol.
func Describe(inst *mir.Inst, symbolName func(obj.SymbolID) string) []Attribute {
	var attributes []Attribute
	add := func(wanted bool, key, value string) {
		if wanted {
			attributes = append(attributes, Attribute{key, value})
		}
	}
	number := func(key string, value int64) { add(value != 0, key, strconv.FormatInt(value, 10)) }
	args := ""
	for _, p := range formOf(inst.Op, int(inst.Form)).params {
		switch {
		case p.kinds == kindImm:
			args += "i"
		case p.kinds == kindSymbol:
			args += "s"
		case p.place == inRM && inst.Space != 0:
			args += "m"
		default:
			args += "r"
		}
	}
	add(args != "", "args", args)
	number("size", int64(inst.Size))
	number("imm", inst.Imm)
	add(hasCond(inst.Op), "cond", condNames[inst.Cond])
	if inst.Mode&modeRounded != 0 {
		add(true, "rounding", roundingNames[inst.Cond])
	}
	space := Space(inst.Space - 1)
	if inst.Space != 0 {
		add(space != Plain, "address", spaceNames[space])
		add(space == Object, "object", strconv.Itoa(int(inst.Ref)))
	}
	if strings.Contains(args, "s") || space.hasSymbol() {
		add(true, "symbol", symbolName(obj.SymbolID(inst.Ref)))
	}
	number("disp", int64(inst.Disp))
	number("scale", int64(inst.Scale))
	var modes []string
	for i, name := range modeNames {
		if inst.Mode>>i&1 != 0 {
			modes = append(modes, name)
		}
	}
	add(modes != nil, "mode", strings.Join(modes, " "))
	return attributes
}

// description is an instruction's attributes, read back.
type description struct {
	args     string
	size     int
	imm      int64
	cond     Cond
	mode     uint8
	address  Address
	symbol   obj.SymbolID
	rounding []Arg // at most one
}

func (d *description) set(a Attribute, symbol func(string) obj.SymbolID) error {
	valid := true
	number := func(bits int) int64 {
		n, err := strconv.ParseInt(a.Value, 0, bits)
		valid = err == nil
		return n
	}
	oneOf := func(names []string, name string) int {
		i := slices.Index(names, name)
		valid = valid && i >= 0
		return max(i, 0)
	}
	switch a.Key {
	case "args":
		d.args = a.Value
		valid = strings.Trim(a.Value, "rmis") == "" && len(a.Value) <= 8
	case "size":
		d.size = int(number(8))
	case "imm":
		d.imm = number(64)
	case "cond":
		d.cond = Cond(oneOf(condNames[:], a.Value))
	case "rounding":
		d.rounding = []Arg{Rounded(Rounding(oneOf(roundingNames[:], a.Value)))}
	case "address":
		d.address.Space = Space(oneOf(spaceNames, a.Value))
	case "symbol":
		d.symbol = symbol(a.Value)
	case "object":
		d.address.Ref = int32(number(32))
	case "disp":
		d.address.Disp = int32(number(32))
	case "scale":
		d.address.Scale = 1 << oneOf([]string{"1", "2", "4", "8"}, a.Value)
	case "mode":
		for name := range strings.FieldsSeq(a.Value) {
			d.mode |= 1 << oneOf(modeNames, name)
		}
	}
	if !valid {
		return fmt.Errorf("%s cannot be %q", a.Key, a.Value)
	}
	return nil
}
