; RUN: optpy -deadargelim %s | FileCheck %s
; Other passes reason from an argument that describes an allocation, even if the body ignores it:
; instcombine takes a free of poison for unreachable, and llvm.objectsize would return poison.

@heap = global [64 x i8] zeroinitializer

define void @release(ptr allocptr %p, i64 %size) allockind("free") {
  ret void
}

define ptr @take(i32 %tag, i64 %size, i64 allocalign %alignment) allocsize(1) {
  ret ptr @heap
}

define ptr @plain(i64 %count, i64 %size, i32 %tag) {
  ret ptr @heap
}

; CHECK-LABEL: @main(
; CHECK-NEXT: call ptr @take(i32 poison, i64 %n, i64 16)
; CHECK-NEXT: call ptr @plain(i64 %n, i64 4, i32 poison)
; CHECK-NEXT: call void @release(ptr %p, i64 poison)
define ptr @main(i64 %n) {
  %p = call ptr @take(i32 1, i64 %n, i64 16)
  %q = call ptr @plain(i64 %n, i64 4, i32 1) allocsize(0, 1)
  call void @release(ptr %p, i64 %n)
  ret ptr %q
}
