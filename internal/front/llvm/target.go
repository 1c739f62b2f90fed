package llvm

import (
	"slices"
	"strings"
)

const useOurTarget = "compile with --target=x86_64-unknown-linux-gnu"

func (t *topLevel) parseTarget() {
	isTriple := t.acceptWord("triple")
	if !isTriple {
		t.expectWord("datalayout")
	}
	t.expect('=')
	pos := t.start
	switch text := t.parseString(); {
	case text == "":
	case isTriple:
		if !isOurTriple(text) {
			t.failAt(pos, "the target %s is not supported; %s", shorten(text), useOurTarget)
		}
	default:
		t.readLayout(pos, text)
	}
}

// foreignSystems start the parts of a triple that mean another object format, ABI or size of pointer.
var foreignSystems = []string{
	"windows", "win32", "mingw", "cygwin", "cygnus", "msvc", "uefi", "apple", "darwin", "macos", "ios", "tvos",
	"watchos", "xros", "driverkit", "nacl",
}

func isOurTriple(triple string) bool {
	parts := strings.Split(triple, "-")
	isForeign := func(part string) bool {
		return strings.HasSuffix(part, "x32") || strings.HasSuffix(part, "macho") || strings.HasSuffix(part, "coff") ||
			slices.ContainsFunc(foreignSystems, func(system string) bool { return strings.HasPrefix(part, system) })
	}
	isOurProcessor := slices.Contains([]string{"x86_64", "x86_64h", "amd64"}, parts[0])
	return isOurProcessor && !slices.ContainsFunc(parts[1:], isForeign)
}

// ourLayout is how x86-64 starts each entry of a data layout. What may follow is a preferred alignment.
var ourLayout = map[string]string{
	"m": "e", "p": "64:64", "p0": "64:64", "i1": "8", "i8": "8", "i16": "16", "i32": "32", "i64": "64",
	"f16": "16", "f32": "32", "f64": "64", "f80": "128", "f128": "128", "v64": "64", "v128": "128",
	"v256": "256", "v512": "512", "a": "0", "a0": "0",
}

// readLayout refuses a data layout that contradicts ours. What it leaves unsaid is ours.
func (t *topLevel) readLayout(pos int32, layout string) {
	t.maxIntAlign = 8 // before LLVM 18, an i128 was aligned as an i64 is
	for entry := range strings.SplitSeq(layout, "-") {
		name, sizes, _ := strings.Cut(entry+":", ":")
		if name == "i128" && strings.HasPrefix(sizes, "128:") {
			t.maxIntAlign = 16
		} else if !isOurLayout(name, sizes) {
			t.failAt(pos, "the data layout is not that of x86-64, since it has '%s'; %s", shorten(entry), useOurTarget)
		}
	}
}

func isOurLayout(name, sizes string) bool {
	if want, ok := ourLayout[name]; ok {
		const indexField = 3
		fields := strings.Split(sizes, ":")
		narrowIndex := name[0] == 'p' && len(fields) > indexField+1 && fields[indexField] != "64"
		return strings.HasPrefix(sizes, want+":") && !narrowIndex
	}
	switch name {
	case "e", "S0", "S128", "A0", "G0", "P0":
		return true
	case "i128":
		return strings.HasPrefix(sizes, "64:")
	}
	// The others are of address spaces that we refuse, native widths, function pointers and old stack objects.
	return name != "" && strings.IndexByte("pnFs", name[0]) >= 0
}
