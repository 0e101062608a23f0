; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s

@g = internal global i32 0

declare void @runtime(ptr "liveoncall")

; A runtime that follows the argument counts as reading every global.
; CHECK-LABEL: @f(
; CHECK: store i32 77
define void @f(ptr %p) {
  store i32 77, ptr @g
  call void @runtime(ptr %p)
  ret void
}
