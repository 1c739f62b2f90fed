package lower_test

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
)

// irType is a type of LLVM IR: a scalar, a vector of them, or an aggregate.
type irType struct {
	name    string
	scalar  string
	lanes   int
	members []irType
}

func irVector(lanes int, scalar string) irType {
	if lanes == 0 {
		return irType{name: scalar, scalar: scalar}
	}
	return irType{name: fmt.Sprintf("<%d x %s>", lanes, scalar), scalar: scalar, lanes: lanes}
}

// irSignatures writes functions that check their arguments, and calls that check their results.
// The two compilers' copies differ only in whose functions are MINE and whose THEIRS.
type irSignatures struct {
	*rand.Rand
	text  strings.Builder
	names int
}

func (s *irSignatures) printf(format string, args ...any) { fmt.Fprintf(&s.text, format, args...) }

// define writes an instruction and returns the name of its result.
func (s *irSignatures) define(format string, args ...any) string {
	s.names++
	s.printf("  %%v%d = %s\n", s.names, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", s.names)
}

func (s *irSignatures) scalar() string {
	if s.IntN(4) == 0 {
		return pick(s.Rand, "i2", "i4", "i7", "i9", "i24", "i33", "i65", "i128", "i128", "i129", "x86_fp80")
	}
	return pick(s.Rand, "i1", "i1", "i8", "i16", "i32", "i64", "ptr", "float", "double")
}

func (s *irSignatures) vector() irType {
	scalar := s.scalar()
	lanes := pick(s.Rand, 1+s.IntN(4), 1+s.IntN(9), 1+s.IntN(18), 2<<s.IntN(5))
	if (scalar == "i1" || scalar == "i8" || scalar == "i16") && s.IntN(4) == 0 {
		lanes = pick(s.Rand, 17, 31, 32, 33, 64, 65, 128)
	}
	return irVector(lanes, scalar)
}

func (s *irSignatures) aggregate(depth int) irType {
	var t irType
	var names []string
	floats := s.IntN(2) == 0
	for range 1 + s.IntN(5) {
		member := irVector(0, s.scalar())
		switch choice := s.IntN(8); {
		case choice == 0 && depth > 0:
			member = s.aggregate(depth - 1)
		case choice == 1:
			member = s.vector()
		case choice == 2:
			member = irVector(pick(s.Rand, 2, 3, 4), "float")
		case floats:
			member = irVector(0, pick(s.Rand, "float", "float", "double", "double", "x86_fp80"))
		}
		t.members, names = append(t.members, member), append(names, member.name)
	}
	switch t.name = "{" + strings.Join(names, ", ") + "}"; s.IntN(6) {
	case 0:
		t.name = "<" + t.name + ">"
	case 1:
		t.name, t.members = fmt.Sprintf("[%d x %s]", len(names), names[0]), slices.Repeat(t.members[:1], len(names))
	}
	return t
}

func (s *irSignatures) anyType() irType {
	switch s.IntN(5) {
	case 4:
		return pick(s.Rand, irVector(0, "fp128"), irVector(0, "half"), irVector(2<<s.IntN(4), "half"))
	case 0:
		return irVector(0, s.scalar())
	case 1:
		return s.aggregate(1)
	}
	return s.vector()
}

func (s *irSignatures) literal(scalar string) string {
	switch scalar {
	case "ptr":
		return fmt.Sprintf("inttoptr (i64 %d to ptr)", s.Int64())
	case "float", "double":
		return fmt.Sprintf("0x%016X", math.Float64bits(float64(s.Float32())))
	case "half":
		return fmt.Sprintf("0xH3%03X", s.IntN(1<<12))
	case "fp128":
		return fmt.Sprintf("0xL%016X4000%012X", s.Uint64(), s.Uint64()>>16)
	case "x86_fp80":
		return fmt.Sprintf("0xK4000%016X", s.Uint64()|1<<63)
	}
	var width uint
	_, _ = fmt.Sscanf(scalar, "i%d", &width)
	v := new(big.Int)
	for range 3 {
		v.Lsh(v, 64).Or(v, new(big.Int).SetUint64(s.Uint64()))
	}
	return v.Rsh(v, 192-width).String()
}

// value makes a constant, and a function that writes the check that a name holds it.
func (s *irSignatures) value(t irType, id int) (constant string, check func(name string)) {
	var parts []string
	var checks []func(string)
	for i, member := range t.members {
		part, checkPart := s.value(member, id)
		parts = append(parts, member.name+" "+part)
		checks = append(checks, func(name string) { checkPart(s.define("extractvalue %s %s, %d", t.name, name, i)) })
	}
	for i := range t.lanes {
		part, checkPart := s.value(irVector(0, t.scalar), id)
		parts = append(parts, t.scalar+" "+part)
		checks = append(checks, func(name string) {
			checkPart(s.define("extractelement %s %s, i32 %d", t.name, name, i))
		})
	}
	if parts != nil {
		ends := 1
		if strings.HasPrefix(t.name, "<{") {
			ends = 2
		}
		return t.name[:ends] + strings.Join(parts, ", ") + t.name[len(t.name)-ends:], func(name string) {
			for _, check := range checks {
				check(name)
			}
		}
	}
	constant, compare := s.literal(t.scalar), "fcmp une"
	if t.scalar == "ptr" || t.scalar[0] == 'i' {
		compare = "icmp ne"
	}
	return constant, func(name string) {
		wrong := s.define("%s %s %s, %s", compare, t.name, name, constant)
		s.printf("  call void @expect(i1 zeroext %s, i32 %d)\n", wrong, id)
	}
}

func (s *irSignatures) function(id int) {
	var types, params, args []string
	var checks []func(string)
	for i := range 1 + s.IntN(6) {
		t := s.anyType()
		constant, check := s.value(t, id)
		types, checks = append(types, t.name), append(checks, check)
		params, args = append(params, fmt.Sprintf("%s %%a%d", t.name, i)), append(args, t.name+" "+constant)
	}
	if s.IntN(5) == 0 {
		types, params = append(types, "..."), append(params, "...")
	}
	result := s.anyType()
	constant, checkResult := s.value(result, -id)
	s.printf("define %s @MINE%d(%s) {\n", result.name, id, strings.Join(params, ", "))
	for i, check := range checks {
		check(fmt.Sprintf("%%a%d", i))
	}
	s.printf("  ret %s %s\n}\n", result.name, constant)
	list := strings.Join(types, ", ")
	s.printf("declare %s @THEIRS%d(%s)\ndefine internal void @call%[2]d() {\n", result.name, id, list)
	call := fmt.Sprintf("call %s (%s) @THEIRS%d(%s)", result.name, list, id, strings.Join(args, ", "))
	// A result that nobody wants must still leave the x87 stack.
	s.define("%s", call)
	checkResult(s.define("%s", call))
	s.printf("  ret void\n}\n")
}

func randomIRSignatures(seed uint64) string {
	s := irSignatures{Rand: rand.New(rand.NewPCG(seed, 0))}
	calls := ""
	for id := 1; id <= signaturesPerFile; id++ {
		s.function(id)
		calls += fmt.Sprintf("  call void @call%d()\n", id)
	}
	s.printf("declare void @expect(i1 zeroext, i32)\ndefine void @MINErun() {\n%s  ret void\n}\n", calls)
	return s.text.String()
}

const irDriver = `#include <stdio.h>
void ours_run(void), peer_run(void);
static const char *caller;
static int checks, last;
void expect(_Bool wrong, int id) {
  checks++;
  if (wrong && id != last) printf("%s calls %d: wrong %s\n", caller, id < 0 ? -id : id, id < 0 ? "result" : "argument");
  if (wrong) last = id;
}
int main(void) {
  caller = "pablo", ours_run();
  caller = "clang", peer_run();
  if (checks) puts("checked");
}
`

// TestSignaturesOfAnyType passes what only IR can spell to LLVM's code and back, on each processor.
func TestSignaturesOfAnyType(t *testing.T) {
	// Older versions differ on integers of more than 64 bits.
	clang := testenv.Tool(t, "clang-22")
	levels := []cpu.Features{cpu.Baseline, cpu.V2, cpu.V3, cpu.V4, cpu.V2 | cpu.AVX}
	for seed := *firstSeed; seed < *firstSeed+*abiFiles; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			dir, source, features := t.TempDir(), randomIRSignatures(seed), levels[seed%uint64(len(levels))]
			ours := strings.NewReplacer("MINE", "ours_", "THEIRS", "peer_").Replace(source)
			module, err := compile(t, ours, pipeline.Options{Level: int(seed % 3), Bytes: true, CPU: features})
			if err != nil {
				t.Fatal(err)
			}
			testenv.NeedCPU(t, features)
			var object bytes.Buffer
			if err := obj.WriteELF(&object, &module.File); err != nil {
				t.Fatal(err)
			}
			peer := strings.NewReplacer("MINE", "peer_", "THEIRS", "ours_").Replace(source)
			for name, data := range map[string]string{"ours.o": object.String(), "peer.ll": peer, "main.c": irDriver} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(data), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			args := []string{"-w", "-march=" + features.String(), "main.c", "peer.ll", "ours.o", "-o", "abi"}
			if features.Has(cpu.AVX) {
				args = append(args, "-mavx")
			}
			testenv.Run(t, dir, clang, args...)
			if out := testenv.Run(t, dir, filepath.Join(dir, "abi")); out != "checked\n" {
				t.Errorf("on %v:\n%s%s", features, out, declarationsIn(ours, out))
			}
		})
	}
}

// declarationsIn finds the functions that a report names.
func declarationsIn(source, report string) string {
	var found strings.Builder
	for line := range strings.Lines(source) {
		if _, rest, ok := strings.Cut(line, "@peer_"); ok && strings.HasPrefix(line, "declare") {
			if id, _, _ := strings.Cut(rest, "("); strings.Contains(report, " "+id+":") {
				found.WriteString(line)
			}
		}
	}
	return found.String()
}
