; RUN: optpy -dse %s | FileCheck %s
; An allocator that the module defines may have a header and spare bytes, despite `allockind`.

declare ptr @pool()
declare void @release(ptr allocptr) allockind("free")
@seen = global i32 0

define noalias ptr @get(i64 %n) allockind("alloc,zeroed") allocsize(0) {
  %base = call ptr @pool()
  store i32 1, ptr %base
  %p = getelementptr i8, ptr %base, i64 16
  ret ptr %p
}

define void @put(ptr allocptr %p) allockind("free") {
  %header = getelementptr i8, ptr %p, i64 -16
  %v = load i32, ptr %header
  store i32 %v, ptr @seen
  ret void
}

; CHECK-LABEL: @header_is_read_when_freed(
; CHECK: store i32 7
define void @header_is_read_when_freed(ptr %p) {
  %header = getelementptr i8, ptr %p, i64 -16
  store i32 7, ptr %header
  call void @put(ptr %p)
  ret void
}

; CHECK-LABEL: @header_is_not_overwritten(
; CHECK: store i32 7
define ptr @header_is_not_overwritten() {
  %p = call ptr @get(i64 8)
  %header = getelementptr i8, ptr %p, i64 -16
  store i32 7, ptr %header
  store i64 1, ptr %p
  ret ptr %p
}

; CHECK-LABEL: @header_is_not_zeroed(
; CHECK: store i32 0
define ptr @header_is_not_zeroed() {
  %p = call ptr @get(i64 8)
  %header = getelementptr i8, ptr %p, i64 -16
  store i32 0, ptr %header
  ret ptr %p
}

; CHECK-LABEL: @declared_deallocator(
; CHECK-NEXT: call void @release
define void @declared_deallocator(ptr %p) {
  store i32 7, ptr %p
  call void @release(ptr %p)
  ret void
}

; The allocator reads the header on its next call, although the block never escapes.
; CHECK-LABEL: @header_outlives_block(
; CHECK-NOT: store i64
; CHECK: store i32 0, ptr %header
; CHECK-NEXT: call ptr @get
; CHECK-NEXT: store i32 2, ptr %header
define void @header_outlives_block() {
  %p = call ptr @get(i64 8)
  store i64 1, ptr %p
  %header = getelementptr i8, ptr %p, i64 -16
  store i32 0, ptr %header
  %q = call ptr @get(i64 8)
  store i32 2, ptr %header
  ret void
}
