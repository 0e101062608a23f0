; RUN: optpy -dse %s | FileCheck %s
; A store that does the work of an erased one must alias every load that the erased one did.

; CHECK-LABEL: @repeated_as_char(
; CHECK-NEXT: store i32 0, ptr %p, align 4{{$}}
; CHECK-NEXT: load
; CHECK-NEXT: load
define float @repeated_as_char(ptr %p, ptr %q) {
  store i32 0, ptr %p, !tbaa !3
  %between = load i32, ptr %q
  store i32 0, ptr %p, !tbaa !4
  %seen = load float, ptr %q, !tbaa !6
  ret float %seen
}

; CHECK-LABEL: @repeated_as_int(
; CHECK-NEXT: store i32 0, ptr %p, align 4, !tbaa
; CHECK-NEXT: load
; CHECK-NEXT: ret
define i32 @repeated_as_int(ptr %p, ptr %q) {
  store i32 0, ptr %p, !tbaa !4
  %between = load i32, ptr %q
  store i32 0, ptr %p, !tbaa !3
  ret i32 %between
}

; CHECK-LABEL: @merged_without_a_tag(
; CHECK-NEXT: store i32 7, ptr %p, align 4{{$}}
; CHECK-NEXT: ret
define void @merged_without_a_tag(ptr %p) {
  store i32 0, ptr %p, !tbaa !3
  store i16 7, ptr %p
  ret void
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!1, !1, i64 0}
!5 = !{!"float", !1, i64 0}
!6 = !{!5, !5, i64 0}
