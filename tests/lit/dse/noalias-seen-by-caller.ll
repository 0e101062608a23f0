; RUN: optpy -dse %s | FileCheck %s
; `noalias` says nothing of what the caller does once control is back there.

declare void @longjmp(ptr, i32) noreturn nounwind
declare void @may_jump() nounwind
declare void @returns() nounwind willreturn
declare void @fill(ptr initializes((0, 4)) captures(none)) nounwind
declare i8 @llvm.coro.suspend(token, i1)

; CHECK-LABEL: @suspends(
; CHECK-NEXT: store i32 1
define void @suspends(ptr noalias %p) presplitcoroutine {
  store i32 1, ptr %p
  call i8 @llvm.coro.suspend(token none, i1 false)
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @jumps(
; CHECK-NEXT: store i32 1
define void @jumps(ptr noalias %p) {
  store i32 1, ptr %p
  call void @may_jump()
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @jumps_before_initializing(
; CHECK-NEXT: store i32 1
define void @jumps_before_initializing(ptr noalias %p) {
  store i32 1, ptr %p
  call void @fill(ptr %p)
  ret void
}

; CHECK-LABEL: @does_not_jump(
; CHECK-NEXT: call void @returns
define void @does_not_jump(ptr noalias %p) {
  store i32 1, ptr %p
  call void @returns()
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @result_is_lost(
; CHECK-NEXT: call void @may_jump
define void @result_is_lost(ptr noalias sret(i32) %p) {
  store i32 1, ptr %p
  call void @may_jump()
  store i32 2, ptr %p
  ret void
}
