package llvm

import (
	"strings"

	"pablo/internal/obj"
)

// parseModuleAssembly reads one line of the assembly that stands outside all functions, from the word asm on.
func (t *topLevel) parseModuleAssembly() {
	at := t.placeOf(t.start, t.line)
	t.expectWord("asm")
	text := forGNU(t.parseString())
	if strings.TrimSpace(text) != "" {
		t.module.Verbatim.Text = obj.AppendStatement(t.module.Verbatim.Text, []byte(text), at)
	}
}

// forGNU respells the two things that programs write for LLVM's assembler and that GNU's reads otherwise:
// comments that start with two slashes, and Intel's syntax, in which registers have no prefix.
func forGNU(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == ".intel_syntax" {
			line = strings.Replace(line, "syntax", "syntax noprefix", 1)
		}
		for i, quoted := 0, false; i < len(line); i++ {
			switch {
			case line[i] == '\\':
				i++
			case !quoted && strings.HasPrefix(line[i:], `'"'`):
				i += 2
			case line[i] == '"':
				quoted = !quoted
			case !quoted && strings.HasPrefix(line[i:], "//") && !strings.HasSuffix(line[:i], "*"):
				line, i = line[:i]+"# "+line[i+2:], len(line)
			}
		}
		out.WriteString(line)
	}
	return out.String()
}

// noteAssembly keeps whatever the module's own assembly may name.
func (t *topLevel) noteAssembly() {
	verbatim := &t.module.Verbatim
	verbatim.Origin = t.unit.name
	endsName := func(r rune) bool { return r < 0x80 && (!isNameByte[r] || r == '-') }
	for name := range strings.FieldsFuncSeq(string(verbatim.Text), endsName) {
		if g := t.unit.globals[strings.TrimPrefix(name, "$")]; g != nil && g.symbol != 0 {
			t.module.Symbols[g.symbol].Used = true
		}
	}
}

// mayHaveAssembly reports whether some function of a text may have a statement for the assembler.
// It searches plain text, so a match in a comment or a string at worst wastes some work.
func mayHaveAssembly(text string) bool {
	if mentions(text, "addrspace", "(25") || strings.Contains(text, "@llvm.thread.p") {
		return true
	}
	for {
		before, after, found := strings.Cut(text, "asm")
		if !found {
			return false
		}
		isWord := before != "" && after != "" && !isNameByte[before[len(before)-1]] && !isNameByte[after[0]]
		if text = after; isWord && !strings.HasPrefix(strings.TrimLeft(after, " abcdefghijklmnopqrstuvwxyz"), `""`) {
			return true
		}
	}
}
