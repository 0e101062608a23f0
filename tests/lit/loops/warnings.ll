; RUN: optpy -disable-output -verify %s 2>&1 | FileCheck %s --check-prefix=VERIFY
; RUN: optpy -disable-output -upgrade-loop-md %s 2>&1 | FileCheck %s --check-prefix=UPGRADE
; RUN: optpy -S -upgrade-loop-md %s | FileCheck %s

; VERIFY:      warning: in @orphan: orphaned !llvm.mem.parallel_loop_access on `store i32 0{{.*}}` and 1 more: {{.*}} !0 (llvm.loop.unroll.enable)
; UPGRADE:     warning: in @orphan: orphaned {{.*}} !0 {{.*}} dropped
; UPGRADE-NOT: warning
; CHECK:       store i32 0, ptr %p, align 4{{$}}
; CHECK-NEXT:  store i32 1, ptr %p, align 4{{$}}
define void @orphan(ptr %p) {
  br label %loop
loop:
  store i32 0, ptr %p, !llvm.mem.parallel_loop_access !0
  store i32 1, ptr %p, !llvm.mem.parallel_loop_access !0
  br label %loop, !llvm.loop !2
}

; VERIFY-NEXT: warning: in @disagree: the latches of the loop at %head disagree about !llvm.loop{{.*}} %head has !2, %second has none
define void @disagree(i1 %c) {
  br label %head
head:
  br i1 %c, label %head, label %second, !llvm.loop !2
second:
  br label %head
}

; VERIFY-NOT: warning
define void @sound(ptr %p, i1 %c) {
  br label %head
head:
  store i32 0, ptr %p, !llvm.mem.parallel_loop_access !3
  br i1 %c, label %head, label %second, !llvm.loop !3
second:
  br label %head, !llvm.loop !3
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.enable"}
!2 = distinct !{!2}
!3 = distinct !{!3, !1}
