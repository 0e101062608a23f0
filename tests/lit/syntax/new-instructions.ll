; RUN: optpy -dse %s | FileCheck %s

declare void @llvm.memset.p0i8.i64(i8* nocapture, i8, i64, i1)
declare i8* @malloc(i64)
declare i8* @calloc(i64, i64)
declare <2 x i64> @llvm.x86.sse41.pmuldq(<4 x i32>, <4 x i32>)

; CHECK: @target = global i8* blockaddress(@renumbers, %1)
@target = global i8* blockaddress(@renumbers, %2)

; CHECK-LABEL: @loses_its_start(
; CHECK-NEXT: %1 = bitcast i64* %p to i8*
; CHECK-NEXT: %2 = getelementptr inbounds i8, i8* %1, i64 8
; CHECK-NEXT: call void @llvm.memset.p0i8.i64(i8* nonnull align 8 %2, i8 0, i64 24, i1 false)
; CHECK-NEXT: %3 = add i64 1, 2
; CHECK-NEXT: store i64 %3, i64* %p
define void @loses_its_start(i64* %p) {
  %1 = bitcast i64* %p to i8*
  call void @llvm.memset.p0i8.i64(i8* nonnull align 8 dereferenceable(32) %1, i8 0, i64 32, i1 false)
  %2 = add i64 1, 2
  store i64 %2, i64* %p
  ret void
}

; CHECK-LABEL: @zeroed(
; CHECK-NEXT: %calloc = call i8* @calloc(i64 1, i64 %n)
; CHECK-NEXT: ret i8* %calloc
define i8* @zeroed(i64 %n) {
  %1 = call i8* @malloc(i64 %n)
  call void @llvm.memset.p0i8.i64(i8* %1, i8 0, i64 %n, i1 false)
  ret i8* %1
}

; CHECK-LABEL: @renumbers(
; CHECK-NEXT: store i32 5, i32* %p
; CHECK-NEXT: indirectbr i8* blockaddress(@renumbers, %1), [label %1]
define void @renumbers(i32* %p) {
  add i32 1, 2
  store i32 %1, i32* %p
  store i32 5, i32* %p
  indirectbr i8* blockaddress(@renumbers, %2), [label %2]
  ret void
}

; LLVM 22 reads this intrinsic as seven instructions.
; CHECK-LABEL: @old_intrinsic(
; CHECK-NEXT: %1 = call <2 x i64> @llvm.x86.sse41.pmuldq(<4 x i32> %v, <4 x i32> %v)
; CHECK-NEXT: store i32 2, i32* %p
; CHECK-NEXT: ret <2 x i64> %1
define <2 x i64> @old_intrinsic(<4 x i32> %v, i32* %p) {
  %1 = add i32 1, 2
  store i32 %1, i32* %p
  %2 = call <2 x i64> @llvm.x86.sse41.pmuldq(<4 x i32> %v, <4 x i32> %v)
  store i32 2, i32* %p
  ret <2 x i64> %2
}
