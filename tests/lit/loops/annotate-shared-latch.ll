; RUN: optpy -S -passes='annotate-loops<header=outer;set=llvm.loop.unroll.disable>' %s | FileCheck %s

; One switch closes both loops, and has two edges to the outer header. Those get a block of their
; own, so the inner loop keeps its node.
; CHECK:      %i = phi i32 [ 0, %entry ], [ %n, %outer.latch ]{{$}}
; CHECK:      switch i32 %n, label %inner [
; CHECK-NEXT:   i32 0, label %outer.latch
; CHECK-NEXT:   i32 1, label %outer.latch
; CHECK-NEXT: ], !llvm.loop !0
; CHECK:      outer.latch:
; CHECK-NEXT:   br label %outer, !llvm.loop !2
define void @f(i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %n, %inner ], [ %n, %inner ]
  br label %inner
inner:
  switch i32 %n, label %inner [ i32 0, label %outer
                                i32 1, label %outer ], !llvm.loop !0
}

; CHECK:      !0 = distinct !{!0, !1}
; CHECK-NEXT: !1 = !{!"llvm.loop.mustprogress"}
; CHECK-NEXT: !2 = distinct !{!2, !1, !3}
; CHECK-NEXT: !3 = !{!"llvm.loop.unroll.disable"}
!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}
