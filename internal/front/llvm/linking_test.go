package llvm_test

import (
	"fmt"
	"strings"
	"testing"

	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

func mustRead(t *testing.T, source string) *module.Module {
	t.Helper()
	m, err := read(t, source)
	if err != nil {
		t.Fatalf("%s\n%v", source, err)
	}
	return m
}

func withFlag(name string, value int) string {
	return fmt.Sprintf("\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, !%q, i32 %d}", name, value)
}

func TestSymbolFacts(t *testing.T) {
	pic, pie, medium := withFlag("PIC Level", 2), withFlag("PIE Level", 2), withFlag("Code Model", 3)
	interposed := withFlag("SemanticInterposition", 1)
	const pragma = ` "bss-section"="b" "data-section"="d" "rodata-section"="r" "relro-section"="o"`
	model := func(s obj.Symbol) any { return s.Model }
	large := func(s obj.Symbol) any { return s.Large }
	preemptible := func(s obj.Symbol) any { return s.Preemptible }
	retained := func(s obj.Symbol) any { return s.Retained }
	section := func(s obj.Symbol) any { return fmt.Sprint(s.Section, " ", s.ZeroFill) }
	for _, c := range []struct {
		source string
		fact   func(obj.Symbol) any
		want   any
	}{
		{"@g = thread_local global i8 0", model, obj.GeneralDynamic},
		{"@g = external thread_local(localdynamic) global i8" + pic, model, obj.LocalDynamic},
		{"@g = internal thread_local global i8 0" + pic, model, obj.LocalDynamic},
		{"@g = internal thread_local(initialexec) global i8 0" + pic, model, obj.InitialExec},
		{"@g = dso_local thread_local global i8 0" + pie, model, obj.InitialExec},
		{"@g = thread_local(localexec) global i8 0" + pie, model, obj.LocalExec},
		{"@g = global [65536 x i8] undef" + medium, large, false},
		{"@g = global [65537 x i8] undef" + medium, large, true},
		{"@g = global [65537 x i8] undef", large, false},
		{"@g = external global [0 x i8]" + medium, large, true},
		{"@g = thread_local global [65537 x i8] undef" + medium, large, false},
		{`@g = global [65537 x i8] undef, code_model "small"` + medium, large, false},
		{`@g = global [65537 x i8] undef, section "s"` + medium, large, false},
		{`@g = global i8 0, code_model "large"`, large, true},
		{`@g = global i8 0, section ".ldata.x"`, large, true},
		{`@g = global i8 0, section ".ldatax"`, large, false},
		{"define void @f() { ret void }" + interposed, preemptible, true},
		{"define void @f() { ret void }" + pic, preemptible, false},
		{"define dso_local void @f() { ret void }" + interposed, preemptible, false},
		{"@g = global i8 0\n@llvm.used = appending global [1 x ptr] [ptr @g]", retained, true},
		{"@g = global i8 0\n@llvm.compiler.used = appending global [1 x ptr] [ptr @g]", retained, false},
		{"@g = global i8 0" + pragma, section, "b true"},
		{"@g = global i8 1" + pragma, section, "d false"},
		{"@g = constant i8 0" + pragma, section, "r false"},
		{"@g = constant ptr @g" + pragma, section, "o false"},
		{"@g = thread_local global i8 0" + pragma, section, " false"},
	} {
		if got := c.fact(mustRead(t, c.source).Symbols[1]); got != c.want {
			t.Errorf("%s\ngives %v, want %v", c.source, got, c.want)
		}
	}
}

func TestArraysInFrames(t *testing.T) {
	for allocated, want := range map[string]string{
		"i64": "false 0", "[9 x i8]": "true 9", "[9 x i32]": "true 0", "[2 x [9 x i8]]": "true 0",
		"{i32, {[3 x i8], [7 x i8]}}": "true 7", "i32, i64 10": "true 10",
	} {
		m := mustRead(t, "define ptr @f() { %p = alloca "+allocated+" ret ptr %p }")
		if local := m.Functions[0].Graph.Locals[0]; fmt.Sprint(local.HasArray, local.ByteArray) != want {
			t.Errorf("alloca %s gives %+v, want %s", allocated, local, want)
		}
	}
}

func TestAcceptedRequests(t *testing.T) {
	for _, source := range []string{
		"declare void @__asan_init()\ndefine void @f() sanitize_address { ret void }",
		`define void @f() noimplicitfloat "target-features"="-sse,-sse2" { ret void }`,
		`declare void @f() "zero-call-used-regs"="all" "target-features"="+retpoline"`,
		"declare preserve_mostcc void @d()\ndefine void @f() { call preserve_mostcc void @d() ret void }",
		"!llvm.linker.options = !{}",
		`target triple = "x86_64-unknown-freebsd14.0"`,
		`target datalayout = "e-p:64:64:64-i1:8:8-i64:64:64-a0:0:64-s0:64:64-f80:128:128-n8:16:32:64-S128"`,
	} {
		mustRead(t, source)
	}
}

func TestLineEnds(t *testing.T) {
	sources, _ := faults(t)
	for _, source := range sources {
		_, want := read(t, source)
		for _, end := range []string{"\r", "\r\n"} {
			if strings.Count(source, `"`)%2 != 0 {
				continue
			}
			if _, got := read(t, strings.ReplaceAll(source, "\n", end)); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("with %q: %v\nwant %v", end, got, want)
			}
		}
	}
	m := mustRead(t, "; a \"comment\r@g = global [1 x i8] c\"\r\"\r")
	if got := string(m.Symbols[1].Chunks[0].Bytes); got != "\r" {
		t.Errorf("a carriage return in a string became %q", got)
	}
}
