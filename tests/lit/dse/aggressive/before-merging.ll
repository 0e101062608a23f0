; A store that every path overwrites goes, although narrower constants could be merged into it.
; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s

; CHECK-LABEL: @dead_on_both_paths(
; CHECK-NEXT: br i1
; CHECK: store i32 1, ptr %p
; CHECK: store i32 2, ptr %high
; CHECK: store i64 3, ptr %p
define void @dead_on_both_paths(ptr %p, i1 %c) {
  store i64 0, ptr %p
  br i1 %c, label %halves, label %whole
halves:
  %high = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %p
  store i32 2, ptr %high
  ret void
whole:
  store i64 3, ptr %p
  ret void
}

; Its high half is live, so the merge that plain dse makes is still made.
; CHECK-LABEL: @still_merged(
; CHECK-NEXT: store i64 1, ptr %p
; CHECK-NOT: store i32
; CHECK: store i64 3, ptr %p
define void @still_merged(ptr %p, i1 %c) {
  store i64 0, ptr %p
  br i1 %c, label %half, label %whole
half:
  store i32 1, ptr %p
  ret void
whole:
  store i64 3, ptr %p
  ret void
}
