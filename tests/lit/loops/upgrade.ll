; RUN: optpy -S -upgrade-loop-md %s | FileCheck %s

; The inner store names both loops. The outer loop has a group already, and a second list that
; LLVM never read: merging that one in would promise more than the input did.
; CHECK-LABEL: @nest(
; CHECK:      store i32 0, ptr %p, align 4, !llvm.access.group [[BOTH:![0-9]+]]{{$}}
; CHECK-NEXT: br {{.*}} !llvm.loop [[INNER:![0-9]+]]
; CHECK:      store i32 1, ptr %p, align 4, !llvm.access.group [[HAD:![0-9]+]]{{$}}
; CHECK-NEXT: br {{.*}} !llvm.loop [[OUTER:![0-9]+]]
define void @nest(ptr %p, i1 %c) noinline optnone {
entry:
  br label %outer
outer:
  br label %inner
inner:
  store i32 0, ptr %p, !llvm.mem.parallel_loop_access !{!0, !1}
  br i1 %c, label %inner, label %latch, !llvm.loop !0
latch:
  store i32 1, ptr %p, !llvm.access.group !2
  br i1 %c, label %outer, label %done, !llvm.loop !1
done:
  ret void
}

; Two loops share an ID, and only the first is parallel. The second keeps its node.
; CHECK-LABEL: @shared(
; CHECK:      store i32 0, ptr %p, align 4, !llvm.access.group [[FIRST_GROUP:![0-9]+]]{{$}}
; CHECK-NEXT: br {{.*}} !llvm.loop [[FIRST:![0-9]+]]
; CHECK:      store i32 1, ptr %p, align 4{{$}}
; CHECK-NEXT: br {{.*}} !llvm.loop [[SECOND:![0-9]+]]
define void @shared(ptr %p, i1 %c) {
  br label %first
first:
  store i32 0, ptr %p, !llvm.mem.parallel_loop_access !4
  br i1 %c, label %first, label %second, !llvm.loop !4
second:
  store i32 1, ptr %p
  br label %second, !llvm.loop !4
}

; CHECK:      [[BOTH]] = !{[[A:![0-9]+]], [[B:![0-9]+]]}
; CHECK:      [[INNER]] = distinct !{[[INNER]], [[HINT:![0-9]+]], [[INNER_LIST:![0-9]+]]}
; CHECK-NEXT: [[HINT]] = !{!"llvm.loop.mustprogress"}
; CHECK-NEXT: [[INNER_LIST]] = !{!"llvm.loop.parallel_accesses", [[A]]}
; CHECK:      [[OUTER]] = distinct !{[[OUTER]], [[OUTER_LIST:![0-9]+]]}
; CHECK-NEXT: [[OUTER_LIST]] = !{!"llvm.loop.parallel_accesses", [[HAD]], [[B]]}
; CHECK:      [[FIRST]] = distinct !{[[FIRST]], [[FIRST_LIST:![0-9]+]]}
; CHECK-NEXT: [[FIRST_LIST]] = !{!"llvm.loop.parallel_accesses", [[FIRST_GROUP]]}
; CHECK-NEXT: [[SECOND]] = distinct !{[[SECOND]]}
!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}
!1 = distinct !{!1, !{!"llvm.loop.parallel_accesses", !2}, !{!"llvm.loop.parallel_accesses", !3}}
!2 = distinct !{}
!3 = distinct !{}
!4 = distinct !{!4}
