; RUN: optpy -dce %s | FileCheck %s --check-prefix=OLD
; RUN: sed 's/i32\*/ptr/; s/version 14/version 16/' %s | optpy -dce -output-syntax=input | FileCheck %s --check-prefix=OLD
; RUN: sed 's/i32\*/ptr/; s/version 14/version 17/' %s | optpy -dce -output-syntax=input | FileCheck %s --check-prefix=NEW
; RUN: optpy -dce -output-syntax=current %s | FileCheck %s --check-prefix=NEW
; Before LLVM 17 a comparison makes an expression invalid, and the module loses all its debug info.

; OLD: metadata i1 poison, metadata !5, metadata !DIExpression())
; OLD: DW_OP_plus_uconst, 1
; NEW: DW_OP_consts, 10, DW_OP_lt
define i32 @f(i32 %x, i32* %p) !dbg !3 {
  %small = icmp slt i32 %x, 10
  call void @llvm.dbg.value(metadata i1 %small, metadata !5, metadata !DIExpression()), !dbg !7
  %next = add i32 %x, 1
  call void @llvm.dbg.value(metadata i32 %next, metadata !8, metadata !DIExpression()), !dbg !7
  ret i32 %x
}
declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, producer: "clang version 14.0.6", emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "small", scope: !3, file: !1, type: !6)
!6 = !DIBasicType(name: "_Bool", size: 8, encoding: DW_ATE_boolean)
!7 = !DILocation(line: 1, scope: !3)
!8 = !DILocalVariable(name: "next", scope: !3, file: !1)
