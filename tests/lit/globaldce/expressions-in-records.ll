; RUN: optpy -globaldce %s | FileCheck %s

; An expression that only debug records name goes, although its global stays.

@array = global [4 x i32] zeroinitializer

; CHECK: define void @f(
define void @f(i32 %i) !dbg !3 {
; CHECK-NEXT: #dbg_value(ptr @array,
  #dbg_value(ptr @array, !4, !DIExpression(), !5)
; CHECK-NEXT: #dbg_value(ptr poison,
  #dbg_value(ptr getelementptr (i8, ptr @array, i64 4), !4, !DIExpression(), !5)
; CHECK-NEXT: #dbg_value(!DIArgList(ptr poison, i32 %i),
  #dbg_value(!DIArgList(ptr getelementptr (i8, ptr @array, i64 4), i32 %i), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !5)
; CHECK-NEXT: #dbg_value(ptr getelementptr (i8, ptr @array, i64 8),
  #dbg_value(ptr getelementptr (i8, ptr @array, i64 8), !4, !DIExpression(), !5)
; CHECK-NEXT: #dbg_value(ptr inttoptr (i64 8 to ptr),
  #dbg_value(ptr inttoptr (i64 8 to ptr), !4, !DIExpression(), !5)
  ret void
}

define ptr @user() {
  ret ptr getelementptr (i8, ptr @array, i64 8)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "a.c", directory: "")
!3 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "p", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
