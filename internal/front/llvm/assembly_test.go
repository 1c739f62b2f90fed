package llvm_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"pablo/internal/base/diag"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
	"pablo/internal/testing/testenv"
	"pablo/internal/tools/driver"
)

// inMain puts a statement on line 3 of a program.
func inMain(statement string) string {
	return "define i32 @main(i32 %n) {\n  call void asm sideeffect \"\", \"~{memory}\"()\n  " + statement +
		"\n  ret i32 0\n}\n"
}

func compileUnit(source string, options pipeline.Options) (*pipeline.Unit, error) {
	options.Verify = true
	unit, err := pipeline.ReadLLVM("test.ll", []byte(source), options)
	if err != nil {
		return nil, err
	}
	return unit, unit.Compile()
}

func toObject(source string) error {
	unit, err := compileUnit(source, pipeline.Options{Level: 2, Bytes: true})
	if err != nil {
		return err
	}
	return obj.WriteELF(io.Discard, &unit.Module.File)
}

func toMemory(source string) error {
	_, err := compileUnit(source, pipeline.Options{Level: 2, Bytes: true, InMemory: true})
	return err
}

func toMinIR(source string) error {
	job := driver.Job{Source: &driver.Source{Name: "test.ll", Language: driver.LLVM, Text: []byte(source)}}
	_, err := job.Make(driver.Request{Kind: driver.KindMinIR})
	return err
}

func interpret(source string) error {
	unit, err := compileUnit(source, pipeline.Options{Level: 2, StopAfter: "optimize"})
	if err != nil {
		return err
	}
	status, err := interp.RunMain(context.Background(), unit.Module, "test")
	if err == nil && status != 0 {
		return errors.New("the program failed")
	}
	return err
}

func wantFault(t *testing.T, err error, line int, message string) {
	t.Helper()
	fault, ok := errors.AsType[*diag.Error](err)
	if !ok || fault.File != "test.ll" || fault.Line != line || !strings.Contains(fault.Message, message) {
		t.Errorf("got %v, want %q on line %d", err, message, line)
	}
}

func TestAssemblyFaultsHavePlaces(t *testing.T) {
	testenv.NeedELF(t)
	testenv.Tool(t, "as")
	const module = "module asm \"nop\"\nmodule asm \"nop\"\nmodule asm \"nonsense\"\nmodule asm \"nop\"\n"
	many := `call void asm sideeffect "nop", "r,r,r,r,~{ax},~{bx},~{cx},~{dx},~{si},~{di},~{r8},~{r9},~{r10},~{r11},` +
		`~{r12},~{r13},~{r14}"(i32 1, i32 2, i32 3, i32 4)`
	for _, c := range []struct {
		source, message string
	}{
		{inMain(`call void asm sideeffect "nop\0Anop\0Anonsense", ""()
			call void asm sideeffect "nop", ""()`),
			"no such instruction: `nonsense'"},
		{module, "no such instruction: `nonsense'"},
		{inMain(`call void asm sideeffect "int $0", "i"(i32 %n)`), "not a constant"},
		{inMain(`call void asm sideeffect "shl $0, %eax", "I"(i32 32)`), "not a constant that suits"},
		{inMain(`call void asm sideeffect "int ${0:c}", "r"(i32 %n)`), "does not suit an operand"},
		{inMain(`call void asm sideeffect "nop", "{ax},{ax}"(i32 %n, i32 1)`), "more registers than there are"},
		{inMain(many), "more registers than there are"},
	} {
		wantFault(t, toObject(c.source), 3, c.message)
	}
}

func TestAssemblyWithNoAssembler(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	inline := inMain(`call void asm sideeffect "nop", ""()`)
	module := "\n\nmodule asm \"nop\"\n" + inMain("")
	for _, source := range []string{inline, module} {
		wantFault(t, toObject(source), 3, "there is no 'as'")
		wantFault(t, toMemory(source), 3, "cannot be compiled into memory")
		wantFault(t, toMinIR(source), 3, "MinIR cannot hold assembly")
		wantFault(t, interpret(source), 3, "the interpreter cannot run assembly")
	}

	// Neither empty text nor a statement that the optimizer removes needs one.
	empty := inMain(`%same = call i32 asm "", "=r,0"(i32 7)
		%wrong = icmp ne i32 %same, 7
		br i1 %wrong, label %fail, label %pass
	fail:
		ret i32 1
	pass:`)
	for _, use := range []func(string) error{toObject, toMemory, toMinIR, interpret} {
		if err := use(empty); err != nil {
			t.Error(err)
		}
	}
	if err := toObject(inMain(`%unused = call i32 asm "nonsense", "=r"()`)); err != nil {
		t.Error(err)
	}
}
