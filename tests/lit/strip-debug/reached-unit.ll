; The verifier wants each compile unit that is left to be listed.
; RUN: optpy -S -strip-debug %s | FileCheck %s

; CHECK: !llvm.dbg.cu = !{[[UNIT:![0-9]+]]}
; CHECK: [[UNIT]] = distinct !DICompileUnit(language: DW_LANG_C99
; CHECK-NOT: DICompileUnit
!notes = !{!4}
!llvm.dbg.cu = !{!0, !1}
!llvm.module.flags = !{!3}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2)
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2)
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
