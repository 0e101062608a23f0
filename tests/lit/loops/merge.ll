; RUN: optpy -S -merge-loop-ids %s | FileCheck %s

; The order of attributes does not count, and follow-up IDs are compared by content.
; CHECK-LABEL: @equal(
; CHECK: label %b, !llvm.loop [[HINTS:![0-9]+]]
; CHECK: label %c, !llvm.loop [[HINTS]]
; CHECK: label %d, !llvm.loop [[FOLLOWED:![0-9]+]]
; CHECK: br label %d, !llvm.loop [[FOLLOWED]]
define void @equal(i1 %x) {
  br label %a
a:
  br i1 %x, label %a, label %b, !llvm.loop !0
b:
  br i1 %x, label %b, label %c, !llvm.loop !1
c:
  br i1 %x, label %c, label %d, !llvm.loop !2
d:
  br label %d, !llvm.loop !3
}

; CHECK-LABEL: @elsewhere(
; CHECK: !llvm.loop [[HINTS]]
define void @elsewhere() {
  br label %a
a:
  br label %a, !llvm.loop !4
}

!0 = distinct !{!0, !10, !11}
!1 = distinct !{!1, !11, !10}
!2 = distinct !{!2, !{!"llvm.loop.unroll.followup_all", !5}}
!3 = distinct !{!3, !{!"llvm.loop.unroll.followup_all", !6}}
!4 = distinct !{!4, !10, !11}
!5 = distinct !{!5, !10}
!6 = distinct !{!6, !10}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!"llvm.loop.unroll.count", i32 2}
; CHECK: [[HINTS]] = distinct !{[[HINTS]], !{{[0-9]+}}, !{{[0-9]+}}}
