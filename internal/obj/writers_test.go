package obj

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pablo/internal/testing/testenv"
)

// addFunction adds a function that applies one relocated instruction to target, within a frame.
func addFunction(f *File, s Symbol, kind RelocKind, target SymbolID) SymbolID {
	form := map[RelocKind]struct{ text, before, after string }{
		PC32:    {"leaq %s(%%rip), %%rax", "\x48\x8d\x05", ""},
		PLT32:   {"call %s@PLT", "\xe8", ""},
		GOTPC32: {"movq %s@GOTPCREL(%%rip), %%rax", "\x48\x8b\x05", ""},
		GOTTPOff32: {
			"movq %s@gottpoff(%%rip), %%rax\naddq %%fs:0, %%rax", "\x48\x8b\x05",
			"\x64\x48\x03\x04\x25\x00\x00\x00\x00",
		},
	}[kind]
	code := []byte("\x55" + form.before + "\x00\x00\x00\x00" + form.after + "\x5d\xc3")
	s.Kind, s.Defined = Function, true
	s.Code = &Code{
		Align: 16, Bytes: code, TextSize: len(code),
		Relocs: []Reloc{{Offset: int64(1 + len(form.before)), Addend: -4, Symbol: target, Kind: kind}},
		CFI:    []byte{0x41, 0x0e, 16, 0x40 + byte(len(code)-2), 0x0e, 8},
		Assembly: fmt.Appendf(nil, ".cfi_startproc\npushq %%rbp\n.cfi_def_cfa_offset 16\n"+form.text+
			"\npopq %%rbp\n.cfi_def_cfa_offset 8\nret\n.cfi_endproc\n", f.AppendSymbol(nil, target)),
	}
	return f.Add(s)
}

// addLong adds a variable of eight bytes.
func addLong(f *File, s Symbol, value byte) SymbolID {
	s.Defined, s.Size, s.Align = true, 8, 8
	if value != 0 {
		s.Chunks = []Chunk{{0, []byte{value}}}
	}
	return f.Add(s)
}

var awkwardNames = []string{
	"rax", "7up", "1f", "a b-c", "%rip", "$x", "a@PLT", `a"b`, `a\`, "a,b", "a;b", "a#b", "a/*b", ".dot",
	"\xff\xc3\xa9", "a\tb", "(x",
}

// sample is the other half of testdata/main.c.
func sample() *File {
	f := &File{Source: "odd \"name\".ll"}
	getter := func(name string, kind RelocKind, target SymbolID) SymbolID {
		return addFunction(f, Symbol{Name: name}, kind, target)
	}
	f.Add(Symbol{Name: "unused", Visibility: Hidden})
	f.Add(Symbol{Name: "dropped", Kind: Function, Defined: true, Linkage: Internal})
	text := f.Add(Symbol{
		Name: ".str", Linkage: Private, Defined: true, ReadOnly: true, Size: 12,
		Chunks: []Chunk{{0, []byte("a \"b\"\\\n\x017cd")}},
	})
	getter("get_text", PC32, text)
	getter("get_text_by_got", GOTPC32, text)
	getter("get_absent", GOTPC32, f.Add(Symbol{Name: "absent", Linkage: Weak}))
	getter("get_common", GOTPC32, addLong(f, Symbol{Name: "common", Linkage: Common}, 0))
	getter("get_hidden", PC32, addLong(f, Symbol{Name: "hidden", Visibility: Hidden}, 2))
	getter("get_overridden", GOTPC32, addLong(f, Symbol{Name: "overridden", Linkage: Weak}, 3))
	getter("get_overridden_odd", GOTPC32, addLong(f, Symbol{Name: ".overridden", Linkage: Weak}, 3))
	getter("get_imported_odd", GOTPC32, f.Add(Symbol{Name: ".imported"}))
	getter("get_tls", GOTTPOff32, addLong(f, Symbol{Name: "tls", ThreadLocal: true}, 4))
	getter("get_tls_zero", GOTTPOff32, addLong(f, Symbol{Name: "zero", ThreadLocal: true, Linkage: Private}, 0))
	getter("get_tls_imported", GOTTPOff32, f.Add(Symbol{Name: "tls_imported", ThreadLocal: true}))
	getter("get_shared", GOTPC32, addLong(f, Symbol{Name: "shared", Linkage: WeakODR, Comdat: "shared"}, 5))
	addFunction(f, Symbol{Name: "inline_function", Linkage: WeakODR, Comdat: "no such symbol"}, PC32, text)
	addFunction(f, Symbol{Name: "placed", Section: "my_code", Visibility: Protected, Align: 64}, PC32, text)
	addLong(f, Symbol{Name: "item1", Section: "items", Linkage: Internal, ReadOnly: true}, 6)
	addLong(f, Symbol{Name: "item2", Section: "items", Linkage: Internal}, 7)
	f.Add(Symbol{Name: "big", Defined: true, Size: 1 << 24, Align: 4096})
	f.Add(Symbol{Name: "empty", Defined: true})

	array := f.Add(Symbol{
		Name: "array", Defined: true, Size: 48, Align: 16, Chunks: []Chunk{
			{8, []byte{8, 0, 0, 0, 0, 0, 0, 0, 9}}, {40, []byte{10}},
		},
	})
	second := f.Add(Symbol{Name: "second", Kind: Alias, Defined: true, Target: array, Offset: 8})
	f.Add(Symbol{Name: "third", Kind: Alias, Defined: true, Linkage: Weak, Target: second, Offset: 8})
	depth := f.Add(Symbol{Name: "stack_depth", Kind: Function})
	inner := addFunction(f, Symbol{Name: "inner", Linkage: Internal, Section: ".text.cold"}, PLT32, depth)
	f.Add(Symbol{Name: "depth_alias", Kind: Alias, Defined: true, Target: getter("depth_through_two", PLT32, inner)})
	f.Add(Symbol{Name: "relative", Defined: true, ReadOnly: true, Size: 24, Align: 8, Chunks: []Chunk{
		{0, []byte{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}},
	},
		Relocs: []Reloc{
			{Offset: 8, Symbol: text, Kind: PC32, Addend: 2}, {Offset: 0, Symbol: text, Kind: PC64, Addend: -1},
			{Offset: 12, Symbol: depth, Kind: PLT32}, {Offset: 16, Symbol: array, Kind: GOTPC32},
		}})

	table := Symbol{Name: "getters", Defined: true, ReadOnly: true, Align: 8}
	for i, name := range awkwardNames {
		linkage := External
		if strings.Contains(name, "@") {
			linkage = Internal // a shared library would take the rest for a version
		}
		for _, fn := range []SymbolID{
			addFunction(f, Symbol{Name: name + "'", Linkage: Private}, GOTPC32,
				addLong(f, Symbol{Name: name, Linkage: linkage}, byte(i+1))),
			addFunction(f, Symbol{Name: name + "''", Linkage: linkage}, PC32,
				addLong(f, Symbol{Name: name + "\n", Linkage: Internal}, byte(i+1))),
		} {
			table.Relocs = append(table.Relocs, Reloc{Offset: table.Size, Symbol: fn})
			table.Size += 8
		}
	}
	table.Size += 8
	f.Add(table)

	initializer := func(name string, priority int32) Initializer {
		caller := addFunction(f, Symbol{Name: "call_" + name, Linkage: Internal}, PLT32, f.Add(Symbol{Name: name}))
		return Initializer{Function: caller, Priority: priority}
	}
	f.Constructors = []Initializer{
		initializer("say_c", DefaultPriority), initializer("say_b", 1000), initializer("say_a", 200),
	}
	f.Destructors = []Initializer{initializer("say_z", 200), initializer("say_y", DefaultPriority)}
	return f
}

// objects writes f both ways into dir, as assembled.o and direct.o.
func objects(t *testing.T, dir string, f *File) {
	t.Helper()
	for name, write := range map[string]func(io.Writer, *File) error{"assembled.s": WriteAssembly,
		"direct.o": WriteELF} {
		var first, second bytes.Buffer
		if err := write(&first, f); err != nil {
			t.Fatal(err)
		}
		if err := write(&second, f); err != nil || !bytes.Equal(first.Bytes(), second.Bytes()) {
			t.Errorf("%s differs the second time (%v)", name, err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), first.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Run(t, dir, testenv.CC(t), "-c", "-Wa,--fatal-warnings", "assembled.s")
}

func TestLinkAndRun(t *testing.T) {
	dir, cc := t.TempDir(), testenv.CC(t)
	objects(t, dir, sample())
	main, err := filepath.Abs("testdata/main.c")
	if err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, cc, "-c", "-fPIC", main)
	for _, object := range []string{"assembled.o", "direct.o"} {
		testenv.Run(t, dir, cc, "-Wl,--fatal-warnings", "-pie", "main.o", object, "-o", "pie")
		testenv.Run(t, dir, cc, "-Wl,--fatal-warnings", "-shared", "main.o", object, "-o", "libsample.so")
		testenv.Run(t, dir, cc, "-Wl,-rpath,"+dir, "-L.", "-lsample", "-o", "dynamic")
		for _, program := range []string{"pie", "dynamic"} {
			if got := testenv.Run(t, dir, filepath.Join(dir, program)); got != "abc main yz" {
				t.Errorf("%s with %s printed %q", program, object, got)
			}
		}
	}
}

// meaning lists an object's sections with their contents, and its global symbols.
func meaning(t *testing.T, path string) []string {
	t.Helper()
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	var facts []string
	for _, s := range f.Sections {
		if s.Flags&elf.SHF_ALLOC != 0 && s.Size > 0 && s.Name != ".eh_frame" && s.Name != ".note.gnu.property" {
			data, _ := s.Data() // a section of zeros has none
			facts = append(facts, fmt.Sprintf("%s %v %v align %d size %d %x",
				s.Name, s.Type, s.Flags, s.Addralign, s.Size, data))
		}
	}
	symbols, err := f.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range symbols {
		if elf.ST_BIND(s.Info) != elf.STB_LOCAL && s.Name != "_GLOBAL_OFFSET_TABLE_" {
			section := s.Section.String()
			if int(s.Section) < len(f.Sections) {
				section = f.Sections[s.Section].Name
			}
			facts = append(facts, fmt.Sprintf("%q info %#x other %d at %s+%d size %d",
				s.Name, s.Info, s.Other, section, s.Value, s.Size))
		}
	}
	return facts
}

func TestWritersAgree(t *testing.T) {
	dir := t.TempDir()
	objects(t, dir, sample())
	assembled, direct := meaning(t, filepath.Join(dir, "assembled.o")), meaning(t, filepath.Join(dir, "direct.o"))
	for _, fact := range slices.Concat(assembled, direct) {
		if !slices.Contains(assembled, fact) || !slices.Contains(direct, fact) {
			t.Errorf("only one object (assembled: %v) has %s", slices.Contains(assembled, fact), fact)
		}
		if strings.HasPrefix(fact, `"unused"`) {
			t.Error("an unused declaration was written")
		}
	}
}

// Linking an object with itself succeeds only if its groups are right.
func TestManyGroups(t *testing.T) {
	const count = 22000 // a group, code and relocations each: past the 65,280 sections of a plain header
	var f File
	last := f.Add(Symbol{Name: "getpid"})
	for i := range count {
		name := fmt.Sprint("f", i)
		last = addFunction(&f, Symbol{Name: name, Comdat: name}, PLT32, last)
	}
	dir := t.TempDir()
	var object bytes.Buffer
	if err := WriteELF(&object, &f); err != nil {
		t.Fatal(err)
	}
	main := fmt.Sprintf("int getpid(void), f%d(void);\nint main(void) { return f%[1]d() != getpid(); }\n", count-1)
	for name, content := range map[string][]byte{"many.o": object.Bytes(), "main.c": []byte(main)} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Run(t, dir, testenv.CC(t), "main.c", "many.o", "many.o", "-o", "main")
	testenv.Run(t, dir, filepath.Join(dir, "main"))
}

func TestRefusals(t *testing.T) {
	for want, s := range map[string]Symbol{
		"zero byte":    {Name: "a\x00b", Defined: true},
		"cannot spell": {Name: "a\nb", Defined: true},
		"not lead to":  {Name: "loop", Kind: Alias, Defined: true, Target: 1},
	} {
		var f File
		f.Add(s)
		if err := WriteAssembly(io.Discard, &f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", s.Name, err, want)
		}
	}
}
