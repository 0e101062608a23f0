; RUN: %cleanup %s | FileCheck %s

define void @twice(ptr %p) {
; CHECK-LABEL: @twice(
; CHECK-NEXT: store i32 2
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}
