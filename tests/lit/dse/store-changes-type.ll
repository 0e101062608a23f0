; RUN: optpy -dse %s | FileCheck %s
; In C and C++, a store may give memory a new type. So %p and %q may be one address here.

; CHECK-LABEL: @restores_loaded_value(
; CHECK: store i32 %v
define void @restores_loaded_value(ptr %p, ptr %q) {
  %v = load i32, ptr %p, !tbaa !3
  store float 1.0, ptr %q, !tbaa !4
  store i32 %v, ptr %p, !tbaa !3
  ret void
}

; CHECK-LABEL: @repeats_store(
; CHECK: store float
; CHECK-NEXT: store i32 1
define i32 @repeats_store(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %v = load i32, ptr %p, !tbaa !3
  store float 1.0, ptr %q, !tbaa !4
  store i32 1, ptr %p, !tbaa !3
  ret i32 %v
}

; CHECK-LABEL: @is_not_merged(
; CHECK: store float
; CHECK-NEXT: store i32 5
define void @is_not_merged(ptr %p, ptr %q) {
  store i64 0, ptr %p
  store float 1.0, ptr %q, !tbaa !4
  store i32 5, ptr %p, !tbaa !3
  ret void
}

; A load cannot change the type, so it does not read the first store.
; CHECK-LABEL: @load_of_another_type(
; CHECK-NEXT: load float
define float @load_of_another_type(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %v = load float, ptr %q, !tbaa !4
  store i32 2, ptr %p, !tbaa !3
  ret float %v
}

; The bytes stay the same, but only the second store lets the `float` load see them.
; CHECK-LABEL: @stores_back_as_another_type(
; CHECK: store float %v
define float @stores_back_as_another_type(ptr %p, ptr %q) {
  store i32 1065353216, ptr %p, !tbaa !3
  %v = load float, ptr %p
  store float %v, ptr %p, !tbaa !4
  %r = load float, ptr %q, !tbaa !4
  store i32 2, ptr %p, !tbaa !3
  ret float %r
}

; CHECK-LABEL: @stores_back_as_the_same_type(
; CHECK-NEXT: ret void
define void @stores_back_as_the_same_type(ptr %p) {
  %v = load float, ptr %p, !tbaa !4
  store float %v, ptr %p, !tbaa !4
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
