; RUN: optpy -dse %s | FileCheck %s
; The overwritten ends of a memset or memcpy are cut off.

; CHECK-LABEL: @both_ends(
; CHECK-NEXT: %last = getelementptr i8, ptr %p, i64 24
; CHECK-NEXT: %1 = getelementptr inbounds i8, ptr %p, i64 8
; CHECK-NEXT: (ptr nonnull align 8 %1, i8 0, i64 16,
; CHECK-NEXT: store i64 1, ptr %p
; CHECK-NEXT: store i64 1, ptr %last
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @both_ends(ptr %p) {
  %last = getelementptr i8, ptr %p, i64 24
  call void @llvm.memset.p0.i64(ptr nonnull align 8 dereferenceable(32) %p, i8 0, i64 32, i1 false)
  store i64 1, ptr %p
  store i64 1, ptr %last
  ret void
}

; CHECK-LABEL: @copy(
; CHECK-NEXT: %last = getelementptr i8, ptr %p, i64 24
; CHECK-NEXT: (ptr align 8 %p, ptr %q, i64 24,
; CHECK-NEXT: store i64 1, ptr %last
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @copy(ptr %p, ptr noalias %q) {
  %last = getelementptr i8, ptr %p, i64 24
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %p, ptr %q, i64 32, i1 false)
  store i64 1, ptr %last
  ret void
}

; CHECK-LABEL: @within_one_chunk(
; CHECK-NEXT: (ptr align 16 %p, i8 0, i64 32,
; CHECK-NEXT: store i64 1, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @within_one_chunk(ptr %p) {
  call void @llvm.memset.p0.i64(ptr align 16 %p, i8 0, i64 32, i1 false)
  store i64 1, ptr %p
  ret void
}

; CHECK-LABEL: @whole_elements(
; CHECK-NEXT: %1 = getelementptr inbounds i8, ptr %p, i64 4
; CHECK-NEXT: (ptr align 4 %1, i8 0, i64 12, i32 4)
; CHECK-NEXT: store i48 1, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @whole_elements(ptr %p) {
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 %p, i8 0, i64 16, i32 4)
  store i48 1, ptr %p
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK-NEXT: (ptr %p, i8 0, i64 32,
; CHECK-NEXT: store i64 1, ptr %p
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @volatile(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 32, i1 true)
  store i64 1, ptr %p
  ret void
}
