; RUN: optpy -disable-output -passes='print<loop-attributes>' %s 2>&1 | FileCheck %s
; RUN: optpy -disable-output -passes='annotate-loops<parallel;set=unroll.count:2>,print<loop-attributes>' %s 2>&1 | FileCheck %s --check-prefix=EDITED

; CHECK:      Loops of @nest:
; CHECK-NEXT:   loop %outer at nest.c:2:3
; CHECK-NEXT:     llvm.loop.unroll.count: 4
; CHECK-NEXT:     llvm.loop.vectorize.enable: true
; CHECK-NEXT:     llvm.loop.parallel_accesses: group 1
; CHECK-NEXT:     not parallel: `store i32 1, ptr %p{{.*}}` at nest.c:5:7 is not covered
; CHECK-NEXT:     loop %inner at nest.c:4:9
; CHECK-NEXT:       llvm.loop.parallel_accesses: group 1
; CHECK-NEXT:       {{^ *}}parallel

; An edit keeps the location and the other attributes, and extends the list of groups.
; EDITED:      loop %outer at nest.c:2:3
; EDITED-NEXT:   llvm.loop.unroll.count: 2
; EDITED-NEXT:   llvm.loop.vectorize.enable: true
; EDITED-NEXT:   llvm.loop.parallel_accesses: group 1, group 2
; EDITED-NEXT:   {{^ *}}parallel
define void @nest(ptr %p, i1 %c) !dbg !12 {
entry:
  br label %outer
outer:
  br label %inner
inner:
  store i32 0, ptr %p, !llvm.access.group !2, !dbg !DILocation(line: 4, column: 9, scope: !12)
  br i1 %c, label %inner, label %latch, !llvm.loop !0
latch:
  store i32 1, ptr %p, !dbg !DILocation(line: 5, column: 7, scope: !12)
  store i32 2, ptr %p
  br i1 %c, label %outer, label %done, !llvm.loop !3
done:
  ret void
}

; CHECK:      Loops of @unmarked:
; CHECK-NEXT:   loop %bare
; CHECK-NEXT:     not parallel: it has no loop ID
; CHECK-NEXT:   loop %head
; CHECK-NEXT:     not parallel: its latches disagree
define void @unmarked(i1 %c) {
  br label %bare
bare:
  br i1 %c, label %bare, label %head
head:
  br i1 %c, label %head, label %second, !llvm.loop !0
second:
  br label %head
}

; The runtime may read through a marked argument, whatever the callee says.
; CHECK:      Loops of @marked:
; CHECK:        not parallel: `call void @pure({{.*}}%p)` is not covered
define void @marked(ptr %p) {
  br label %loop
loop:
  call void @pure(ptr "liveoncall" %p)
  br label %loop, !llvm.loop !0
}

declare void @pure(ptr) memory(none)

!llvm.dbg.cu = !{!10}
!llvm.module.flags = !{!13}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.parallel_accesses", !2}
!2 = distinct !{}
!3 = distinct !{!3, !DILocation(line: 2, column: 3, scope: !12), !4, !5, !1}
!4 = !{!"llvm.loop.unroll.count", i32 4}
!5 = !{!"llvm.loop.vectorize.enable", i1 true}
!10 = distinct !DICompileUnit(language: DW_LANG_C11, file: !11, emissionKind: LineTablesOnly)
!11 = !DIFile(filename: "nest.c", directory: "/")
!12 = distinct !DISubprogram(name: "nest", file: !11, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !10)
!13 = !{i32 2, !"Debug Info Version", i32 3}
