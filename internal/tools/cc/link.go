package cc

import (
	"bytes"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pablo/internal/obj"
	"pablo/internal/tools/driver"
)

// link runs the linker, with objects in place of any bitcode, which it would hand to LLVM.
func (s *session) link(c command) error {
	c = append(c[:1:1], expandResponses(c[1:], 0)...)
	// As in LLVM's plugin, each symbol has its own section.
	l := linking{session: s, settings: settings{level: 2, own: obj.OwnSections{Functions: true, Data: true}}}
	for _, arg := range c {
		if err := l.obeyPluginOption(arg); err != nil {
			return err
		}
	}
	if !slices.Contains(c, "-plugin") {
		c = slices.DeleteFunc(c, isPluginOption)
	}
	inputs, err := findBitcode(c)
	if err == nil && len(inputs) > 0 {
		err = l.makeObjects(inputs)
	}
	if err != nil {
		return err
	}
	for _, input := range inputs {
		path, err := l.gather(input)
		if err != nil {
			return err
		}
		for _, at := range input.uses {
			c[at] = path
		}
	}
	return s.execute(c, standard)
}

// linking is one run of the linker.
type linking struct {
	*session
	settings
	cache *objectCache
}

// isPluginOption reports whether arg is meant for LLVM's plugin, as those that rustc gives are.
func isPluginOption(arg string) bool {
	return strings.HasPrefix(arg, "-plugin-opt=") || strings.HasPrefix(arg, "--plugin-opt=")
}

// idlePluginOptions start those that are advice, or ask for what is done anyway. Each function names its processor.
var idlePluginOptions = []string{
	"mcpu=", "jobs=", "cache-", "sample-profile=", "lto-partitions=", "-function-sections", "-data-sections",
}

func (l *linking) obeyPluginOption(arg string) error {
	_, option, _ := strings.Cut(arg, "=")
	starts := func(start string) bool { return strings.HasPrefix(option, start) }
	switch level := slices.Index([]string{"O0", "O1", "O2", "O3"}, option); {
	case !isPluginOption(arg), option == "thinlto", slices.ContainsFunc(idlePluginOptions, starts):
	case level >= 0:
		l.level = min(level, 2)
	default:
		return fmt.Errorf("%s is not supported, since pablo compiles the bitcode; leave it out", arg)
	}
	return nil
}

func (l *linking) makeObjects(inputs []*bitcodeInput) error {
	shareCores()
	l.cache = openCache(l.settings)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, input := range inputs {
		input.objects = make([]string, len(input.members))
		for i, m := range input.members {
			group.Go(func() error {
				content, err := m.read()
				if err == nil && m.isBitcode {
					content, err = l.compileBitcode(input.nameOf(m), content)
				}
				if err == nil {
					input.objects[i], err = l.save(filepath.Base(m.name), content)
				}
				return err
			})
		}
	}
	return group.Wait()
}

func (input *bitcodeInput) nameOf(m member) string {
	if input.isArchive {
		return input.path + "(" + m.name + ")"
	}
	return input.path
}

func (l *linking) compileBitcode(name string, bitcode []byte) ([]byte, error) {
	if object := l.cache.get(bitcode); object != nil {
		return object, nil
	}
	ir, err := driver.Disassemble(name, bitcode)
	if err != nil {
		return nil, err
	}
	result := l.generate(ir, driver.KindObject)
	if err := result.report(); err != nil {
		return nil, err
	}
	var object bytes.Buffer
	if err := result.product(&object); err != nil {
		return nil, err
	}
	if len(result.warnings) == 0 { // or else the next link would not give them
		l.cache.put(bitcode, object.Bytes())
	}
	return object.Bytes(), nil
}

// gather gives the file that takes an input's place. An archive stays one, so that the linker
// takes only what it needs.
func (l *linking) gather(input *bitcodeInput) (string, error) {
	if !input.isArchive {
		return input.objects[0], nil
	}
	path, err := l.place(filepath.Base(input.path))
	if err != nil {
		return "", err
	}
	return path, l.execute(append(command{"ar", "qcsD", path}, input.objects...), standard)
}
