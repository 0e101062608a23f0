; RUN: optpy -dse %s | FileCheck %s
; A narrow constant store is folded into a wide one.

target datalayout = "E"


; CHECK-LABEL: @merged(
; CHECK-NEXT: store i32 1145320260, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @merged(ptr %p) {
  store i32 287454020, ptr %p
  store i16 17476, ptr %p
  ret void
}

; CHECK-LABEL: @written_in_between(
; CHECK-NEXT: store i32 0, ptr %p
; CHECK-NEXT: store i8 1, ptr %q
; CHECK-NEXT: store i8 2, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @written_in_between(ptr %p, ptr %q) {
  store i32 0, ptr %p
  store i8 1, ptr %q
  store i8 2, ptr %p
  ret void
}

; CHECK-LABEL: @only_on_one_path(
; CHECK-NEXT: store i32 0, ptr %p
; CHECK-NEXT: br i1 %c, label %a, label %b
; CHECK: a:
; CHECK-NEXT: store i8 2, ptr %p
; CHECK-NEXT: br label %b
; CHECK: b:
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @only_on_one_path(ptr %p, i1 %c) {
  store i32 0, ptr %p
  br i1 %c, label %a, label %b
a:
  store i8 2, ptr %p
  br label %b
b:
  ret void
}
