package obj

import (
	"strconv"
	"strings"
)

// AppendSymbol spells a symbol for an operand in GNU assembly, AT&T syntax. The spelling may
// be followed by an offset or by a suffix such as @PLT. Labels that begin with ".Lg" are
// reserved for it.
func (f *File) AppendSymbol(b []byte, id SymbolID) []byte {
	if s := &f.Symbols[id]; !s.needsLabel() {
		return appendName(b, s.Name)
	}
	return f.appendLabel(b, id)
}

func (f *File) appendLabel(b []byte, id SymbolID) []byte {
	s := &f.Symbols[id]
	const longest = 40
	b = append(b, ".Lg"...)
	b = strconv.AppendInt(b, int64(id), 10)
	if !strings.HasPrefix(s.Name, ".") {
		b = append(b, '.')
	}
	return AppendHint(b, s.Name, longest)
}

// AppendHint ends a label that is unique already with the start of a name, for the reader.
func AppendHint(b []byte, name string, longest int) []byte {
	for _, c := range []byte(name[:min(len(name), longest)]) {
		if !isNameByte(c) {
			c = '_'
		}
		b = append(b, c)
	}
	return b
}

// AppendOperand spells the reference of an instruction to a symbol. An offset may follow.
func (f *File) AppendOperand(b []byte, id SymbolID, kind RelocKind) []byte {
	if kind.isDirect() && f.hasLocalAlias(id) {
		b = f.appendLocalAlias(b, id)
	} else {
		b = f.AppendSymbol(b, id)
	}
	if kind == PLT32 && f.Symbols[id].IsNear() {
		return b
	}
	return append(b, relocSuffixes[kind]...)
}

func (f *File) appendLocalAlias(b []byte, id SymbolID) []byte {
	return append(f.appendLabel(b, id), "$local"...)
}

// needsLabel reports whether operands name s by a label of our making. The assembler's
// operand parser misreads some names even in quotes; its directives take nearly all.
func (s *Symbol) needsLabel() bool {
	if s.Linkage == Private || s.Name == "" || s.Name[0] == '%' || s.Name[0] == '.' {
		return true
	}
	for _, c := range []byte(s.Name) {
		if c < ' ' || c == '"' || c == '\\' || c == '@' || c == ',' || c == ';' {
			return true
		}
	}
	return false
}

// appendName spells a name for a directive, in quotes unless it is a plain identifier.
func appendName(b []byte, name string) []byte {
	if isPlainName(name) {
		return append(b, name...)
	}
	b = append(b, '"')
	for _, c := range []byte(name) {
		if c == '"' || c == '\\' {
			b = append(b, '\\')
		}
		b = append(b, c)
	}
	return append(b, '"')
}

func isPlainName(name string) bool {
	if name == "" || name == "." || '0' <= name[0] && name[0] <= '9' {
		return false
	}
	for _, c := range []byte(name) {
		if !isNameByte(c) {
			return false
		}
	}
	return true
}

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '.'
}

// AppendComment appends text that is safe inside a comment that runs to the end of its line.
func AppendComment(b []byte, text string) []byte {
	for _, c := range []byte(text) {
		if c < ' ' || c == 0x7f {
			c = ' '
		}
		b = append(b, c)
	}
	return b
}
