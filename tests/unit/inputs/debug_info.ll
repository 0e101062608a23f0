; Debug records of each kind, and the kinds of field that debug info has.
@only_described = internal global i32 0
@total = global i32 0, !dbg !10

define i32 @sum(i32 %a, i32 %b) !dbg !4 {
  %slot = alloca i32, !DIAssignID !9
    #dbg_assign(i32 poison, !7, !DIExpression(), !9, ptr %slot, !DIExpression(), !8)
    #dbg_declare(ptr %slot, !14, !DIExpression(), !8)
  %r = add i32 %a, %b, !dbg !8
    #dbg_value(i32 %r, !15, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), !8)
    #dbg_value(!DIArgList(i32 %a, i32 %r), !15, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_stack_value), !8)
    #dbg_value(ptr @only_described, !15, !DIExpression(DW_OP_deref), !8)
    #dbg_label(!16, !8)
  ret i32 %a, !dbg !8
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!kept = !{!12, !13, !17}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug, globals: !{!10})
!2 = !DIFile(filename: "sum.c", directory: "/src")
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "sum", file: !2, line: 2, type: !5, flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DISubroutineType(types: !{!3, null})
!7 = !DILocalVariable(name: "x", scope: !4, type: !3)
!8 = !DILocation(line: 3, column: 9, scope: !4)
!9 = distinct !DIAssignID()
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "total", file: !2, line: 1, type: !3, isDefinition: true)
!12 = !DITemplateValueParameter(name: "P", type: !3, value: ptr @only_described)
!13 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!3, null, !"s"})
!14 = !DILocalVariable(name: "y", scope: !4, type: !3)
!15 = !DILocalVariable(name: "z", scope: !4, type: !3)
!16 = !DILabel(scope: !4, name: "out", file: !2, line: 4)
!17 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, name: "T", value: !"list")
