; Erasing a call does not count as taking its callee's address, with remarks or without.
; RUN: optpy -aggressive -deadargelim %s | FileCheck %s
; RUN: optpy -aggressive -deadargelim -pass-remarks-missed=deadargelim %s | FileCheck %s

define void @ignores(i32 %unused) {
  ret void
}

define internal void @pure(i32 %a) nounwind willreturn memory(none) {
  call void @ignores(i32 %a)
  ret void
}

; CHECK: define internal void @loses_call() {
; CHECK-NEXT: ret void
define internal void @loses_call(i32 %x) {
  call void @pure(i32 %x)
  ret void
}

; CHECK: call void @pure(i32 %y)
define void @main(i32 %y) {
  call void @loses_call(i32 %y)
  call void @pure(i32 %y)
  ret void
}
