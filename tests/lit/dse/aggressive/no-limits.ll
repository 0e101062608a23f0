; RUN: optpy -dse -aggressive -dse-memoryssa-scanlimit=0 -dse-memoryssa-walklimit=0 -dse-memoryssa-defs-per-block-limit=0 -capture-tracking-max-uses-to-explore=0 %s | FileCheck %s
; The limits of the plain search do not decide what goes. The escape still counts.

declare void @unknown()
declare void @use(ptr)

; CHECK-LABEL: @f(
; CHECK-NOT: store i32 1
; CHECK: store i32 2
; CHECK: store i32 3
; CHECK-NOT: store i32 4
define void @f() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @unknown()
  store i32 2, ptr %a
  call void @use(ptr %a)
  store i32 3, ptr %a
  call void @unknown()
  store i32 4, ptr %a
  ret void
}

; The loaded pointer cannot be %a, which never escapes, however many uses that has.
; CHECK-LABEL: @many_uses(
; CHECK-NOT: store i32 1
; CHECK: store i32 %v
define void @many_uses(ptr %slot) {
  %a = alloca i32
  %p = load ptr, ptr %slot
  store i32 1, ptr %p
  %v = load i32, ptr %a
  store i32 %v, ptr %p
  ret void
}
