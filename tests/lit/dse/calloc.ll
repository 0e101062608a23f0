; RUN: optpy -dse %s | FileCheck %s
; malloc and memset become calloc.

declare void @unknown()
declare void @use(ptr)
declare void @look(ptr captures(none)) nounwind memory(argmem: read)
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") memory(inaccessiblemem: readwrite)
declare void @free(ptr allocptr captures(none)) nounwind allockind("free")
declare ptr @grab(i64) allockind("alloc,uninitialized") "alloc-variant-zeroed"="grab_zeroed"


; CHECK-LABEL: @after_null_test(
; CHECK-NEXT: %calloc = call ptr @calloc(i64 1, i64 %n)
; CHECK-NEXT: icmp
; CHECK-NEXT: br i1 %failed, label %done, label %clear
; CHECK: clear:
; CHECK-NEXT: br label %done
; CHECK: done:
; CHECK-NEXT: ret ptr %calloc
; CHECK-NEXT: }
define ptr @after_null_test(i64 %n) {
  %p = call ptr @malloc(i64 %n)
  %failed = icmp eq ptr %p, null
  br i1 %failed, label %done, label %clear
clear:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  br label %done
done:
  ret ptr %p
}

; CHECK-LABEL: @zeroed_variant(
; CHECK-NEXT: call ptr @grab_zeroed(i64 %n)
; CHECK-NEXT: ret
; CHECK-NEXT: }
define ptr @zeroed_variant(i64 %n) {
  %p = call ptr @grab(i64 %n)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret ptr %p
}

; CHECK-LABEL: @other_length(
; CHECK-NEXT: %p = call ptr @malloc
; CHECK-NEXT: call void @llvm.memset.p0.i64
; CHECK-NEXT: ret ptr %p
; CHECK-NEXT: }
define ptr @other_length(i64 %n, i64 %m) {
  %p = call ptr @malloc(i64 %n)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %m, i1 false)
  ret ptr %p
}

; CHECK-LABEL: @written_first(
; CHECK-NEXT: %p = call ptr @malloc
; CHECK-NEXT: call void @use
; CHECK-NEXT: call void @llvm.memset.p0.i64
; CHECK-NEXT: ret ptr %p
; CHECK-NEXT: }
define ptr @written_first(i64 %n) {
  %p = call ptr @malloc(i64 %n)
  call void @use(ptr %p)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret ptr %p
}

; CHECK-LABEL: @no_calloc(
; CHECK-NEXT: %p = call ptr @malloc
; CHECK-NEXT: call void @llvm.memset.p0.i64
; CHECK-NEXT: ret ptr %p
; CHECK-NEXT: }
define ptr @no_calloc(i64 %n) "no-builtin-calloc" {
  %p = call ptr @malloc(i64 %n)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret ptr %p
}
