; What counts parameters is renumbered, unless the parameter that it names is gone.
; RUN: optpy -passes='deadargelim<aggressive>' %s | FileCheck %s
; RUN: optpy -passes='deadargelim<aggressive>' -output-syntax=input %s | optpy | FileCheck %s

declare ptr @calloc(i64, i64)

; CHECK: define internal ptr @allocate(i64 %count, i64 %size) [[KEPT:#[0-9]+]] {
define internal ptr @allocate(i32 %unused, i64 %count, i64 %size) allocsize(2, 1) {
  %p = call ptr @calloc(i64 %count, i64 %size)
  ret ptr %p
}

; CHECK: define internal ptr @ignores_size(i64 %count) {
define internal ptr @ignores_size(i64 %size, i64 %count) allocsize(0, 1) {
  %p = call ptr @calloc(i64 %count, i64 64)
  ret ptr %p
}

; CHECK: define internal void @spawn(ptr %routine, ptr %data) !callback [[CALLBACKS:![0-9]+]] {
define internal void @spawn(i32 %unused, ptr %routine, ptr %data) !callback !0 {
  call void %routine(ptr %data, i32 0)
  ret void
}

; LLVM accepts a `!callback` of any shape.
; CHECK: define internal void @malformed() {
define internal void @malformed(i32 %unused) !callback !{null, !"x", !{}, !{i1 false}, !{null, i1 false}} {
  ret void
}

; CHECK-LABEL: define void @main(
; CHECK: call ptr @allocate(i64 2, i64 4) [[KEPT]]
define void @main(ptr %out) {
  %a = call ptr @allocate(i32 0, i64 2, i64 4) allocsize(2, 1)
  %b = call ptr @ignores_size(i64 8, i64 2)
  store ptr %a, ptr %b
  call void @spawn(i32 0, ptr %out, ptr %b)
  ret void
}

; CHECK: attributes [[KEPT]] = { allocsize(1,0) }
; CHECK: [[CALLBACKS]] = !{[[ONE:![0-9]+]]}
; CHECK: [[ONE]] = !{i64 0, i64 1, i64 -1, i1 false}
!0 = !{!1}
!1 = !{i64 1, i64 2, i64 0, i1 false}
