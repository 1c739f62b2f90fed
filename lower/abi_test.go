package lower_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
)

var abiFiles = flag.Uint64("abi", 5, "how many files of random signatures to check")

const signaturesPerFile = 30

// Each compiler's copy of a generated file defines MINE(name), and calls the other's THEIRS(name).
const abiPrelude = `#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
typedef float floats __attribute__((vector_size(16)));
typedef int ints __attribute__((vector_size(16)));
#define CHECK(c) if (!(c)) printf("%s:%d: %s\n", __func__, __LINE__, #c), exit(1)
`

// cType is a C type, and the paths to the scalars in it.
type cType struct {
	name   string
	leaves []leaf
}

type leaf struct{ path, typ string }

func scalar(name string) cType { return cType{name, []leaf{{"", name}}} }

func array(name string, elem cType, count int) cType {
	t := cType{name: name}
	for i := range count {
		for _, l := range elem.leaves {
			t.leaves = append(t.leaves, leaf{fmt.Sprintf("[%d]%s", i, l.path), l.typ})
		}
	}
	return t
}

type signatures struct {
	*rand.Rand
	text    strings.Builder
	structs []cType

	// Older clangs waste the last register if an __int128 does not fit it, against the ABI.
	earlyWideOnly bool
}

func (s *signatures) printf(format string, args ...any) { fmt.Fprintf(&s.text, format, args...) }

func (s *signatures) basicType(promoted bool) cType {
	switch choice := s.IntN(12); {
	case choice == 0:
		return pick(s.Rand, array("floats", scalar("float"), 4), array("ints", scalar("int"), 4))
	case choice < 3:
		return scalar(pick(s.Rand, "long double", "__int128"))
	case choice < 7 && !promoted:
		return scalar(pick(s.Rand, "_Bool", "signed char", "unsigned char",
			"short", "unsigned short", "float", "float"))
	}
	return scalar(pick(s.Rand, "int", "unsigned", "long", "double", "double"))
}

func (s *signatures) anyType(promoted bool) cType {
	if len(s.structs) > 0 && s.IntN(3) == 0 {
		return pick(s.Rand, s.structs...)
	}
	return s.basicType(promoted)
}

func (s *signatures) defineStruct() {
	t := cType{name: fmt.Sprintf("struct s%d", len(s.structs))}
	s.printf("%s {", t.name)
	for i := range pick(s.Rand, 1, 2, 2, 2, 3, 4) {
		field, suffix := s.basicType(false), ""
		if len(s.structs) > 0 && s.IntN(8) == 0 {
			field = s.structs[0]
		} else if s.IntN(6) == 0 {
			count := pick(s.Rand, 1, 2, 3, 5, 19)
			field, suffix = array(field.name, field, count), fmt.Sprintf("[%d]", count)
		}
		s.printf(" %s f%d%s;", field.name, i, suffix)
		for _, l := range field.leaves {
			t.leaves = append(t.leaves, leaf{fmt.Sprintf(".f%d%s", i, l.path), l.typ})
		}
	}
	s.printf(" };\n")
	s.structs = append(s.structs, t)
}

// value makes the statements that give a variable a random value, and those that check it.
func (s *signatures) value(t cType, name string) (set, check string) {
	set = fmt.Sprintf("  %s %s;\n", t.name, name)
	for _, l := range t.leaves {
		v := fmt.Sprintf("(%s)%dL", l.typ, word(s.Rand)|1)
		if l.typ == "__int128" {
			v = fmt.Sprintf("%s * %dL", v, s.Int64())
		}
		set += fmt.Sprintf("  %s%s = %s;\n", name, l.path, v)
		check += fmt.Sprintf("  CHECK(%s%s == %s);\n", name, l.path, v)
	}
	return set, check
}

func (s *signatures) function(id int) {
	count := 1 + s.IntN(pick(s.Rand, 4, 12, 24))
	named := pick(s.Rand, count, count, 1+s.IntN(count))
	var params, args []string
	var sets, checks string
	for i := range count {
		t, name := s.anyType(i >= named-1 && named < count), fmt.Sprintf("a%d", i)
		if s.earlyWideOnly && i > 1 && len(t.leaves) == 1 && t.leaves[0].typ == "__int128" {
			t = scalar("long")
		}
		set, check := s.value(t, name)
		switch {
		case i < named:
			params = append(params, t.name+" "+name)
		case i == named:
			params = append(params, "...")
			checks += fmt.Sprintf("  va_list list;\n  va_start(list, a%d);\n", i-1)
			fallthrough
		default:
			checks += fmt.Sprintf("  %s %s = va_arg(list, %[1]s);\n", t.name, name)
		}
		args, sets, checks = append(args, name), sets+set, checks+check
	}
	result := s.anyType(false)
	setResult, checkResult := s.value(result, "r")
	s.printf("%s MINE(f%d)(%s) {\n%s%s  return r;\n}\n", result.name, id, strings.Join(params, ", "), checks, setResult)
	s.printf("%s THEIRS(f%d)(%s);\n", result.name, id, strings.Join(params, ", "))
	s.printf("static void call%d(void) {\n%s  %s r = THEIRS(f%[1]d)(%[4]s);\n%s}\n",
		id, sets, result.name, strings.Join(args, ", "), checkResult)
}

func randomSignatures(seed uint64, earlyWideOnly bool) string {
	s := signatures{Rand: rand.New(rand.NewPCG(seed, 0)), earlyWideOnly: earlyWideOnly}
	s.printf("%s", abiPrelude)
	for range 12 {
		s.defineStruct()
	}
	calls := ""
	for id := range signaturesPerFile {
		s.function(id)
		calls += fmt.Sprintf("  call%d();\n", id)
	}
	s.printf("void MINE(run)(void) {\n%s  puts(__func__);\n}\n", calls)
	s.printf("#ifdef MAIN\nvoid THEIRS(run)(void);\nint main(void) { MINE(run)(); THEIRS(run)(); }\n#endif\n")
	return s.text.String()
}

// TestSignatures calls functions of random signatures from our code to clang's and gcc's, and back.
func TestSignatures(t *testing.T) {
	clang := testenv.Clang(t)
	peers := []string{clang, testenv.Tool(t, "gcc")}
	for seed := *firstSeed; seed < *firstSeed+*abiFiles; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			dir, peer := t.TempDir(), peers[seed%2]
			write := func(name string, data []byte) {
				if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			write("abi.c", []byte(randomSignatures(seed, peer == clang)))
			ir := testenv.Run(t, dir, clang, "-w", fmt.Sprintf("-O%d", seed/2%2), "-fPIC", "-S", "-emit-llvm",
				"-o", "-", "-DMINE(x)=ours_##x", "-DTHEIRS(x)=peer_##x", "abi.c")
			features := []cpu.Features{cpu.Baseline, cpu.Host()}[seed/4%2]
			options := pipeline.Options{Level: int(seed % 3), Bytes: true, CPU: features}
			module, err := compile(t, ir, options)
			if err != nil {
				t.Fatal(err)
			}
			var object bytes.Buffer
			if err := obj.WriteELF(&object, &module.File); err != nil {
				t.Fatal(err)
			}
			write("ours.o", object.Bytes())
			testenv.Run(t, dir, peer, "-w", "-O1", "-DMAIN", "-DMINE(x)=peer_##x", "-DTHEIRS(x)=ours_##x",
				"abi.c", "ours.o", "-o", "abi")
			if out := testenv.Run(t, dir, filepath.Join(dir, "abi")); out != "peer_run\nours_run\n" {
				t.Errorf("with %s, it prints %q", peer, out)
			}
		})
	}
}
