package bench

import (
	"bytes"
	"debug/elf"
	"embed"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
)

//go:embed c/*.c c/*.cc
var cSources embed.FS

func (h *harness) setUp() (err error) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return errors.New("the benchmarks need Linux on x86-64")
	}
	if err := os.CopyFS(h.dir, cSources); err != nil {
		return err
	}
	if h.Keep != "" {
		if h.Keep, err = filepath.Abs(h.Keep); err != nil {
			return err
		}
		if err := os.MkdirAll(h.Keep, 0o777); err != nil {
			return err
		}
	}
	if h.timer, err = h.buildC("cc", "measure.c"); err != nil {
		return err
	}
	if h.PabloOpt == "" {
		if h.PabloOpt, err = h.buildGo("pablo/cmd/pablo-opt"); err != nil {
			return fmt.Errorf("%w (outside the source tree, name a binary with --pablo-opt)", err)
		}
	}
	version, err := h.tool(h.Clang, "--version")
	if err != nil {
		h.note("clang and the block loop are left out: %v", err)
		h.Clang = ""
	}
	h.report.Machine = Machine{Cores: runtime.NumCPU(), Level: h.CPU.String(), Clang: firstLine(version)}
	info, _ := os.ReadFile("/proc/cpuinfo") // the name is only a caption
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); m != nil {
		h.report.Machine.Processor = string(m[1])
	}
	return nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// tool runs a program that is not timed, and returns its output.
func (h *harness) tool(program string, args ...string) (string, error) {
	return h.toolWith(launch{}, program, args...)
}

func (h *harness) toolWith(l launch, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(h.ctx, program, args...)
	cmd.Env = append(os.Environ(), l.environment...)
	if l.input != nil {
		cmd.Stdin = l.input()
	}
	cmd.Stderr = &stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		err = fmt.Errorf("%w: %s", err, firstLine(stderr.String()))
	}
	return string(out), err
}

// usage is what a process took, and what it printed.
type usage struct {
	seconds          float64
	processorSeconds float64 // user and system
	memory           int64
	output           string
}

// launch says how to start a process.
type launch struct {
	oneCore        bool
	environment    []string
	input          func() io.Reader // if set, what is piped into it
	output         string           // if set, the file for what it prints
	mayFindNothing bool             // whether the exit status 1 is no failure
}

// timed runs a command under the caps.
func (h *harness) timed(command ...string) (usage, error) { return h.timedWith(launch{}, command...) }

func (h *harness) timedWith(l launch, command ...string) (usage, error) {
	const outOfTime = 124
	seconds := int64(math.Ceil(h.TimeCap.Seconds()))
	caps := []string{h.path("usage"), fmt.Sprint(seconds), fmt.Sprint(h.MemoryCap), fmt.Sprint(l.oneCore), l.output}
	output, err := h.toolWith(l, h.timer, append(caps, command...)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == outOfTime {
		return usage{}, fmt.Errorf("it took more than %v", h.TimeCap)
	} else if ok && exit.ExitCode() == 1 && l.mayFindNothing {
		err = nil
	}
	if err != nil {
		return usage{}, err
	}
	report, err := os.ReadFile(h.path("usage"))
	if err != nil {
		return usage{}, err
	}
	u := usage{output: output}
	_, err = fmt.Sscan(string(report), &u.seconds, &u.processorSeconds, &u.memory)
	return u, err
}

// compiler makes a contender that compiles to an object with a command, and links it with the
// given arguments to the file that it returns.
func (h *harness) compiler(name, rival string, command []string, link ...string) (*contender, string) {
	c := &contender{Entry: &Entry{Name: name}, rival: rival}
	program := h.path("built by " + name)
	object := program + ".o"
	c.compile = func() error {
		u, err := h.timed(append(command, "-o", object)...)
		if err != nil {
			return err
		}
		c.CompileSeconds, c.CompileMemory = append(c.CompileSeconds, u.seconds), max(c.CompileMemory, u.memory)
		c.CompileProcessorSeconds = append(c.CompileProcessorSeconds, u.processorSeconds)
		if len(c.CompileSeconds) > 1 {
			return nil
		}
		if c.CodeBytes, err = codeSize(object); err == nil && c.run != nil {
			_, err = h.tool("cc", append([]string{object, "-o", program}, link...)...)
		}
		return err
	}
	return c, program
}

func codeSize(object string) (int64, error) {
	f, err := elf.Open(object)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	size := int64(0)
	for _, section := range f.Sections {
		// We keep constants and jump tables beside the code, so a peer's count too.
		if section.Flags&elf.SHF_EXECINSTR != 0 || strings.HasPrefix(section.Name, ".rodata") {
			size += int64(section.Size)
		}
	}
	return size, nil
}
