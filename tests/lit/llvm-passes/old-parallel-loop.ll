; RUN: optpy -passes='loop-unroll,print<loops>' -disable-output %s 2>&1 | FileCheck %s

; Unrolling gives the loop a new ID, which the old form would not survive.
; CHECK: Parallel Loop at depth 1
define void @clear(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %at, !llvm.mem.parallel_loop_access !0
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, 1000
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 2}
