; RUN: optpy -dse %s | FileCheck %s
; A narrow constant store may not be folded into an earlier wide one when it is
; volatile (their number must not change) or a release (it synchronizes).
target datalayout = "e"

; CHECK-LABEL: define void @ring_bell(
; CHECK: store volatile i8 9, ptr %reg
define void @ring_bell(ptr %reg) {
  store i64 0, ptr %reg, align 8
  store volatile i8 9, ptr %reg, align 8
  ret void
}

; CHECK-LABEL: define void @publish(
; CHECK: store atomic i16 1, ptr %word release
define void @publish(ptr %word) {
  store i64 0, ptr %word, align 8
  store atomic i16 1, ptr %word release, align 8
  ret void
}
