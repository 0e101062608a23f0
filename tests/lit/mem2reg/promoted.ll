; RUN: optpy -S -mem2reg %s | FileCheck %s
; RUN: optpy -mem2reg -disable-output -stats -pass-remarks=mem2reg %s 2>&1 | FileCheck %s --check-prefix=SAID
; SAID: promoted `%x = alloca i32
; SAID: mem2reg - Number of PHI nodes inserted

; CHECK-LABEL: @diamond(
; CHECK-NOT: alloca
; CHECK: %x.0 = phi i32 [ 2, %then ], [ 1, %entry ], [ 1, %entry ], [ poison, %dead ]
; CHECK-NEXT: ret i32 %x.0
define i32 @diamond(i32 %c) {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  switch i32 %c, label %then [ i32 0, label %end
                               i32 1, label %end ]
then:
  store i32 2, ptr %x
  br label %end
dead:
  br label %end
end:
  %v = load i32, ptr %x
  ret i32 %v
}

; The address of %x is only in %p, so %x goes once %p has.
; CHECK-LABEL: @second_round(
; CHECK-NEXT: ret i32 3
define i32 @second_round() {
  %x = alloca i32
  %p = alloca ptr
  store ptr %x, ptr %p
  %q = load ptr, ptr %p
  store i32 3, ptr %q
  %v = load i32, ptr %x
  ret i32 %v
}

; CHECK-LABEL: @markers(
; CHECK-NEXT: call void @llvm.assume(i1 true) [ "ignore"(ptr poison), "nonnull"(ptr %p) ]
; CHECK-NEXT: ret i32 3
define i32 @markers(ptr %p) {
  %x = alloca i32
  call void @llvm.lifetime.start.p0(ptr %x)
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %x), "nonnull"(ptr %p) ]
  store i32 3, ptr %x
  %v = load i32, ptr %x
  call void @llvm.lifetime.end.p0(ptr %x)
  ret i32 %v
}

; CHECK-LABEL: @nonnull(
; CHECK-NEXT: %1 = icmp ne ptr %p, null
; CHECK-NEXT: call void @llvm.assume(i1 %1)
; CHECK-NEXT: ret ptr %p
define ptr @nonnull(ptr %p) {
  %x = alloca ptr
  store ptr %p, ptr %x
  %v = load ptr, ptr %x, !nonnull !0, !noundef !0
  ret ptr %v
}

; A null would only make the load poison, which is no undefined behaviour.
; CHECK-LABEL: @nonnull_alone(
; CHECK-NEXT: ret ptr %p
define ptr @nonnull_alone(ptr %p) {
  %x = alloca ptr
  store ptr %p, ptr %x
  %v = load ptr, ptr %x, !nonnull !0
  ret ptr %v
}

; CHECK-LABEL: @uninitialized(
; CHECK-NEXT: store i1 true, ptr poison, align 1
; CHECK-NEXT: ret i32 undef
define i32 @uninitialized() {
  %x = alloca i32
  %v = load i32, ptr %x, !noundef !0
  ret i32 %v
}

!0 = !{}
