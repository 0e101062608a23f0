; RUN: optpy -dse %s | FileCheck %s
; A store of the value that memory already holds is removed.

declare void @unknown()
declare void @use(ptr)
declare void @look(ptr captures(none)) nounwind memory(argmem: read)
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") memory(inaccessiblemem: readwrite)
declare void @free(ptr allocptr captures(none)) nounwind allockind("free")
declare noalias ptr @calloc(i64, i64) allockind("alloc,zeroed") memory(inaccessiblemem: readwrite)


; CHECK-LABEL: @just_loaded(
; CHECK-NEXT: store i32 0, ptr %q
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @just_loaded(ptr noalias %p, ptr %q) {
  %v = load i32, ptr %p
  store i32 0, ptr %q
  store i32 %v, ptr %p
  ret void
}

; CHECK-LABEL: @changed_since_loaded(
; CHECK-NEXT: %v = load i32, ptr %p
; CHECK-NEXT: store i32 0, ptr %q
; CHECK-NEXT: store i32 %v, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @changed_since_loaded(ptr %p, ptr %q) {
  %v = load i32, ptr %p
  store i32 0, ptr %q
  store i32 %v, ptr %p
  ret void
}

; CHECK-LABEL: @zero_into_calloc(
; CHECK-NEXT: %p = call ptr @calloc
; CHECK-NEXT: %q = getelementptr i8, ptr %p, i64 4
; CHECK-NEXT: store float -0.000000e+00, ptr %q
; CHECK-NEXT: ret ptr %p
; CHECK-NEXT: }
define ptr @zero_into_calloc() {
  %p = call ptr @calloc(i64 1, i64 8)
  store i32 0, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  store float -0.000000e+00, ptr %q
  ret ptr %p
}

; CHECK-LABEL: @known_by_condition(
; CHECK-NEXT: %v = load i32, ptr %p
; CHECK-NEXT: %is = icmp eq i32 %v, 7
; CHECK-NEXT: br i1 %is, label %yes, label %no
; CHECK: yes:
; CHECK-NEXT: ret void
; CHECK: no:
; CHECK-NEXT: store i32 7, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @known_by_condition(ptr %p) {
  %v = load i32, ptr %p
  %is = icmp eq i32 %v, 7
  br i1 %is, label %yes, label %no
yes:
  store i32 7, ptr %p
  ret void
no:
  store i32 7, ptr %p
  ret void
}

; CHECK-LABEL: @repeated(
; CHECK-NEXT: store i32 %v, ptr %p
; CHECK-NEXT: call void @look
; CHECK-NEXT: call void @use
; CHECK-NEXT: store i32 %v, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @repeated(ptr %p, i32 %v) {
  store i32 %v, ptr %p
  call void @look(ptr %p)
  store i32 %v, ptr %p
  call void @use(ptr %p)
  store i32 %v, ptr %p
  ret void
}

; CHECK-LABEL: @filled(
; CHECK-NEXT: call void @llvm.memset.p0.i64
; CHECK-NEXT: call void @look
; CHECK-NEXT: call void @look
; CHECK-NEXT: store i16 1, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @filled(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 8, i1 false)
  call void @look(ptr %p)
  store i16 257, ptr %p
  call void @look(ptr %p)
  store i16 1, ptr %p
  ret void
}

; CHECK-LABEL: @moved_twice(
; CHECK-NEXT: call void @llvm.memmove.p0.p0.i64
; CHECK-NEXT: call void @llvm.memmove.p0.p0.i64
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @moved_twice(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  ret void
}

; The test still holds when control comes back from the latch.
; CHECK-LABEL: @tested_before_a_loop(
; CHECK-NOT: store
; CHECK: ret void
define void @tested_before_a_loop(ptr %p, i1 %again) {
  %v = load i32, ptr %p
  %is = icmp eq i32 7, %v
  br i1 %is, label %loop, label %done
latch:
  br i1 %again, label %loop, label %done
loop:
  store i32 7, ptr %p
  br label %latch
done:
  ret void
}

; CHECK-LABEL: @tested_on_one_way_in(
; CHECK: store i32 7
define void @tested_on_one_way_in(ptr %p) {
  %v = load i32, ptr %p
  %is = icmp eq i32 %v, 7
  br i1 %is, label %join, label %differs
differs:
  br label %join
join:
  store i32 7, ptr %p
  ret void
}
