package pipeline_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pablo/internal/ir/module"
	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
	"pablo/internal/run/jit"
	"pablo/internal/target/cpu"
)

// Each file in testdata/opt is a program whose main returns 0 and needs no C library. It runs
// in the interpreter and natively, at every level and under stress. Its comments may also say
// what the optimizer makes of a function at -O2, by regular expressions over the graph's text:
//
//	; CHECK @f: Shl i32 %x      some line matches
//	; CHECK-NOT @f: Mul         none does
//	; CHECK-2 @f: Load          exactly two do
//	; AFTER: ssi                later checks look after that pass, not "optimize"; "emit" is the assembly
//	; CPU: x86-64-v3            later checks compile for that CPU
//	; SAFEPOINTS: on            later checks compile with safepoints, and so do further runs

var directive = regexp.MustCompile(`(?m)^\s*; (AFTER|CPU|SAFEPOINTS|CHECK)(?:-(NOT|\d+))?(?: @(\S+))?: (.*)$`)

func TestFiles(t *testing.T) {
	files, err := filepath.Glob("../../testdata/opt/*.ll")
	if err != nil || len(files) == 0 {
		t.Fatalf("no test files: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".ll"), func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			checkDirectives(t, source)
			for level := range 3 {
				runBothWays(t, source, pipeline.Options{Level: level})
			}
			for seed := range uint64(3) {
				runBothWays(t, source, pipeline.Options{Level: 2, Stress: seed + 1, CPU: cpu.Host()})
				if strings.Contains(string(source), "; SAFEPOINTS: on") {
					runBothWays(t, source, pipeline.Options{Level: 2, Stress: seed, CPU: cpu.Host(), Safepoints: true})
				}
			}
		})
	}
}

func compile(t *testing.T, source []byte, options pipeline.Options) *module.Module {
	t.Helper()
	options.Verify = true
	unit, err := pipeline.ReadLLVM(t.Name(), source, options)
	if err == nil {
		err = unit.Compile()
	}
	if internal, ok := errors.AsType[*pipeline.InternalError](err); ok {
		t.Logf("%s", internal.Stack)
	}
	if err != nil {
		t.Fatalf("-O%d, stress %d: %v", options.Level, options.Stress, err)
	}
	return unit.Module
}

func runBothWays(t *testing.T, source []byte, options pipeline.Options) {
	t.Helper()
	where := fmt.Sprintf("-O%d, stress %d", options.Level, options.Stress)
	options.StopAfter = "optimize"
	if status, err := interp.RunMain(t.Context(), compile(t, source, options), "test"); status != 0 || err != nil {
		t.Fatalf("%s: interpreted, main gives %d, %v", where, status, err)
	}
	if !jit.Supported() {
		return
	}
	if status, err := runNatively(t, source, options); status != 0 || err != nil {
		t.Fatalf("%s: natively, main gives %d, %v", where, status, err)
	}
}

func runNatively(t *testing.T, source []byte, options pipeline.Options) (status int, err error) {
	t.Helper()
	options.StopAfter, options.Bytes, options.OnHost, options.InMemory = "", true, true, true
	code, err := jit.Load(&compile(t, source, options).File)
	if err != nil {
		t.Fatal(err)
	}
	defer code.Close()
	main, err := code.Func("main")
	if err != nil {
		t.Fatal(err)
	}
	result, err := main.Call()
	return int(int32(result.Int())), err
}

func checkDirectives(t *testing.T, source []byte) {
	options := pipeline.Options{Level: 2, StopAfter: "optimize", Assembly: true, Debug: module.Debug{Names: true}}
	var texts map[string]string
	for _, d := range directive.FindAllStringSubmatch(string(source), -1) {
		kind, count, function, argument := d[1], d[2], d[3], strings.TrimSpace(d[4])
		switch kind {
		case "AFTER":
			options.StopAfter, texts = argument, nil
		case "SAFEPOINTS":
			options.Safepoints, texts = argument == "on", nil
		case "CPU":
			features, err := cpu.Parse(argument)
			if err != nil {
				t.Fatal(err)
			}
			options.CPU, texts = features, nil
		default:
			if texts == nil {
				texts = dump(t, source, options)
			}
			text, ok := texts[function]
			if !ok {
				t.Fatalf("%s: no such function is left", d[0])
			}
			found := len(regexp.MustCompile("(?m)^.*(?:"+argument+").*$").FindAllString(text, -1))
			if want, _ := strconv.Atoi(count); count == "" && found == 0 || count != "" && found != want {
				t.Errorf("%s: %d lines match in\n%s", d[0], found, text)
			}
		}
	}
}

func dump(t *testing.T, source []byte, options pipeline.Options) map[string]string {
	texts := map[string]string{}
	options.Observe = func(s pipeline.Snapshot) {
		if s.Pass == options.StopAfter {
			texts[s.Name] = s.Function.Graph.Text(s.Note)
		}
	}
	for _, symbol := range compile(t, source, options).Symbols {
		if symbol.Code != nil {
			texts[symbol.Name] = string(symbol.Code.Assembly)
		}
	}
	return texts
}
