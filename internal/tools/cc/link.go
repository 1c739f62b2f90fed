package cc

import (
	"errors"
	"io/fs"
	"os"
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
	options := settings{level: 2, own: obj.OwnSections{Functions: true, Data: true}}
	if !slices.Contains(c, "-plugin") {
		c = slices.DeleteFunc(c, options.takePluginOption)
	}
	var group errgroup.Group
	var inputs []*bitcodeInput
	byPath := map[string]*bitcodeInput{}
	for at, path := range findInputs(c) {
		input, seen := byPath[path]
		if !seen {
			members, isArchive, err := listMembers(path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) { // the linker knows best what it misses
				return err
			}
			if slices.ContainsFunc(members, func(m member) bool { return m.isBitcode }) {
				input = &bitcodeInput{path: path, members: members, isArchive: isArchive}
				inputs = append(inputs, input)
			}
			byPath[path] = input
		}
		if input != nil {
			input.uses = append(input.uses, at)
		}
	}
	if len(inputs) == 0 {
		return s.execute(c, standard)
	}

	shareCores()
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, input := range inputs {
		input.objects = make([]string, len(input.members))
		for i := range input.members {
			group.Go(func() (err error) {
				input.objects[i], err = s.makeObject(input, &input.members[i], &options)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, input := range inputs {
		path, err := s.gather(input)
		if err != nil {
			return err
		}
		for _, at := range input.uses {
			c[at] = path
		}
	}
	return s.execute(c, standard)
}

// takePluginOption reports whether arg is meant for LLVM's plugin, as those that rustc gives are.
func (s *settings) takePluginOption(arg string) bool {
	option, ok := strings.CutPrefix(strings.TrimPrefix(arg, "-"), "-plugin-opt=")
	if !ok {
		option, ok = strings.CutPrefix(arg, "-plugin-opt=")
	}
	if level := slices.Index([]string{"O0", "O1", "O2"}, option); ok && level >= 0 {
		s.level = level
	}
	return ok
}

// bitcodeInput is an input of the linker that has bitcode in it.
type bitcodeInput struct {
	path      string
	isArchive bool
	members   []member
	objects   []string // by member
	uses      []int    // the arguments that name it
}

// makeObject writes a member to a temporary file, compiled if it is bitcode.
func (s *session) makeObject(input *bitcodeInput, m *member, options *settings) (string, error) {
	content, err := m.read()
	if err != nil {
		return "", err
	}
	product := driver.Bytes(content)
	if m.isBitcode {
		name := input.path
		if input.isArchive {
			name += "(" + m.name + ")"
		}
		ir, err := driver.Disassemble(name, content)
		if err != nil {
			return "", err
		}
		result := options.generate(ir, driver.KindObject)
		if err := result.report(); err != nil {
			return "", err
		}
		product = result.product
	}
	return s.save(filepath.Base(m.name), product)
}

// gather gives the file that takes an input's place. An archive stays one, so that the linker
// takes only what it needs.
func (s *session) gather(input *bitcodeInput) (string, error) {
	if !input.isArchive {
		return input.objects[0], nil
	}
	path, err := s.place(filepath.Base(input.path))
	if err != nil {
		return "", err
	}
	return path, s.execute(append(command{"ar", "qcsD", path}, input.objects...), standard)
}

// expandResponses replaces each @FILE that can be read with its words.
func expandResponses(args command, depth int) (words command) {
	const maxDepth = 8 // beyond it, the linker may find the cycle
	for _, arg := range args {
		var text []byte
		if path, ok := strings.CutPrefix(arg, "@"); ok && depth < maxDepth {
			text, _ = os.ReadFile(path)
		}
		if text == nil {
			words = append(words, arg)
		}
		for rest := string(text); rest != ""; {
			var line command
			line, rest = cutWords(rest)
			words = append(words, expandResponses(line, depth+1)...)
		}
	}
	return words
}

// findInputs yields each argument of the linker that may name an input, and the path that it means.
func findInputs(c command) func(yield func(int, string) bool) {
	var folders []string
	for i, arg := range c {
		if folder, ok := strings.CutPrefix(arg, "-L"); ok && folder != "" {
			folders = append(folders, folder)
		} else if ok && i+1 < len(c) {
			folders = append(folders, c[i+1])
		}
	}
	return func(yield func(int, string) bool) {
		static := false
		for i := 1; i < len(c); i++ {
			path := ""
			switch arg := c[i]; {
			case arg == "-o":
				i++
			case arg == "-static" || arg == "-Bstatic" || arg == "-Bdynamic":
				static = arg != "-Bdynamic"
			case strings.HasPrefix(arg, "-l"):
				path = findLibrary(arg[2:], folders, static)
			case !strings.HasPrefix(arg, "-"):
				path = arg
			}
			if path != "" && !yield(i, path) {
				return
			}
		}
	}
}

func findLibrary(name string, folders []string, static bool) string {
	files := []string{"lib" + name + ".so", "lib" + name + ".a"}
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		files = []string{exact}
	} else if static {
		files = files[1:]
	}
	for _, folder := range folders {
		for _, file := range files {
			path := folder + string(filepath.Separator) + file // Join would misread ".." after a link
			if _, err := os.Stat(path); err == nil {
				return path
			}
		}
	}
	return ""
}
