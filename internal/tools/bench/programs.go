package bench

import (
	"context"
	"fmt"
	"slices"
)

// program races builds of a whole LLVM program, which must all print the same.
func (h *harness) program(file string) error {
	c := Case{Suite: Programs, Program: stem(file)}
	if !h.isPicked(c) {
		return nil
	}
	var contenders []*contender
	var first *string
	enter := func(name, rival string, command ...string) *contender {
		next, program := h.compiler(name, rival, command, "-lm")
		next.run = func() error {
			u, err := h.timed(program)
			if err != nil {
				return err
			}
			if first == nil {
				first = &u.output
			}
			if u.output != *first {
				return fmt.Errorf("%w: it prints %.60q, and the first build printed %.60q", errWrong, u.output, *first)
			}
			next.addRun(u)
			return nil
		}
		contenders = append(contenders, next)
		return next
	}
	for _, level := range []string{"-O2", "-O0"} {
		if h.Clang != "" {
			enter("clang "+level, ours+" "+level, h.Clang, level, "-w", "-c", file)
		}
		enter(ours+" "+level, "", h.PabloOpt, level, file)
	}
	enter(ours+" -O2, one core", ours+" -O2", "env", "GOMAXPROCS=1", h.PabloOpt, "-O2", file).run = nil
	return h.race(c, contenders)
}

// debug races our compiles of the IR that clang's front end makes of a C file, without -g and with it.
func (h *harness) debug(file string) error {
	c := Case{Suite: Debug, Program: stem(file)}
	if !h.isPicked(c) || h.Clang == "" {
		return nil
	}
	var contenders []*contender
	for _, level := range []string{"-O0", "-O2"} {
		plain := ours + " " + level
		frontEnd := []string{level, "-w", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", file}
		for _, build := range []struct{ name, rival, flag string }{{plain, "", "-g0"}, {plain + " -g", plain, "-g"}} {
			ir := h.path("debug" + level + build.flag + ".ll")
			if _, err := h.tool(h.Clang, slices.Concat(frontEnd, []string{build.flag, "-o", ir})...); err != nil {
				h.note("%s is left out: %v", c.title(), err)
				return context.Cause(h.ctx)
			}
			next, _ := h.compiler(build.name, build.rival, []string{h.PabloOpt, level, ir})
			contenders = append(contenders, next)
		}
	}
	return h.race(c, contenders)
}
