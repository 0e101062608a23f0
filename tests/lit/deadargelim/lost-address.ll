; RUN: optpy -deadargelim %s | FileCheck %s
; RUN: optpy -deadargelim -pass-remarks-output=%t %s | FileCheck %s
; Each relay has its address taken only by a value that this run removes. It keeps its signature
; until the next run, so its calls get poison, whether or not remarks made the pass parse it early.

define void @public(ptr %unused) {
  ret void
}

define internal ptr @local(ptr %unused) {
  ret ptr @returned_relay
}

define internal void @passed_relay(ptr %p) {
  call void @public(ptr %p)
  ret void
}

define internal void @returned_relay(ptr %p) {
  call void @public(ptr %p)
  ret void
}

define internal void @poisoned_relay(ptr %p) {
  call void @public(ptr %p)
  ret void
}

; CHECK-LABEL: define void @main(
; CHECK: call void @passed_relay(ptr poison)
; CHECK-NEXT: call void @returned_relay(ptr poison)
; CHECK-NEXT: call void @poisoned_relay(ptr poison)
define void @main(ptr %p) {
  call ptr @local(ptr getelementptr (i8, ptr @passed_relay, i64 1))
  call void @public(ptr @poisoned_relay)
  call void @passed_relay(ptr %p)
  call void @returned_relay(ptr %p)
  call void @poisoned_relay(ptr %p)
  ret void
}
