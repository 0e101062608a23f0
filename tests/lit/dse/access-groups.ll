; RUN: optpy -dse %s | FileCheck %s
; A store that does the work of two keeps only the groups that both had.

; CHECK-LABEL: @common(
; CHECK-NEXT: store i32 1, ptr %p, align 4, !llvm.access.group !0
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @common(ptr %p) {
  store i32 0, ptr %p, !llvm.access.group !2
  store i8 1, ptr %p, !llvm.access.group !0
  ret void
}

; CHECK-LABEL: @none(
; CHECK-NEXT: store i32 1, ptr %p, align 4{{$}}
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @none(ptr %p) {
  store i32 0, ptr %p, !llvm.access.group !0, !llvm.mem.parallel_loop_access !3
  store i8 1, ptr %p, !llvm.access.group !1
  ret void
}

; CHECK: !0 = distinct !{}
; CHECK-NOT: !1 =
!0 = distinct !{}
!1 = distinct !{}
!2 = !{!0, !1}
!3 = distinct !{!3}
