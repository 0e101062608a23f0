; RUN: optpy -S %s > %t.before
; RUN: optpy -S -merge-loop-ids %s > %t.after
; RUN: diff %t.before %t.after

define void @other_groups(i1 %x) {
  br label %a
a:
  br i1 %x, label %a, label %b, !llvm.loop !0
b:
  br label %b, !llvm.loop !1
}

; With the inner loop's ID, the outer loop would be parallel.
define void @old_form(ptr %p, i1 %x) {
  br label %outer
outer:
  br label %inner
inner:
  store i32 0, ptr %p, !llvm.mem.parallel_loop_access !2
  br i1 %x, label %inner, label %latch, !llvm.loop !2
latch:
  br label %outer, !llvm.loop !3
}

define void @latches_disagree(i1 %x) {
  br label %head
head:
  br i1 %x, label %head, label %second, !llvm.loop !4
second:
  br label %head, !llvm.loop !5
}

define void @other_lines(i1 %x) !dbg !22 {
  br label %a
a:
  br i1 %x, label %a, label %b, !llvm.loop !6
b:
  br label %b, !llvm.loop !7
}

; LLVM reads the first of two attributes with one name.
define void @other_first(i1 %x) {
  br label %a
a:
  br i1 %x, label %a, label %b, !llvm.loop !8
b:
  br label %b, !llvm.loop !9
}

!llvm.dbg.cu = !{!20}
!llvm.module.flags = !{!23}

!0 = distinct !{!0, !{!"llvm.loop.parallel_accesses", !10}}
!1 = distinct !{!1, !{!"llvm.loop.parallel_accesses", !11}}
!2 = distinct !{!2}
!3 = distinct !{!3}
!4 = distinct !{!4, !12}
!5 = distinct !{!5, !12}
!6 = distinct !{!6, !DILocation(line: 2, scope: !22), !12}
!7 = distinct !{!7, !DILocation(line: 3, scope: !22), !12}
!8 = distinct !{!8, !13, !14}
!9 = distinct !{!9, !14, !13}
!10 = distinct !{}
!11 = distinct !{}
!12 = !{!"llvm.loop.mustprogress"}
!13 = !{!"llvm.loop.unroll.count", i32 2}
!14 = !{!"llvm.loop.unroll.count", i32 4}
!20 = distinct !DICompileUnit(language: DW_LANG_C11, file: !21, emissionKind: LineTablesOnly)
!21 = !DIFile(filename: "lines.c", directory: "/")
!22 = distinct !DISubprogram(name: "other_lines", file: !21, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !20)
!23 = !{i32 2, !"Debug Info Version", i32 3}
