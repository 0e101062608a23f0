; RUN: optpy -S -strip-debug %s | FileCheck %s
; RUN: optpy -S -passes=strip-debug %s | not grep -E '!DI|dbg|gcov|heapallocsite'

; CHECK: @g = global i32 0, !type
@g = global i32 0, !dbg !10, !type !14

declare ptr @make()

; CHECK: define void @f(i1 %c) #0 {
; CHECK: store i32 1, ptr %p, align 4, !nontemporal
; CHECK: br i1 %c, label %first, label %second{{$}}
; CHECK: br i1 %c, label %second, label %end, !llvm.loop [[LOOP:![0-9]+]]
; CHECK: !"Debug Info Version"
; CHECK: [[LOOP]] = distinct !{[[LOOP]], [[FOLLOWUP:![0-9]+]]}
; CHECK: [[FOLLOWUP]] = !{!"llvm.loop.unroll.followup_all", [[DISABLE:![0-9]+]]}
; CHECK: [[DISABLE]] = !{!"llvm.loop.unroll.disable"}
define void @f(i1 %c) noinline optnone !dbg !3 {
  %p = call ptr @make(), !dbg !4, !heapallocsite !6
  store i32 1, ptr %p, !dbg !4, !nontemporal !13, !DIAssignID !12
    #dbg_value(ptr %p, !5, !DIExpression(), !4)
  br label %first
first:
  br i1 %c, label %first, label %second, !llvm.loop !7
second:
  br i1 %c, label %second, label %end, !llvm.loop !8
end:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.gcov = !{!13}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocalVariable(name: "p", scope: !3)
!6 = !DIBasicType(name: "int", size: 32)
!7 = distinct !{!7, !4}
!8 = distinct !{!8, !4, !9}
!9 = !{!"llvm.loop.unroll.followup_all", !4, !15}
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "g", scope: !0, type: !6, isDefinition: true)
!12 = distinct !DIAssignID()
!13 = !{i32 1}
!14 = !{i64 0, !"t"}
!15 = !{!"llvm.loop.unroll.disable"}
