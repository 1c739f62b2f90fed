package kernel

import (
	"path/filepath"
	"slices"
	"strings"
)

// keywords cannot name a function in C or C++.
var keywords = strings.Fields(`alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t
	char16_t char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit
	continue decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto
	if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public
	register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct
	switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using
	virtual void volatile wchar_t while xor xor_eq`)

func identifierRune(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '_'
}

// IsIdentifier reports whether name may be a function's in C and C++.
func IsIdentifier(name string) bool { return name == identifier(name) }

// DefaultName is the stem of a file's name, made a C identifier.
func DefaultName(path string) string {
	if path == "-" {
		return identifier("")
	}
	base := filepath.Base(path)
	return identifier(strings.TrimSuffix(base, filepath.Ext(base)))
}

func identifier(name string) string {
	name = strings.Map(identifierRune, name)
	switch {
	case name == "":
		return "kernel"
	case '0' <= name[0] && name[0] <= '9':
		return "_" + name
	case slices.Contains(keywords, name):
		return name + "_"
	}
	return name
}

// MacroNames makes names fit to end a macro's, and all different. Those that are fit already stay.
func MacroNames(names []string) []string {
	macros, taken := make([]string, len(names)), map[string]bool{}
	for _, isFit := range []bool{true, false} {
		for i, name := range names {
			if macro := strings.Map(identifierRune, name); (macro == name) == isFit {
				for taken[macro] {
					macro += "_"
				}
				macros[i], taken[macro] = macro, true
			}
		}
	}
	return macros
}
