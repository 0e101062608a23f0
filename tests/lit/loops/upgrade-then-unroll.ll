; REQUIRES: opt-22
; RUN: opt-22 -S -passes=loop-unroll %s | optpy -disable-output -passes='print<loops>' 2>&1 | FileCheck %s --check-prefix=LOST
; RUN: optpy -S -upgrade-loop-md %s | opt-22 -disable-output -passes='loop-unroll,print<loops>' 2>&1 | FileCheck %s

; Unrolling gives the loop a new ID, which only access groups survive.
; LOST:  {{^}}Loop at depth 1
; CHECK: {{^}}Parallel Loop at depth 1
define void @fill(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %i, ptr %at, !llvm.mem.parallel_loop_access !0
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, 1024
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 2}}
