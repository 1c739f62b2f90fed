package llvm_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pablo/graph"
)

// An operation is code that computes %r from %a, %b and %c, after the type of %r and a colon.
// T is the type under test; B, W, D and so on are i1, i32 and double in its shape (see expand).
// Lines are separated by semicolons, and K(n) is n in every lane.
func integerOperations() []string {
	const amount = "%n = urem T %b, K(WIDTH); "
	const divisor = "%z = icmp eq T %b, K(0); %n = select B %z, T K(1), T %b; "
	const signedDivisor = "%s = add T %b, K(1); %z = icmp ule T %s, K(1); %n = select B %z, T K(3), T %b; "
	list := []string{
		"T: %z = icmp slt T %a, %b; %r = select B %z, T %c, T %a",
		"T: %r = freeze T %a",
		"T: " + amount + "%m = urem T %c, K(WIDTH); %s = shl T %a, %n; %r = shl T %s, %m",
		"T: " + amount + "%m = urem T %c, K(WIDTH); %s = ashr T %a, %n; %r = ashr T %s, %m",
		"T: " + amount + "%m = urem T %c, K(WIDTH); %s = shl T %a, %n; %r = lshr T %s, %m",
		"B: %x = icmp sge T %a, %b; %y = icmp slt T %a, %c; %r = and B %x, %y",
		"B: %s = add T %a, %b; %r = icmp sgt T %s, %c",
		"T: %s = mul T %a, %b; %r = sub T %c, %s",
		"T: %r = call T @llvm.ctpop.M(T %a)", "T: %r = call T @llvm.bitreverse.M(T %a)",
		"X: %r = zext T %a to X", "X: %r = sext T %a to X", "B: %r = trunc T %a to B",
	}
	each := func(words string, template string) {
		for word := range strings.FieldsSeq(words) {
			list = append(list, strings.ReplaceAll(template, "OP", word))
		}
	}
	each("add sub mul and or xor", "T: %r = OP T %a, %b")
	each("shl lshr ashr", "T: "+amount+"%r = OP T %a, %n")
	each("udiv urem", "T: "+divisor+"%r = OP T %a, %n")
	each("sdiv srem", "T: "+signedDivisor+"%r = OP T %a, %n")
	each("eq ne ult ule ugt uge slt sle sgt sge", "B: %r = icmp OP T %a, %b")
	each("smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat", "T: %r = call T @llvm.OP.M(T %a, T %b)")
	each("ushl.sat sshl.sat", "T: "+amount+"%r = call T @llvm.OP.M(T %a, T %n)")
	each("ctlz cttz abs", "T: %r = call T @llvm.OP.M(T %a, i1 false)")
	each("fshl fshr", "T: %r = call T @llvm.OP.M(T %c, T %a, T %b)")
	each("fshl fshr", "T: %r = call T @llvm.OP.M(T %a, T %a, T %b)")
	each("scmp ucmp", "W: %r = call W @llvm.OP.Ni32.M(T %a, T %b)")
	each("sadd ssub smul uadd usub umul", "T: %p = call {T, B} @llvm.OP.with.overflow.M(T %a, T %b); "+
		"%v = extractvalue {T, B} %p, 0; %o = extractvalue {T, B} %p, 1; %r = select B %o, T %c, T %v")
	each("sitofp uitofp", "D: %r = OP T %a to D")
	each("sitofp uitofp", "F: %r = OP T %a to F")
	return list
}

func floatOperations() []string {
	const noZero = "%z = fcmp oeq T %v, zeroinitializer; %r = select B %z, T zeroinitializer, T %v"
	list := []string{
		"T: %r = fneg T %a",
		"T: %z = fcmp olt T %a, %b; %r = select B %z, T %a, T %b",
		"T: %z = fcmp ueq T %a, %b; %r = select B %z, T %c, T %b",
		"T: %r = call T @llvm.copysign.M(T %a, T %b)",
		"T: %r = call T @llvm.fma.M(T %a, T %b, T %c)",
		"T: %w = trunc i64 %j to i32; %n = sub i32 %w, 5; %r = call T @llvm.powi.M.i32(T %a, i32 %n)",
		"T: %r = call T @llvm.powi.M.i32(T %a, i32 -11)",
	}
	each := func(words string, template string) {
		for word := range strings.FieldsSeq(words) {
			list = append(list, strings.ReplaceAll(template, "OP", word))
		}
	}
	each("fadd fsub fmul fdiv frem", "T: %r = OP T %a, %b")
	each("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true", "B: %r = fcmp OP T %a, %b")
	each("fabs sqrt floor ceil trunc round rint", "T: %r = call T @llvm.OP.M(T %a)")
	each("minnum maxnum", "T: %v = call T @llvm.OP.M(T %a, T %b); "+noZero)
	each("3 504 516 96 264 144 60 519 1 2 960 682", "B: %r = call B @llvm.is.fpclass.M(T %a, i32 OP)")
	for _, op := range []string{"fptosi", "fptoui"} {
		each("i8 i32 i64 i128", "[OP]: %r = call [OP] @llvm."+op+".sat.NOP.M(T %a)")
	}
	return list
}

// operationsFor adds those that only some types have.
func operationsFor(t graph.Type) []string {
	var list []string
	width := t.Elem().Bits()
	if t.Elem().IsInt() {
		list = integerOperations()
		if width%16 == 0 {
			list = append(list, "T: %r = call T @llvm.bswap.M(T %a)")
		}
		for _, op := range []string{"add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"} {
			if t.IsVector() {
				list = append(list, "E: %r = call E @llvm.vector.reduce."+op+".M(T %a)")
			}
		}
		if width < 3 { // 3 is not a safe divisor, and the width is not a number of the type
			list = slices.DeleteFunc(list, regexp.MustCompile(`div|rem|trunc`).MatchString)
		}
		if width > 128 && width&(width-1) != 0 { // LLVM cannot compile these
			list = slices.DeleteFunc(list, regexp.MustCompile(`fsh`).MatchString)
		}
		if width > 128 { // LLVM overflows on these
			list = slices.DeleteFunc(list, regexp.MustCompile(`tofp`).MatchString)
		}
	} else if list = floatOperations(); width != 80 {
		list = append(list, "T: %r = call T @llvm.minimum.M(T %a, T %b)", "T: %r = call T @llvm.maximum.M(T %a, T %b)",
			map[int64]string{32: "D: %r = fpext T %a to D", 64: "F: %r = fptrunc T %a to F"}[width])
	}
	if t.IsVector() {
		lane := fmt.Sprintf("%%l = urem i64 %%j, %d; ", t.Lanes())
		list = append(list, "E: "+lane+"%r = extractelement T %a, i64 %l",
			"T: "+lane+"%e = extractelement T %b, i32 1; %r = insertelement T %a, E %e, i64 %l",
			"T: %r = shufflevector T %a, T %b, W MASK", "T: %r = shufflevector T %a, T %a, W MASK",
			"T: %r = call T @llvm.vector.reverse.M(T %a)")
	}
	return list
}
