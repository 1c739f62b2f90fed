package cc

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// plan is what clang says that it would do.
type plan struct {
	commands []command
	answer   []byte // to a question such as --version
	banner   string // which only -v shows
	messages string
	status   status
}

// ask runs clang -###.
func (s *session) ask(clang string, args []string) (*plan, error) {
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-MJ") }) {
		// clang writes that file itself, and not when it is only asked.
		return nil, errors.New("-MJ is not supported; let the build system write compile_commands.json")
	}
	own := []string{"-###"}
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 && takesColour() {
		// clang would see the terminal, but it sees our pipe.
		own = append(own, "--start-no-unused-arguments", "-fcolor-diagnostics", "--end-no-unused-arguments")
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(clang, append(own, withoutLTO(args)...)...)
	cmd.Env = append(os.Environ(), "TMPDIR="+s.scratch) // so that no one else can take the names that it picks
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, &stdout, &stderr
	err := s.await(cmd)
	code, exited := errors.AsType[status](err)
	if err != nil && !exited {
		return nil, err
	}
	p := parsePlan(stderr.String())
	p.answer, p.status = stdout.Bytes(), code
	if code == 0 && strings.Contains(p.messages, "error: ") {
		p.status = 1 // older versions of clang succeed with -###, whatever they report
	}
	return p, nil
}

func takesColour() bool {
	term := os.Getenv("TERM")
	return term != "" && term != "dumb" && os.Getenv("NO_COLOR") == ""
}

// withoutLTO cancels -flto, with which clang would leave bitcode for LLVM's back end in the linker.
func withoutLTO(args []string) []string {
	for i, arg := range slices.Backward(args) {
		if strings.HasPrefix(arg, "-flto") || strings.HasPrefix(arg, "@") {
			return slices.Insert(slices.Clone(args), i+1, "-fno-lto")
		}
	}
	return args
}

var bannerStarts = []string{
	"Target: ", "Thread model: ", "InstalledDir: ", "Build config: ", "Configuration file: ",
	"System configuration file directory: ", "User configuration file directory: ",
	"Found candidate ", "Selected ", "Candidate multilib: ",
}

func parsePlan(text string) *plan {
	p := new(plan)
	for text != "" {
		if strings.HasPrefix(text, ` "`) {
			var c command
			c, text = cutWords(text)
			p.commands = append(p.commands, c)
			continue
		}
		var line string
		line, text, _ = strings.Cut(text, "\n")
		starts := func(start string) bool { return strings.HasPrefix(line, start) }
		namesVersion := strings.HasPrefix(text, bannerStarts[0])
		switch {
		case line == " (in-process)":
		case namesVersion || slices.ContainsFunc(bannerStarts, starts):
			p.banner += line + "\n"
		default:
			p.messages += line + "\n"
		}
	}
	return p
}

// command is a program and its arguments.
type command []string

func (c command) isFrontEnd() bool { return len(c) > 1 && c[1] == "-cc1" }

// isLinker knows it by its emulation, since its name may be any.
func (c command) isLinker() bool { return c.last("-m") != "" && strings.HasPrefix(c.last("-m"), "elf") }

func (c command) output() string { return c.last("-o") }

// last gives the argument that follows the last use of a flag.
func (c command) last(flag string) string {
	for i := len(c) - 2; i > 0; i-- {
		if c[i] == flag {
			return c[i+1]
		}
	}
	return ""
}

// cutWords takes a line of words, quoted as in a response file.
func cutWords(text string) (words command, rest string) {
	var word []byte
	var quote byte
	inWord, i := false, 0
	for ; i < len(text) && (text[i] != '\n' || quote != 0); i++ {
		c := text[i]
		isSpace := quote == 0 && (c == ' ' || c == '\t' || c == '\r')
		switch {
		case isSpace && inWord:
			words, word = append(words, string(word)), word[:0]
		case isSpace:
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		default:
			word = append(word, c)
		}
		inWord = !isSpace
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, text[min(i+1, len(text)):]
}

var escaper = strings.NewReplacer(`"`, `\"`, `\`, `\\`, `$`, `\$`)

// spell writes the command as clang does, whose way build systems parse.
func (c command) spell(quoteAll bool) string {
	words := slices.Clone(c)
	for i, word := range words {
		if quoteAll || i == 0 || strings.ContainsAny(word, ` "\$`) {
			words[i] = `"` + escaper.Replace(word) + `"`
		}
	}
	return strings.Join(words, " ")
}
