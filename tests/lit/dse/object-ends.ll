; RUN: optpy -dse %s | FileCheck %s
; A write is removed if its object's lifetime ends before anything reads it.

declare void @unknown()
declare void @use(ptr)
declare void @look(ptr captures(none)) nounwind memory(argmem: read)
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") memory(inaccessiblemem: readwrite)
declare void @free(ptr allocptr captures(none)) nounwind allockind("free")
declare ptr @strcpy(ptr, ptr readonly) nounwind willreturn memory(argmem: readwrite)
declare void @_ZdlPv(ptr)


; CHECK-LABEL: @returns(
; CHECK-NEXT: store i32 1, ptr %seen
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @returns(ptr byval(i32) %copy, ptr dead_on_return %spent, ptr %seen) {
  %a = alloca i32
  store i32 1, ptr %a
  store i32 1, ptr %copy
  store i32 1, ptr %spent
  store i32 1, ptr %seen
  ret void
}

; CHECK-LABEL: @lifetime_ends(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: call void @use
; CHECK-NEXT: call void @llvm.lifetime.end.p0
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @lifetime_ends() {
  %a = alloca i32
  call void @use(ptr %a)
  store i32 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @unknown()
  ret void
}

; CHECK-LABEL: @freed(
; CHECK-NEXT: store i32 1, ptr %q
; CHECK-NEXT: call void @free
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @freed(ptr %p, ptr %q) {
  store i32 1, ptr %q
  store i32 1, ptr %p
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: @deleted(
; CHECK-NEXT: call void @_ZdlPv
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @deleted(ptr %p) {
  store i32 1, ptr %p
  call void @_ZdlPv(ptr %p) nounwind
  ret void
}

; CHECK-LABEL: @deleted_by_own_operator(
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: call void @_ZdlPv
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @deleted_by_own_operator(ptr %p) {
  store i32 1, ptr %p
  call void @_ZdlPv(ptr %p) nounwind nobuiltin
  ret void
}

; CHECK-LABEL: @freestanding(
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: call void @_ZdlPv
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @freestanding(ptr %p) "no-builtins" {
  store i32 1, ptr %p
  call void @_ZdlPv(ptr %p) nounwind
  ret void
}

; CHECK-LABEL: @leaked_chain(
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @leaked_chain() {
  %inner = call ptr @malloc(i64 8)
  %outer = call ptr @malloc(i64 8)
  store ptr %inner, ptr %outer
  store i32 1, ptr %inner
  ret void
}

; CHECK-LABEL: @returned(
; CHECK-NEXT: %p = call ptr @malloc
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: ret ptr %p
; CHECK-NEXT: }
define ptr @returned() {
  %p = call ptr @malloc(i64 8)
  store i32 1, ptr %p
  ret ptr %p
}

; CHECK-LABEL: @library_call(
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @library_call(ptr %text) {
  %a = alloca [64 x i8]
  %end = call ptr @strcpy(ptr %a, ptr %text)
  ret void
}

; CHECK-LABEL: @copied_by_value(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: store i32 1, ptr %a
; CHECK-NEXT: tail call void @use
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @copied_by_value() {
  %a = alloca i32
  store i32 1, ptr %a
  tail call void @use(ptr byval(i32) %a) memory(none)
  ret void
}

; CHECK-LABEL: @bundle_reads(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: store i32 1, ptr %a
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @bundle_reads() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @unknown() [ "deopt"(ptr %a) ]
  ret void
}
