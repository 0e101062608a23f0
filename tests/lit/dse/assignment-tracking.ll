; RUN: optpy -dse %s | FileCheck %s
; The memset loses bytes 16 to 32 of the variable. A second record says that memory lacks them.

; CHECK: (ptr align 8 %from, i8 0, i64 8, i1 false), !DIAssignID
; CHECK-NEXT: #dbg_assign(i8 0, {{.*}}fragment, 64, 192), {{.*}}, ptr %from,
; CHECK-NEXT: #dbg_assign(i8 0, {{.*}}fragment, 128, 128), {{.*}}, ptr poison,
define void @f(ptr %p) !dbg !3 {
  %from = getelementptr i8, ptr %p, i64 8
  call void @llvm.memset.p0.i64(ptr align 8 %from, i8 0, i64 24, i1 false), !DIAssignID !6
    #dbg_assign(i8 0, !5, !DIExpression(DW_OP_LLVM_fragment, 64, 192), !6, ptr %from, !DIExpression(), !4)
  %rest = getelementptr i8, ptr %p, i64 16
  store i128 1, ptr %rest
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocalVariable(name: "v", scope: !3, type: !DIBasicType(name: "big", size: 256))
!6 = distinct !DIAssignID()
