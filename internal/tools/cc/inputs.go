package cc

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// bitcodeInput is an input of the linker that has bitcode in it.
type bitcodeInput struct {
	path      string
	isArchive bool
	members   []member
	objects   []string // by member
	uses      []int    // the arguments that name it
}

func findBitcode(linker command) (inputs []*bitcodeInput, err error) {
	byPath := map[string]*bitcodeInput{}
	for at, path := range findInputs(linker) {
		input, seen := byPath[path]
		if !seen {
			members, isArchive, err := listMembers(path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) { // the linker knows best what it misses
				return nil, err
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
	return inputs, nil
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
func findInputs(c command) iter.Seq2[int, string] {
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
