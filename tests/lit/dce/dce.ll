; RUN: optpy -dce %s | FileCheck %s
; Unused instructions go unless they have an effect.

declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") memory(inaccessiblemem: readwrite)
declare void @free(ptr allocptr captures(none)) nounwind allockind("free")
declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @may_spin(i32) nounwind memory(none)
declare double @sqrt(double) nounwind willreturn


; CHECK-LABEL: @goes(
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @goes(i32 %x, ptr %p) {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  %sum = add i32 %x, 1
  %r = call i32 @pure(i32 %sum)
  %v = load i32, ptr %p
  %m = call ptr @malloc(i64 1)
  call void @free(ptr null) nounwind willreturn
  call void @llvm.assume(i1 true)
  %root = call double @sqrt(double 4.0)
  ret void
}

; CHECK-LABEL: @stays(
; CHECK-NEXT: %r = call i32 @may_spin
; CHECK-NEXT: %s = call i32 @pure
; CHECK-NEXT: %v = load volatile i32, ptr %p
; CHECK-NEXT: %w = load atomic i32, ptr %p acquire, align 4
; CHECK-NEXT: call void @llvm.assume
; CHECK-NEXT: %root = call double @sqrt
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @stays(i32 %x, ptr %p, i1 %c) {
  %r = call i32 @may_spin(i32 %x)
  %s = call i32 @pure(i32 "liveoncall" %x)
  %v = load volatile i32, ptr %p
  %w = load atomic i32, ptr %p acquire, align 4
  call void @llvm.assume(i1 %c)
  %root = call double @sqrt(double -4.0)
  ret void
}
