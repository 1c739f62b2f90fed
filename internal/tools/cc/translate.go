package cc

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/internal/tools/driver"
)

// translation is a command of clang's front end, divided between clang and us.
type translation struct {
	frontEnd command
	kind     driver.Kind // of the code to make; empty if clang's own output is what is wanted
	input    string
	output   string
	settings
	vectorizes, packs, intelSyntax, splitsDWARF bool
}

var codeActions = map[string]driver.Kind{"-emit-obj": driver.KindObject, "-S": driver.KindAssembly}

// translate makes the front end stop at IR that no pass has touched.
func translate(c command) (*translation, error) {
	t := &translation{frontEnd: c, input: c[len(c)-1], output: c.output()}
	if slices.Contains(c, "-emit-llvm") || slices.Contains(c, "-emit-llvm-bc") {
		t.frontEnd = slices.Insert(slices.Clone(c), 2, "-disable-llvm-passes")
		return t, nil
	}
	if !slices.ContainsFunc(c, func(arg string) bool { return codeActions[arg] != "" }) {
		return t, nil
	}
	t.frontEnd = command{c[0], c[1], "-emit-llvm", "-disable-llvm-passes", "-o", "-"}
	for args := c[2:]; len(args) > 0; {
		if err := checkSanitizers(args[0]); err != nil {
			return nil, err
		}
		row, length := findRule(args)
		switch {
		case codeActions[args[0]] != "":
			t.kind = codeActions[args[0]]
		case row != nil && row.verdict == refused:
			return nil, row.refusal(args[:length])
		case args[0] == "-o" || row != nil && (row.hidden || args[0] == "-mllvm"):
		default:
			t.frontEnd = append(t.frontEnd, args[:length]...)
		}
		if row != nil && row.apply != nil {
			row.apply(t)
		}
		args = args[length:]
	}
	t.includes = includeFolders(c)
	if !t.packs {
		t.disable = append(t.disable, "pack")
	}
	if !t.vectorizes {
		t.disable = append(t.disable, "vectorize")
	}
	if t.intelSyntax && t.kind == driver.KindAssembly {
		return nil, errors.New("-masm=intel is not supported with -S; pablo writes AT&T syntax")
	}
	return t, nil
}

// includeFolders lists those of a command that clang's assembler searches too.
func includeFolders(c command) (folders []string) {
	for i, arg := range c[:len(c)-1] {
		if arg == "-I" || arg == "-iquote" || arg == "-isystem" {
			folders = append(folders, c[i+1])
		} else if folder, joined := strings.CutPrefix(arg, "-I"); joined {
			folders = append(folders, folder)
		}
	}
	return folders
}

// checkSanitizers looks up each member of a list.
func checkSanitizers(arg string) error {
	if list, ok := strings.CutPrefix(arg, "-fsanitize="); ok {
		for name := range strings.SplitSeq(list, ",") {
			single := []string{"-fsanitize=" + name}
			if row, _ := findRule(single); row != nil {
				return row.refusal(single)
			}
		}
	}
	return nil
}

func (f *rule) refusal(args []string) error {
	return fmt.Errorf("%s is not supported; %s", strings.Join(args, " "), strings.ReplaceAll(f.note, "`", ""))
}
