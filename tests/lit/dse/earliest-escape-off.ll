; RUN: optpy -dse -dse-earliest-escape=false %s | FileCheck %s
; Without earliest escapes, an escape anywhere counts everywhere.

declare void @unknown()
declare void @use(ptr)
declare void @look(ptr captures(none)) nounwind memory(argmem: read)
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") memory(inaccessiblemem: readwrite)
declare void @free(ptr allocptr captures(none)) nounwind allockind("free")
declare i32 @_setjmp(ptr) returns_twice


; CHECK-LABEL: @call_before_escape(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: store i32 0, ptr %a
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: store i32 1, ptr %a
; CHECK-NEXT: call void @use
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @call_before_escape() {
  %a = alloca i32
  store i32 0, ptr %a
  call void @unknown()
  store i32 1, ptr %a
  call void @use(ptr %a)
  ret void
}
