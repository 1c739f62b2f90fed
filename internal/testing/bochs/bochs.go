// Package bochs runs compiled functions on the Tiger Lake processor of the Bochs simulator,
// as a second opinion on AVX-512 code and on package emulate. Only tests use it.
//
// It needs an obj.File whose functions have their Code.Bytes, and binutils.
package bochs

import (
	"bytes"
	"context"
	_ "embed" // for the assembly
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"pablo/internal/obj"
	"pablo/internal/testing/testenv"
)

var (
	//go:embed testdata/boot.s
	boot []byte
	//go:embed testdata/driver.s
	driver []byte
)

const configuration = `
romimage: file=rom.bin
optramimage1: file=image.bin, address=0x100000
megs: 512
cpu: model=tigerlake, reset_on_triple_fault=0
display_library: term
port_e9_hack: enabled=1
speaker: enabled=0
sound: driver=dummy
panic: action=fatal
log: log.txt
`

// Arg is an integer or, if Before is not nil, the address of a buffer aligned to 64 bytes.
type Arg struct {
	Int    uint64
	Before []byte
	After  []byte // what the buffer must then start with
}

// Call is a call of a global function with up to six arguments.
type Call struct {
	Function string
	Args     []Arg
	About    string // for the report of a failure
}

// Need skips the test unless PABLO_BOCHS is set, as scripts/bochs does.
func Need(t *testing.T) {
	t.Helper()
	if os.Getenv("PABLO_BOCHS") == "" {
		t.Skip("scripts/bochs runs this test")
	}
}

// Check makes the calls, and fails the test for each that leaves a buffer wrong or traps.
func Check(t *testing.T, calls []Call, files ...*obj.File) {
	t.Helper()
	dir := t.TempDir()
	main, data := program(calls)
	contents := map[string][]byte{
		"boot.s": boot, "main.s": main, "data.bin": data, "bochsrc": []byte(configuration),
		"commands": []byte("continue\nquit\n"),
	}
	link := []string{"ld", "-Ttext=0x100000", "--oformat=binary", "-o", "image.bin", "main.o"}
	for i, file := range files {
		var object bytes.Buffer
		if err := obj.WriteELF(&object, file); err != nil {
			t.Fatal(err)
		}
		name := fmt.Sprint("code", i, ".o")
		contents[name] = object.Bytes()
		link = append(link, name)
	}
	for name, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, command := range [][]string{
		{"as", "boot.s", "-o", "boot.o"},
		{"objcopy", "-O", "binary", "-j", ".text", "boot.o", "rom.bin"},
		{"as", "main.s", "-o", "main.o"},
		link,
	} {
		testenv.Run(t, dir, testenv.Tool(t, command[0]), command[1:]...)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	simulator := exec.CommandContext(ctx, testenv.Tool(t, "bochs-bin"), "-q", "-f", "bochsrc", "-rc", "commands")
	simulator.Dir = dir
	simulator.Env = append(os.Environ(), "TERM=vt100")
	output, err := simulator.CombinedOutput() // even a shutdown is a failure to Bochs
	reports := regexp.MustCompile(`<([=!]*)>`).FindAllSubmatch(output, -1)
	for i, report := range reports {
		if bytes.ContainsRune(report[1], '!') {
			t.Errorf("%s: buffers marked ! are wrong: %s", calls[i].About, report[1])
		}
	}
	if len(reports) < len(calls) {
		log, _ := os.ReadFile(filepath.Join(dir, "log.txt"))
		t.Fatalf("%s: Bochs stopped: %v\n%s\n%s", calls[len(reports)].About, err, tail(output), tail(log))
	}
	t.Log(len(calls), "calls ran")
}

func tail(text []byte) []byte { return text[max(0, len(text)-3000):] }

// program gives the assembly that makes and checks the calls, and the data that it includes.
func program(calls []Call) (assembly, data []byte) {
	place := func(buffer []byte) int {
		data = append(data, make([]byte, -len(data)&63)...)
		data = append(data, buffer...)
		return len(data) - len(buffer)
	}
	assembly = []byte(".globl _start\n_start:\n")
	for _, call := range calls {
		var checks []byte
		for i, arg := range call.Args {
			register := []string{"rdi", "rsi", "rdx", "rcx", "r8", "r9"}[i]
			if arg.Before == nil {
				assembly = fmt.Appendf(assembly, "movabsq $%d, %%%s\n", arg.Int, register)
				continue
			}
			buffer := place(arg.Before)
			assembly = fmt.Appendf(assembly, "movq $.Ldata+%d, %%%s\n", buffer, register)
			checks = fmt.Appendf(checks,
				"movl $.Ldata+%d, %%esi\nmovl $.Ldata+%d, %%edi\nmovl $%d, %%ecx\ncall check\n",
				buffer, place(arg.After), len(arg.After))
		}
		assembly = fmt.Appendf(assembly,
			"call %q\nmovb $'<', %%al\noutb %%al, $0xe9\n%smovb $'>', %%al\noutb %%al, $0xe9\n", call.Function, checks)
	}
	return fmt.Appendf(assembly, "jmp stop\n%s.balign 64\n.Ldata: .incbin \"data.bin\"\n", driver), data
}
