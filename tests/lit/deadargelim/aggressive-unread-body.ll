; Nothing else makes the pass read these bodies, and it must still erase the lines in them.
; RUN: optpy -passes='deadargelim<aggressive>' %s | FileCheck %s

; CHECK-LABEL: define internal void @callee() {
; CHECK-NEXT: ret void
define internal i32 @callee(i32 %0) {
  %2 = udiv i32 1, %0
  ret i32 %2
}

; CHECK-LABEL: define void @caller(i32 %0) {
; CHECK-NEXT: call void @callee()
; CHECK-NEXT: ret void
define void @caller(i32 %0) {
  %2 = call i32 @callee(i32 %0)
  %3 = udiv i32 1, %2
  ret void
}
