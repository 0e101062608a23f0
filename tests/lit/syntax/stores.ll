; RUN: optpy -dse %s | FileCheck %s
; RUN: optpy -dse -output-syntax=current %s | FileCheck %s --check-prefix=CURRENT

declare void @llvm.memset.p0i8.i64(i8* nocapture, i8, i64, i1)
declare void @llvm.memset.p0i32.i64(i32* nocapture, i8, i64, i1)
declare void @llvm.lifetime.start.p0i8(i64, i8* nocapture)
declare i8* @malloc(i64)
declare void @use(i32*)

; CHECK-LABEL: @loses_its_end(
; CHECK: call void @llvm.memset.p0i8.i64(i8* align 8 %bytes, i8 0, i64 24, i1 false)
define void @loses_its_end(i64* %p) {
  %bytes = bitcast i64* %p to i8*
  call void @llvm.memset.p0i8.i64(i8* align 8 %bytes, i8 0, i64 32, i1 false)
  %last = getelementptr i64, i64* %p, i64 3
  store i64 1, i64* %last
  ret void
}

; An offset in bytes is an `i8*`, and this intrinsic takes none.
; CHECK-LABEL: @keeps_its_start(
; CHECK-NEXT: call void @llvm.memset.p0i32.i64(i32* align 4 %p, i8 0, i64 32, i1 false)
; CURRENT-LABEL: @keeps_its_start(
; CURRENT-NEXT: getelementptr inbounds i8, ptr %p, i64 4
define void @keeps_its_start(i32* %p) {
  call void @llvm.memset.p0i32.i64(i32* align 4 %p, i8 0, i64 32, i1 false)
  store i32 1, i32* %p
  ret void
}

; CHECK-LABEL: @merges(
; CHECK-NEXT: store i32 7, i32* %p{{$}}
; CHECK-NEXT: ret void
define void @merges(i32* %p) {
  store i32 0, i32* %p
  %low = bitcast i32* %p to i8*
  store i8 7, i8* %low
  ret void
}

; LLVM 22 sees the marker on the `alloca` itself, and so the cast as unused.
; CHECK-LABEL: @marker_keeps_its_cast(
; CHECK-NEXT: %1 = alloca i32
; CHECK-NEXT: %2 = bitcast i32* %1 to i8*
; CHECK-NEXT: call void @llvm.lifetime.start.p0i8(i64 4, i8* %2)
; CHECK-NEXT: store i32 3, i32* %1
define void @marker_keeps_its_cast() {
  %1 = alloca i32
  %2 = bitcast i32* %1 to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %2)
  call void @llvm.memset.p0i8.i64(i8* %2, i8 0, i64 4, i1 false)
  store i32 3, i32* %1
  call void @use(i32* %1)
  ret void
}

; LLVM 22 drops this marker. If we kept it, the store that is left would be lost.
; CHECK-LABEL: @unseen_marker_goes(
; CHECK-NEXT: store i8 1, i8* %p
; CHECK-NEXT: ret void
define void @unseen_marker_goes(i8* %p) {
  store i8 1, i8* %p
  call void @llvm.lifetime.start.p0i8(i64 1, i8* %p)
  store i8 1, i8* %p
  ret void
}

; LLVM 14 could not read the declaration of `calloc`.
; CHECK-LABEL: @no_calloc(
; CHECK-NEXT: %p = call i8* @malloc(i64 %n)
; CURRENT-LABEL: @no_calloc(
; CURRENT-NEXT: call ptr @calloc(i64 1, i64 %n)
define i8* @no_calloc(i64 %n) {
  %p = call i8* @malloc(i64 %n)
  call void @llvm.memset.p0i8.i64(i8* %p, i8 0, i64 %n, i1 false)
  ret i8* %p
}
