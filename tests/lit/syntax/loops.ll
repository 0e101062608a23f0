; RUN: optpy -passes='annotate-loops<parallel;set=unroll.count:2>' %s | FileCheck %s

declare void @llvm.lifetime.start.p0i8(i64, i8* nocapture)

; CHECK: call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes), !llvm.access.group [[GROUP:![0-9]+]]
; CHECK-NEXT: store float 0.0, float* %p, !note !{}, !llvm.access.group [[GROUP]]
; CHECK-NEXT: br i1 %again, label %loop, label %done, !llvm.loop [[LOOP:![0-9]+]]
; CHECK: !8 = !{!"llvm.loop.mustprogress"}
; CHECK: [[LOOP]] = distinct !{[[LOOP]], !8,
define void @f(float* %p, i1 %again) {
  %slot = alloca i32
  %bytes = bitcast i32* %slot to i8*
  br label %loop
loop:
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  store float 0.0, float* %p, !note !{}
  br i1 %again, label %loop, label %done, !llvm.loop !7
done:
  ret void
}

!7 = distinct !{!7, !8}
!8 = !{!"llvm.loop.mustprogress"}
