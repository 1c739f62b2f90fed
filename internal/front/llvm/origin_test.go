package llvm_test

import (
	"slices"
	"strings"
	"testing"

	"pablo/internal/front/llvm"
)

const described = `@v = global i32 0, !dbg !1
define void @"odd name"() personality ptr null !dbg !3 {
  call void asm "nop !dbg !5", ""() ; !dbg !5
  invoke void @g()
          to label %a unwind label %b, !dbg !4
  switch i32 0, label %a [
    i32 1, label %b
  ], !dbg !5
  ret void, !dbg !99
}
define void @plain() {
  ret void
}
!0 = !DIFile(filename: "a\20b.c", directory: "/source")
!1 = !DIGlobalVariableExpression(var: !2, expr: !DIExpression())
!2 = distinct !DIGlobalVariable(name: "v", file: !0, line: 1)
!3 = distinct !DISubprogram(name: "f", file: !0, line: 2)
!4 = !DILocation(line: 3, column: 4, scope: !3)
!8 = !{i32 1}
!5 = !DILocation(line: 5, column: 6, scope: !6, inlinedAt: !4)
!6 = !DILexicalBlockFile(scope: !3, file: !7, discriminator: 0)
!7 = !DIFile(filename: "/include/c.h", directory: "/source")
`

func TestOrigins(t *testing.T) {
	within := func(file string, line, column int) llvm.Origin {
		return llvm.Origin{Function: "odd name", File: file, Line: line, Column: column}
	}
	origins, header := llvm.NewOrigins([]byte(described)), within("/source/a b.c", 2, 0)
	for line, want := range map[int]llvm.Origin{
		1: {File: "/source/a b.c", Line: 1},
		2: header, 3: header, 9: header,
		4:  within("/source/a b.c", 3, 4),
		6:  within("/include/c.h", 5, 6),
		12: {Function: "plain"},
		0:  {}, 14: {}, 1000: {},
	} {
		if got := origins.At(line); got != want {
			t.Errorf("line %d comes from %v, and not %v", line, got, want)
		}
	}
	inlined := []llvm.Origin{{File: "/include/c.h", Line: 5, Column: 6}, {File: "/source/a b.c", Line: 3, Column: 4}}
	if got := origins.Places(6); !slices.Equal(got, inlined) {
		t.Errorf("an inlined instruction has the places %v", got)
	}
	cyclic := strings.Replace(described, "inlinedAt: !4", "inlinedAt: !5", 1)
	if got := llvm.FindOrigin([]byte(cyclic), 6); got.Line != 5 {
		t.Errorf("an instruction that is inlined at itself comes from %v", got)
	}
	if got := origins.Exactly(3); got.File != "" {
		t.Errorf("an instruction with no place comes from %v", got)
	}
}
