; RUN: optpy -passes=dse %s | FileCheck %s
; RUN: optpy -passes='dse<aggressive>' %s | FileCheck %s
; The heap functions may set errno, although the attributes that LLVM gives them do not say so.

target triple = "x86_64-unknown-linux-gnu"

declare ptr @__errno_location() nounwind willreturn memory(none)
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") memory(inaccessiblemem: readwrite)
declare void @free(ptr allocptr captures(none)) nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)

; CHECK-LABEL: @restored(
; CHECK: store i32 %saved, ptr %errno
define ptr @restored(i64 %n) {
  %errno = call ptr @__errno_location()
  %saved = load i32, ptr %errno
  %p = call ptr @malloc(i64 %n)
  store i32 %saved, ptr %errno
  ret ptr %p
}

; CHECK-LABEL: @cleared_again(
; CHECK: call void @free
; CHECK-NEXT: store i32 0, ptr %errno
define i32 @cleared_again(ptr noalias %p) {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  %seen = load i32, ptr %errno
  call void @free(ptr %p)
  store i32 0, ptr %errno
  ret i32 %seen
}

define noalias ptr @wrapper(i64 %n) nounwind willreturn memory(inaccessiblemem: readwrite) {
  %p = call ptr @malloc(i64 %n)
  ret ptr %p
}

; CHECK-LABEL: @through_wrapper(
; CHECK: store i32 %saved, ptr %errno
define ptr @through_wrapper(ptr %errno, i64 %n) {
  %saved = load i32, ptr %errno
  %p = call ptr @wrapper(i64 %n)
  store i32 %saved, ptr %errno
  ret ptr %p
}

; An object that is wider than an int is not errno.
; CHECK-LABEL: @wider(
; CHECK-NOT: store
; CHECK: ret ptr
define ptr @wider(ptr %q, i64 %n) {
  %saved = load i64, ptr %q
  %p = call ptr @malloc(i64 %n)
  store i64 %saved, ptr %q
  ret ptr %p
}

; CHECK-LABEL: @not_read(
; CHECK-NOT: store i32 1
; CHECK: store i32 2
define ptr @not_read(ptr %errno, i64 %n) {
  store i32 1, ptr %errno
  %p = call ptr @malloc(i64 %n)
  store i32 2, ptr %errno
  ret ptr %p
}
