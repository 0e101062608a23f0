; RUN: optpy -deadargelim %s | FileCheck %s

; A signature changes with the pointer types that the input had, at the calls and in metadata.

%pair = type { i32*, float* }

@seven = global i32 7

declare void @use(...)

; CHECK: define internal void @"drops"(i32* nocapture %"kept") nounwind
; CHECK-NEXT: {
; CHECK-NEXT: "entry":
; CHECK-NEXT: store i32 0, i32* %"kept"
; CHECK-NEXT: ret void
define internal i32 @"drops"(i8* readonly %".1", i32* nocapture %"kept") nounwind
{
"entry":
  store i32 0, i32* %"kept"
  ret i32 1
}

; CHECK: define internal { i16*, i64* } @narrows({ i8*, i16*, i64* }* %0) {
; CHECK-NEXT: %2 = load { i8*, i16*, i64* }, { i8*, i16*, i64* }* %0
; CHECK-NEXT: %oldret = extractvalue { i8*, i16*, i64* } %2, 1
; CHECK-NEXT: %newret = insertvalue { i16*, i64* } poison, i16* %oldret, 0
; CHECK: ret { i16*, i64* } %newret2
define internal { i8*, i16*, i64* } @narrows(double %0, { i8*, i16*, i64* }* %1) {
  %3 = load { i8*, i16*, i64* }, { i8*, i16*, i64* }* %1
  ret { i8*, i16*, i64* } %3
}

; CHECK: define internal i32* @constant() {
; CHECK-NEXT: %oldret = extractvalue %pair { i32* @seven, float* null }, 0
define internal %pair @constant() {
  ret %pair { i32* @seven, float* null }
}

define internal void @bytes(i8* %p, i32 %unused) {
  store i8 0, i8* %p
  ret void
}

define internal void @variadic(i32* %p, ...) {
  store i32 0, i32* %p
  ret void
}

; CHECK: define void @exported(i32* %unused) {
define void @exported(i32* noundef %unused) {
  ret void
}

; CHECK-LABEL: define void @main(
; CHECK-NEXT: call void @"drops"(i32* %p)
; CHECK-NEXT: %1 = call { i16*, i64* } @narrows({ i8*, i16*, i64* }* %three)
; CHECK: %oldret2 = insertvalue { i8*, i16*, i64* } %oldret, i64* %newret1, 2
; CHECK-NEXT: %2 = extractvalue { i8*, i16*, i64* } %oldret2, 1
; CHECK: %4 = call i32* @constant()
; CHECK: call void bitcast (void (i8*)* @bytes to void (i32*)*)(i32* %p)
; CHECK-NEXT: call void @variadic(i32* %p)
; CHECK-NEXT: call void @exported(i32* poison)
; CHECK-NEXT: call void (...) @use(i16* %2, i64* %3, i32* %5)
define void @main(i32* %p, { i8*, i16*, i64* }* %three) {
  %1 = call i32 @"drops"(i8* null, i32* %p)
  %2 = call { i8*, i16*, i64* } @narrows(double 1.0, { i8*, i16*, i64* }* %three)
  %3 = extractvalue { i8*, i16*, i64* } %2, 1
  %4 = extractvalue { i8*, i16*, i64* } %2, 2
  %5 = call %pair @constant()
  %6 = extractvalue %pair %5, 0
  call void bitcast (void (i8*, i32)* @bytes to void (i32*, i32)*)(i32* %p, i32 3)
  call void (i32*, ...) @variadic(i32* %p, i32 1)
  call void @exported(i32* noundef %p)
  call void (...) @use(i16* %3, i64* %4, i32* %6)
  ret void
}

; CHECK: !0 = !{void (i8*)* @bytes, !{i32* ()* @constant}, i8* bitcast (void (i32*)* @variadic to i8*)}
!named = !{!0}
!0 = !{void (i8*, i32)* @bytes, !{%pair ()* @constant}, i8* bitcast (void (i32*, ...)* @variadic to i8*)}
