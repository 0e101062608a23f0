; RUN: optpy -dse %s | FileCheck %s
; A runtime may follow a marked argument, whatever the other attributes say.

declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") memory(inaccessiblemem: readwrite)
declare void @free(ptr allocptr captures(none)) nounwind allockind("free")
declare void @marked(ptr "liveoncall" readnone captures(none)) nounwind willreturn memory(none)
declare void @plain(ptr readnone captures(none)) nounwind willreturn memory(none)
declare void @fill(ptr captures(none) writeonly initializes((0, 4))) nounwind willreturn memory(argmem: write)


; CHECK-LABEL: @unmarked(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: call void @plain
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @unmarked() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @plain(ptr %a)
  ret void
}

; CHECK-LABEL: @receiver_and_what_it_points_to(
; CHECK-NEXT: %a = alloca ptr
; CHECK-NEXT: %b = alloca i32
; CHECK-NEXT: store i32 1, ptr %b
; CHECK-NEXT: store ptr %b, ptr %a
; CHECK-NEXT: tail call void @marked
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @receiver_and_what_it_points_to() {
  %a = alloca ptr
  %b = alloca i32
  store i32 1, ptr %b
  store ptr %b, ptr %a
  tail call void @marked(ptr %a)
  ret void
}

; CHECK-LABEL: @as_an_integer(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: store i32 1, ptr %a
; CHECK-NEXT: %n = ptrtoint ptr %a to i64
; CHECK-NEXT: call void @number
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @as_an_integer() {
  %a = alloca i32
  store i32 1, ptr %a
  %n = ptrtoint ptr %a to i64
  call void @number(i64 "liveoncall" %n)
  ret void
}

; CHECK-LABEL: @despite_initializes(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: store i32 1, ptr %a
; CHECK-NEXT: call void @fill
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @despite_initializes() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @fill(ptr "liveoncall" %a)
  ret void
}

; CHECK-LABEL: @despite_free(
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: call void @free
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @despite_free(ptr %p) {
  store i32 1, ptr %p
  call void @free(ptr "liveoncall" %p)
  ret void
}

; CHECK-LABEL: @emitted_as_written(
; CHECK-NEXT: %p = call ptr @malloc
; CHECK-NEXT: call void @llvm.memset.p0.i64
; CHECK-NEXT: ret ptr %p
; CHECK-NEXT: }
define ptr @emitted_as_written(i64 %n) {
  %p = call ptr @malloc(i64 "liveoncall" %n)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret ptr %p
}

declare void @number(i64) nounwind willreturn memory(none)
