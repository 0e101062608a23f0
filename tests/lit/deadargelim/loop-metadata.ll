; RUN: optpy -passes='deadargelim,print<loops>' -disable-output %s 2>&1 | FileCheck %s
; A call that changes its signature leaves the loop around it parallel.

declare i32 @personality(...)

define internal { i32, i32 } @work(ptr %p, i32 %unused) {
  store i32 0, ptr %p
  ret { i32, i32 } zeroinitializer
}

; CHECK-LABEL: 'grouped'
; CHECK-NEXT: Parallel Loop
define void @grouped(ptr %p, i1 %again) {
  br label %loop
loop:
  call { i32, i32 } @work(ptr %p, i32 0), !llvm.access.group !2
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; The invoke is the latch, until its edge is split to rebuild the result.
; CHECK-LABEL: 'old_form'
; CHECK-NEXT: Parallel Loop {{.*}}_crit_edge<latch>
define i32 @old_form(ptr %p) personality ptr @personality {
entry:
  br label %loop
loop:
  %pair = invoke { i32, i32 } @work(ptr %p, i32 0)
          to label %loop unwind label %done, !llvm.loop !3, !llvm.mem.parallel_loop_access !3
done:
  landingpad i32 cleanup
  ret i32 0
unreached:
  %second = extractvalue { i32, i32 } %pair, 1
  ret i32 %second
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.parallel_accesses", !2}
!2 = distinct !{}
!3 = distinct !{!3}
