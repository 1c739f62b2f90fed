package llvm

import (
	"bytes"
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Origin is what a line of IR was made from. Only debug information tells the file and the place in it.
type Origin struct {
	Function     string
	File         string
	Line, Column int
}

// FindOrigin traces a line of IR, laid out as LLVM prints it, to its source. An instruction with no
// place of its own has that of its function.
func FindOrigin(ir []byte, line int) (origin Origin) {
	lines := bytes.SplitN(ir, []byte("\n"), line+1)
	if line < 1 || line > len(lines) {
		return origin
	}
	var header []byte
	for i := line - 1; i >= 0 && header == nil && !bytes.Equal(lines[i], []byte("}")); i-- {
		if match := originPatterns().definition.FindSubmatch(lines[i]); match != nil {
			header, origin.Function = lines[i], strings.Trim(string(match[1]), `"`)
		}
	}
	statement := lines[line-1]
	if line < len(lines) {
		// An invoke and a switch go on over further lines, which are indented further or close the list.
		statement = append(bytes.Clone(statement), originPatterns().continuation.Find(lines[line])...)
	}
	for _, text := range [][]byte{statement, header} {
		if match := originPatterns().attachment.FindSubmatch(text); match != nil && origin.File == "" {
			origin.follow(ir, string(match[1]))
		}
	}
	return origin
}

var originPatterns = sync.OnceValue(func() (p struct{ definition, continuation, attachment, field *regexp.Regexp }) {
	p.definition = regexp.MustCompile(`^define [^@]*@("[^"]*"|[^(]*)\(`)
	p.continuation = regexp.MustCompile(`^(?:(?:   |  \]).*\n)*`)
	p.attachment = regexp.MustCompile(`!dbg (!\d+)`)
	p.field = regexp.MustCompile(`(\w+): ("[^"]*"|[^,)]*)`)
	return p
})

// follow goes from a location, a function or a variable, through its scopes, to its file.
func (o *Origin) follow(ir []byte, node string) {
	o.Line, o.Column = 0, 0
	for range maxNesting {
		fields := debugFields(ir, node)
		if o.Line == 0 {
			o.Line, _ = strconv.Atoi(fields["line"])
			o.Column, _ = strconv.Atoi(fields["column"])
		}
		if name, isFile := fields["filename"]; isFile && o.Line > 0 {
			o.File = unquote(name)
			if directory := unquote(fields["directory"]); !filepath.IsAbs(o.File) && !isCurrent(directory) {
				o.File = filepath.Join(directory, o.File)
			}
			return
		}
		if node = cmp.Or(fields["file"], fields["var"], fields["scope"]); node == "" {
			return
		}
	}
}

func isCurrent(directory string) bool {
	current, _ := filepath.Abs(".")
	return directory == current
}

func unquote(text string) string { return string(unescape(nil, strings.Trim(text, `"`))) }

func debugFields(ir []byte, node string) map[string]string {
	_, rest, _ := bytes.Cut(ir, []byte("\n"+node+" = "))
	definition, _, _ := bytes.Cut(rest, []byte("\n"))
	fields := map[string]string{}
	for _, match := range originPatterns().field.FindAllSubmatch(definition, -1) {
		fields[string(match[1])] = string(match[2])
	}
	return fields
}
