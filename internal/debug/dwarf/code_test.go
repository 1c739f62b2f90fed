package dwarf_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/testing/testenv"
)

// instructions gives the code of each function.
func instructions(t *testing.T, ir []byte, level int) map[string]string {
	t.Helper()
	object, err := translate(ir, pipeline.Options{Level: level})
	if err != nil {
		t.Fatal(err)
	}
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	code := map[string]string{}
	for _, section := range file.Sections {
		if data, _ := section.Data(); section.Flags&elf.SHF_EXECINSTR != 0 {
			code[section.Name] += string(data)
		}
	}
	return code
}

func TestDescribingChangesNoInstruction(t *testing.T) {
	files, _ := filepath.Glob("../../../testdata/llvm/*/*.c*")
	for _, file := range append(files, "testdata/values.c", "testdata/classes.cpp") {
		if strings.HasSuffix(file, ".txt") {
			continue
		}
		for level, f := range map[int]form{0: unoptimized, 2: forOptimizer} {
			t.Run(fmt.Sprint(filepath.Base(file), "/O", level), func(t *testing.T) {
				t.Parallel()
				flags := []string{"-DPART=1"}
				if m := regexp.MustCompile(`(?m)^// FLAGS: (.*)`).FindSubmatch(testenv.ReadFile(t, file)); m != nil {
					flags = append(flags, strings.Fields(string(m[1]))...)
				}
				described := frontEnd(t, "clang-22", file, f, true, append(flags, "-g")...)
				// At -O0 clang itself adds stores for a debugger, so it is the same IR that must give the same code.
				plain := testenv.Run(t, ".", testenv.Tool(t, "opt-22"), "-S", "--strip-debug", writeFile(t, "g.ll", described))
				got, want := instructions(t, described, level), instructions(t, []byte(plain), level)
				if len(want) == 0 || !maps.Equal(got, want) {
					maps.DeleteFunc(want, func(name, code string) bool { return got[name] == code })
					t.Errorf("the code differs in %v", slices.Sorted(maps.Keys(want)))
				}
			})
		}
	}
}

// TestCoresChangeNothing has inlined functions and templates, of which each core parses copies of its own.
func TestCoresChangeNothing(t *testing.T) {
	ir := frontEnd(t, "clang-22", "testdata/classes.cpp", forOptimizer, true, "-g")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var want []byte
	for _, cores := range []int{1, 2, 3, 8} {
		runtime.GOMAXPROCS(cores)
		got, err := translate(ir, pipeline.Options{Level: 2})
		if cores == 1 {
			want = got
		}
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%d cores give another object, or %v", cores, err)
		}
	}
}
