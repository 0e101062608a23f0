; RUN: optpy -dse %s | FileCheck %s
; A call's scopes describe its own accesses, not those of a caller to which it jumps.

declare void @longjmp(ptr, i32) noreturn nounwind
declare void @may_jump() nounwind
declare void @returns() nounwind willreturn
declare void @capture(ptr)

; CHECK-LABEL: @jumps(
; CHECK-NEXT: call void @capture
; CHECK-NEXT: store i32 1
define void @jumps(ptr noalias %p) {
  call void @capture(ptr %p)
  store i32 1, ptr %p, !alias.scope !0
  call void @may_jump(), !noalias !0
  store i32 2, ptr %p, !alias.scope !0
  ret void
}

; CHECK-LABEL: @does_not_jump(
; CHECK-NEXT: call void @capture
; CHECK-NEXT: call void @returns
define void @does_not_jump(ptr noalias %p) {
  call void @capture(ptr %p)
  store i32 1, ptr %p, !alias.scope !0
  call void @returns(), !noalias !0
  store i32 2, ptr %p, !alias.scope !0
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
