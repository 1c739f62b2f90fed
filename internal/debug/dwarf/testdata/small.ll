; Every kind of node, for the tests that spoil them.
@count = global i32 1, !dbg !10

define i32 @outer(i32 %x) !dbg !20 {
  %slot = alloca i32
    #dbg_declare(ptr %slot, !23, !DIExpression(), !25)
  store i32 %x, ptr %slot
  br label %again

again:
    #dbg_label(!24, !25)
  %y = call i32 @inner(i32 %x), !dbg !25
    #dbg_value(i32 %y, !33, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value, DW_OP_LLVM_fragment, 0, 32), !26)
  store volatile i32 %y, ptr @count, !dbg !26
  switch i32 %y, label %done [
    i32 1, label %again
  ], !dbg !27

done:
  ret i32 %y, !dbg !DILocation(line: 9, scope: !20)
}

define internal i32 @inner(i32 %x) alwaysinline !dbg !30 {
    #dbg_value(i32 %x, !32, !DIExpression(), !34)
  %y = load volatile i32, ptr @count, !dbg !34
  ret i32 %y, !dbg !34
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug, enums: !{!6}, globals: !{!10}, imports: !{!13}, macros: !{!14})
!1 = !DIFile(filename: "small.cpp", directory: "/source", checksumkind: CSK_MD5, checksum: "00112233445566778899aabbccddeeff")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DIDerivedType(tag: DW_TAG_typedef, name: "number", scope: !12, baseType: !3)
!5 = !DISubroutineType(types: !{!3, !4})
!6 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "sign", size: 32, baseType: !3, elements: !{!7})
!7 = !DIEnumerator(name: "minus", value: -1)
!8 = !DICompositeType(tag: DW_TAG_structure_type, name: "pair", size: 64, elements: !{!9, !16, !19}, templateParams: !{!18})
!9 = !DIDerivedType(tag: DW_TAG_member, name: "first", scope: !8, baseType: !17, size: 32)
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "count", scope: !8, file: !1, line: 1, type: !4, declaration: !16)
!12 = !DINamespace(name: "space", scope: null)
!13 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !12)
!14 = !DIMacroFile(file: !1, nodes: !{!15})
!15 = !DIMacro(type: DW_MACINFO_define, line: 2, name: "LIMIT", value: "4")
!16 = !DIDerivedType(tag: DW_TAG_variable, name: "count", scope: !8, baseType: !3, flags: DIFlagStaticMember, extraData: i32 -3)
!17 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, size: 32, elements: !{!DISubrange(count: 1)})
!18 = !DITemplateValueParameter(name: "N", type: !3, value: i32 2)
!19 = !DICompositeType(tag: DW_TAG_variant_part, scope: !8, elements: !{!9}, discriminator: !9)
!20 = distinct !DISubprogram(name: "outer", scope: !12, file: !1, line: 5, type: !5, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!23})
!21 = distinct !DILexicalBlock(scope: !20, file: !1, line: 6)
!22 = !DILexicalBlockFile(scope: !21, file: !1, discriminator: 0)
!23 = !DILocalVariable(name: "x", arg: 1, scope: !20, file: !1, line: 5, type: !4)
!24 = !DILabel(scope: !20, name: "again", file: !1, line: 6)
!25 = !DILocation(line: 6, column: 3, scope: !22)
!26 = !DILocation(line: 3, column: 4, scope: !31, inlinedAt: !25)
!27 = !DILocation(
  scope: !21, ; in any order, and over lines
  line: 8)
!30 = distinct !DISubprogram(name: "inner", scope: !1, file: !1, line: 2, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!31 = distinct !DILexicalBlock(scope: !30, file: !1, line: 3)
!32 = !DILocalVariable(name: "x", arg: 1, scope: !30, file: !1, line: 2, type: !3)
!33 = !DILocalVariable(name: "p", scope: !31, file: !1, line: 3, type: !8)
!34 = !DILocation(line: 2, column: 9, scope: !30)
