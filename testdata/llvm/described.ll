; Three loads, as a Fault names them: at a line of C, at one that LLVM has inlined, and at none.

define i32 @own(ptr %p) !dbg !4 {
  %x = load i32, ptr %p, !dbg !10
  ret i32 %x, !dbg !10
}

define i32 @inlined(ptr %p) !dbg !5 {
  %x = load i32, ptr %p, !dbg !11
  ret i32 %x, !dbg !12
}

define i32 @unknown(ptr %p) !dbg !6 {
  %x = load i32, ptr %p, !dbg !13
  ret i32 %x, !dbg !13
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "row.c", directory: "/src")
!2 = !DIFile(filename: "at.h", directory: "/src")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "own", file: !1, line: 2, type: !9, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "inlined", file: !1, line: 5, type: !9, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DISubprogram(name: "unknown", file: !1, line: 8, type: !9, spFlags: DISPFlagDefinition, unit: !0)
!7 = distinct !DISubprogram(name: "at", file: !2, line: 10, type: !9, spFlags: DISPFlagDefinition, unit: !0)
!8 = distinct !DILexicalBlock(scope: !7, file: !2, line: 11)
!9 = !DISubroutineType(types: !{})
!10 = !DILocation(line: 3, scope: !4)
!11 = !DILocation(line: 12, scope: !8, inlinedAt: !12)
!12 = !DILocation(line: 6, scope: !5)
!13 = !DILocation(line: 0, scope: !6)
