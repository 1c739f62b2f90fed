package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"pablo/internal/obj"
	"pablo/internal/run/interp"
)

const canLink = runtime.GOOS == "linux"

// Streams are a process's standard files.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// RunMain runs the main function of an LLVM program and returns its exit status. Native code
// is linked with the C library, by cc, and runs as a process of its own.
func (j *Job) RunMain(ctx context.Context, r Run, args []string, streams Streams) (status int, err error) {
	native := j.IsNative(r)
	unit, err := j.compile(j.runOptions(native))
	if err != nil {
		return 0, err
	}
	if !slices.ContainsFunc(unit.Module.Symbols, func(s obj.Symbol) bool { return s.Name == "main" && s.Defined }) {
		return 0, fmt.Errorf("%s does not define main", j.Source.Name)
	}
	args = slices.Insert(args, 0, j.Source.Name)
	if !native {
		ctx, cancel := r.Limit(ctx)
		defer cancel()
		return interp.RunMain(ctx, unit.Module, args...)
	}

	dir, err := os.MkdirTemp("", "pablo-opt")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	program, err := link(ctx, &unit.Module.File, dir)
	if err != nil {
		return 0, err
	}
	ctx, cancel := r.Limit(ctx)
	defer cancel()
	cmd := exec.CommandContext(ctx, program)
	cmd.Args, cmd.Stdin, cmd.Stdout, cmd.Stderr = args, streams.In, streams.Out, streams.Err
	err = cmd.Run()
	exit, ended := errors.AsType[*exec.ExitError](err)
	switch {
	case !ended:
		return 0, err
	case exit.Exited():
		return exit.ExitCode(), nil
	case ctx.Err() != nil:
		return 0, context.Cause(ctx)
	}
	return 0, fmt.Errorf("the program was ended by %w", err)
}

// needsLibatomic keeps other programs linking where that library is not installed.
func needsLibatomic(f *obj.File) bool {
	for i := range f.Symbols {
		if !f.Symbols[i].HasBody() {
			continue
		}
		for _, r := range f.Symbols[i].References() {
			if target := &f.Symbols[r.Symbol]; !target.Defined && strings.HasPrefix(target.Name, "__atomic_") {
				return true
			}
		}
	}
	return false
}

func link(ctx context.Context, f *obj.File, dir string) (string, error) {
	object, program := filepath.Join(dir, "main.o"), filepath.Join(dir, "main")
	if err := codeProduct(f, Request{Kind: KindObject}).writeTo(object, os.O_CREATE); err != nil {
		return "", err
	}
	args := []string{object, "-o", program, "-lm", "-pthread"}
	if needsLibatomic(f) {
		args = append(args, "-latomic")
	}
	messages, err := exec.CommandContext(ctx, "cc", args...).CombinedOutput()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("cc is needed to link the program: install a C compiler, or use --engine interp")
	case err != nil:
		said := strings.ReplaceAll(strings.TrimSpace(string(messages)), object, f.Source)
		return "", fmt.Errorf("cc could not link the program (%w):\n%s", err, said)
	}
	return program, nil
}
