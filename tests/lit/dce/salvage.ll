; RUN: optpy -dce %s | FileCheck %s
; A debug record that names an erased instruction computes it instead, where DWARF can.

; CHECK: #dbg_value(ptr %p, {{.*}} !DIExpression(DW_OP_plus_uconst, 12, DW_OP_stack_value)
; CHECK: #dbg_value(!DIArgList(i64 %x, i64 %y), {{.*}} !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_mul, DW_OP_stack_value)
; CHECK: #dbg_value(i32 %z, {{.*}} !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_LLVM_convert, 64, DW_ATE_signed, DW_OP_stack_value)
; CHECK: #dbg_value(i64 poison,
; CHECK-NEXT: ret void
define void @f(ptr %p, i64 %x, i64 %y, i32 %z) !dbg !3 {
  %a = getelementptr i32, ptr %p, i64 1
  %b = getelementptr i8, ptr %a, i64 8
    #dbg_value(ptr %b, !5, !DIExpression(), !4)
  %product = mul i64 %x, %y
    #dbg_value(i64 %product, !5, !DIExpression(), !4)
  %wide = sext i32 %z to i64
    #dbg_value(i64 %wide, !5, !DIExpression(), !4)
  %loaded = load i64, ptr %p
    #dbg_value(i64 %loaded, !5, !DIExpression(), !4)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocalVariable(name: "v", scope: !3, type: !DIBasicType(name: "long", size: 64))
