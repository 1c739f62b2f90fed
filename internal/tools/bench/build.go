package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// kept gives a file that create writes, unless an earlier call or run has left one of the same recipe.
func (h *harness) kept(name, recipe string, create func(file string) error) (string, error) {
	file := filepath.Join(cmp.Or(h.Keep, h.dir), fmt.Sprintf("%s-%016x", name, xxhash.Sum64String(recipe)))
	if _, err := os.Stat(file); err == nil {
		return file, nil
	}
	partial := file + "." + filepath.Base(h.dir)
	defer os.Remove(partial)
	if err := create(partial); err != nil {
		return "", err
	}
	return file, os.Rename(partial, file)
}

// buildC compiles one of the sources in the folder c.
func (h *harness) buildC(compiler, name string, flags ...string) (string, error) {
	source, err := cSources.ReadFile("c/" + name)
	if err != nil {
		return "", err
	}
	return h.kept(stem(name), fmt.Sprint(flags, string(source)), func(file string) error {
		_, err := h.tool(compiler, slices.Concat([]string{"-O2", h.path("c/" + name), "-o", file}, flags)...)
		return err
	})
}

// buildGo builds a command of the module in the current directory. Go knows whether a kept one is stale.
func (h *harness) buildGo(command string) (string, error) {
	file := filepath.Join(cmp.Or(h.Keep, h.dir), path.Base(command))
	if slices.Contains(h.built, command) {
		return file, nil
	}
	fmt.Fprintln(h.Progress, "building", path.Base(command))
	static := []string{"CGO_ENABLED=0"} // as the README has it, since loading the C library takes a millisecond
	if _, err := h.toolWith(launch{environment: static}, "go", "build", "-buildvcs=false", "-o", file, command); err != nil {
		return "", err
	}
	h.built = append(h.built, command)
	return file, nil
}

// ourGo is buildGo for a case that cannot be run outside the source tree.
func (h *harness) ourGo(command string) (file string, ok bool) {
	file, err := h.buildGo(command)
	if err != nil {
		h.note("what needs %s is left out: %v", command, err)
	}
	return file, err == nil
}

func (h *harness) isInstalled(peer, command string) bool {
	_, err := exec.LookPath(command)
	if err != nil {
		h.note("%s is left out: %s is not installed", peer, command)
	}
	return err == nil
}
