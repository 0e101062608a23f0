; RUN: optpy -dse %s | FileCheck %s
; A call overwrites what it initializes, unless it has another way to read it.

declare void @fill(ptr captures(none) initializes((0, 4)), ptr captures(none)) memory(argmem: readwrite)
declare void @fill_and_more(ptr captures(none) initializes((0, 4))) nounwind


; CHECK-LABEL: @initialized(
; CHECK-NEXT: call void @fill
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @initialized(ptr %p) {
  store i32 0, ptr %p
  call void @fill(ptr %p, ptr null) nounwind
  ret void
}

; CHECK-LABEL: @other_argument(
; CHECK-NEXT: store i32 0, ptr %p
; CHECK-NEXT: call void @fill
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @other_argument(ptr %p, ptr %q) {
  store i32 0, ptr %p
  call void @fill(ptr %p, ptr %q) nounwind
  ret void
}

; CHECK-LABEL: @may_unwind(
; CHECK-NEXT: store i32 0, ptr %p
; CHECK-NEXT: call void @fill
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @may_unwind(ptr %p) {
  store i32 0, ptr %p
  call void @fill(ptr %p, ptr null)
  ret void
}

; CHECK-LABEL: @may_be_a_global(
; CHECK-NEXT: store i32 0, ptr %p
; CHECK-NEXT: call void @fill_and_more
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @may_be_a_global(ptr %p) {
  store i32 0, ptr %p
  call void @fill_and_more(ptr %p)
  ret void
}
