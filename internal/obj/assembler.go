package obj

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"pablo/internal/base/diag"
)

// Verbatim is what a file has of assembly that its author wrote, which only the system's assembler can encode.
type Verbatim struct {
	Origin string // the file that the places of its statements are in
	Text   []byte // the statements that stand outside all functions

	// InFunctions says that a function may have one too, so that all need their Code.Assembly.
	InFunctions bool

	Includes []string // the folders in which .include and .incbin look
}

// Place is a line and a column of Verbatim.Origin. The zero value is none.
type Place struct{ Line, Column int }

// These comments enclose a statement, so that the assembler's complaints can be traced to it.
const (
	statementStart = "# assembly from "
	statementEnd   = "# end of assembly"
)

// AppendStatement appends the author's text as whole lines.
func AppendStatement(b, text []byte, at Place) []byte {
	return fmt.Appendf(b, "\t%s%d:%d\n\t%s\n\t%s\n", statementStart, at.Line, at.Column, text, statementEnd)
}

// placeBefore is that of the last statement which starts in text.
func placeBefore(text []byte) (at Place) {
	if start := bytes.LastIndex(text, []byte(statementStart)); start >= 0 {
		rest, _, _ := bytes.Cut(text[start+len(statementStart):], []byte("\n"))
		_, _ = fmt.Sscanf(string(rest), "%d:%d", &at.Line, &at.Column) // text that only looks like it gives none
	}
	return at
}

// FirstStatement is the place of a statement that needs the assembler, if the file has any. Those of a function
// count once it is compiled.
func (f *File) FirstStatement() Place {
	if len(f.Verbatim.Text) > 0 {
		first, _, _ := bytes.Cut(f.Verbatim.Text, []byte("\n"))
		return placeBefore(first)
	}
	for i := range f.Symbols {
		if code := f.Symbols[i].Code; code != nil && code.Statement != (Place{}) {
			return code.Statement
		}
	}
	return Place{}
}

// FaultAt is an error about the statement at a place.
func (f *File) FaultAt(at Place, message string) *diag.Error {
	return &diag.Error{File: f.Verbatim.Origin, Line: at.Line, Column: at.Column, Message: message}
}

// assemble writes f as an object by way of the system's assembler.
func assemble(out io.Writer, f *File) (err error) {
	var text bytes.Buffer
	if err := WriteAssembly(&text, f); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "pablo-as")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "out.o")
	cmd := exec.Command("as", "--64", "-o", path)
	if f.CompressDebug {
		cmd.Args = append(cmd.Args, "--compress-debug-sections=zlib")
	}
	for _, folder := range f.Verbatim.Includes {
		cmd.Args = append(cmd.Args, "-I", folder)
	}
	cmd.Stdin, cmd.Env = bytes.NewReader(text.Bytes()), append(os.Environ(), "LC_ALL=C")
	said, err := cmd.CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) {
		return f.FaultAt(f.FirstStatement(), "this assembly needs the GNU assembler, but there is no 'as' in PATH")
	}
	if err != nil {
		return f.explain(text.Bytes(), cmp.Or(strings.TrimSpace(string(said)), err.Error()))
	}
	object, err := os.ReadFile(path)
	if err == nil {
		_, err = out.Write(object)
	}
	return err
}

// explain gives the assembler's first complaint about text the place of the statement that caused it.
func (f *File) explain(text []byte, said string) error {
	complaint := regexp.MustCompile(`(?m)^.*?:(\d+): (?:Error|Fatal error): (.*)`).FindStringSubmatch(said)
	if complaint == nil {
		return f.FaultAt(f.FirstStatement(), "the assembler failed on this or other assembly: "+said)
	}
	number, _ := strconv.Atoi(complaint[1]) // too long a one is past the end all the same
	end := 0
	for line := range bytes.Lines(text) {
		if number--; number >= 0 {
			end += len(line)
		}
	}
	at := cmp.Or(placeBefore(text[:end]), f.FirstStatement())
	return f.FaultAt(at, "the assembler refuses this assembly: "+complaint[2])
}
