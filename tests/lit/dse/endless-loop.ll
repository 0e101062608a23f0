; A stack slot does not die in a function that never ends, so another thread may go on to read it.
; RUN: optpy -dse %s | FileCheck %s
; RUN: optpy -dse -aggressive %s | FileCheck %s

@slot = global ptr null

declare void @fence() nounwind

; CHECK-LABEL: @published(
; CHECK: store i32 77
define void @published() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store atomic ptr %a, ptr @slot monotonic, align 8
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: @private(
; CHECK-NOT: store i32 77
define void @private() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: @returns(
; CHECK-NOT: store i32 77
define void @returns() {
  %a = alloca i32
  store i32 77, ptr %a
  call void @fence()
  store atomic ptr %a, ptr @slot monotonic, align 8
  ret void
}
