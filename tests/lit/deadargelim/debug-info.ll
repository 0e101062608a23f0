; RUN: optpy -deadargelim %s | FileCheck %s
; A debugger must not show a value that was not passed, nor call through the source's prototype.

; CHECK-LABEL: define internal void @local() !dbg
; CHECK-NEXT: #dbg_value(i32 poison,
; CHECK-NEXT: ret void, !dbg
define internal i32 @local(i32 %x) !dbg !4 {
    #dbg_value(i32 %x, !5, !DIExpression(), !6)
  ret i32 0, !dbg !6
}

; CHECK-LABEL: define i32 @public(i32 %x) !dbg
; CHECK-NEXT: #dbg_value(i32 poison,
; CHECK-NEXT: call void @local(), !dbg
; CHECK-NEXT: #dbg_value(i32 poison,
define i32 @public(i32 %x) !dbg !7 {
    #dbg_value(i32 %x, !8, !DIExpression(), !9)
  %r = call i32 @local(i32 %x), !dbg !9
    #dbg_value(i32 %r, !8, !DIExpression(), !9)
  ret i32 0, !dbg !9
}

define void @main() {
  call i32 @public(i32 1)
  ret void
}

; CHECK: name: "local", {{.*}}type: [[NOCALL:![0-9]+]],
; CHECK: [[NOCALL]] = !DISubroutineType(cc: DW_CC_nocall, types:
; CHECK: name: "public", {{.*}}type: [[PLAIN:![0-9]+]],
; CHECK: [[PLAIN]] = !DISubroutineType(types:
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{!10, !10})
!4 = distinct !DISubprogram(name: "local", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "x", arg: 1, scope: !4, type: !10)
!6 = !DILocation(line: 1, scope: !4)
!7 = distinct !DISubprogram(name: "public", file: !1, line: 2, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!8 = !DILocalVariable(name: "x", arg: 1, scope: !7, type: !10)
!9 = !DILocation(line: 2, scope: !7)
!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
